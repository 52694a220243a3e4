"""Support for TensorBoard's plugins."""

from suiro._src.importing import namespace as _namespace

_namespace.fill(globals())
