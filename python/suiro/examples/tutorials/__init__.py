"""On the import path of the tutorials' MNIST reader, `input_data`."""

from suiro._src.importing import namespace as _namespace

_namespace.fill(globals())
