"""The messages of graphs, tensors and summaries."""

from suiro import _namespace

_namespace.fill(globals())
