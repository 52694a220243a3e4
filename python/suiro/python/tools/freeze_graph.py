"""Freezing a model that is in files."""

from suiro._src.saved_model.freeze_graph import freeze_graph

__all__ = ["freeze_graph"]
