"""Sequence-to-sequence models: decoders, attention and losses."""
