"""The messages of event files."""

from suiro._src.importing import namespace as _namespace

_namespace.fill(globals())
