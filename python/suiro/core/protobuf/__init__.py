"""The messages of options, MetaGraphs and SavedModels."""

from suiro._src.importing import namespace as _namespace

_namespace.fill(globals())
