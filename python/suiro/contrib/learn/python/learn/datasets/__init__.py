"""Readers of data sets."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.mnist import load_dataset, load_mnist

_namespace.fill(globals())
