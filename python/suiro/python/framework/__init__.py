"""Parts of the framework that programs import by their inner paths."""

from suiro import _namespace

_namespace.fill(globals())
