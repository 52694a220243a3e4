"""Checkpoints that name variables by the path to them through Python objects."""
