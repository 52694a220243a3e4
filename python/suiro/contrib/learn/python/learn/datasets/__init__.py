"""Readers of data sets."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._mnist import load_dataset, load_mnist

_namespace.fill(globals())
