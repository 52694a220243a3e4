"""The messages of training examples."""

from suiro import _namespace

_namespace.fill(globals())
