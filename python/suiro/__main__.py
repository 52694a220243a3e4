"""`python -m suiro` is the `suiro` command."""

from suiro._src.cli.command import main

if __name__ == "__main__":
    main()
