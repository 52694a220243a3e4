"""The messages of event files."""

from suiro import _namespace

_namespace.fill(globals())
