"""Freezing a model that is in files."""

from suiro._files.freezing import freeze_graph

__all__ = ["freeze_graph"]
