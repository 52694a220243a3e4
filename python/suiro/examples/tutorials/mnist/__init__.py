"""On the import path of the tutorials' MNIST reader, `input_data`."""

from suiro import _namespace

_namespace.fill(globals())
