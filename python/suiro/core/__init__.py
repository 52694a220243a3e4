"""The protobuf messages, at the paths from which programs import them."""

from suiro._src.importing import namespace as _namespace

_namespace.fill(globals())
