"""The protobuf messages, at the paths from which programs import them."""

from suiro import _namespace

_namespace.fill(globals())
