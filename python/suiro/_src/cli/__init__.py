"""The `suiro` command."""
