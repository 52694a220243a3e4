"""Support for TensorBoard."""

from suiro import _namespace

_namespace.fill(globals())
