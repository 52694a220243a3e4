"""On the import path of the MNIST reader, `datasets.mnist`."""

from suiro._src.importing import namespace as _namespace

_namespace.fill(globals())
