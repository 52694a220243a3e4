"""The messages of options, MetaGraphs and SavedModels."""

from suiro import _namespace

_namespace.fill(globals())
