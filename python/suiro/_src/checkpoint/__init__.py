"""Checkpoints and MetaGraphs: the Saver, and checkpoints of objects."""
