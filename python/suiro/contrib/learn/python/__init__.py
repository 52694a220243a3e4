"""On the import path of the MNIST reader, `datasets.mnist`."""

from suiro import _namespace

_namespace.fill(globals())
