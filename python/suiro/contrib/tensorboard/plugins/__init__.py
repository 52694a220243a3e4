"""Support for TensorBoard's plugins."""

from suiro import _namespace

_namespace.fill(globals())
