"""Profiles, traces, plans and the search for NaNs: see docs/debugging.md."""
