"""The tutorials' MNIST reader."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._mnist import read_data_sets

_namespace.fill(globals())
