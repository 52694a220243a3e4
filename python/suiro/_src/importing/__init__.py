"""Makes the public modules from the tables in `api`. It runs at start-up, so imports little."""
