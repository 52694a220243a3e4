"""The messages of graphs, tensors and summaries."""

from suiro._src.importing import namespace as _namespace

_namespace.fill(globals())
