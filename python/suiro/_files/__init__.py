"""Checkpoints, summaries, records and plain files."""
