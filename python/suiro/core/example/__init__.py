"""The messages of training examples."""

from suiro._src.importing import namespace as _namespace

_namespace.fill(globals())
