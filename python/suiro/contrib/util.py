"""Tensors as messages and as arrays."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro import get_static_value as constant_value, make_ndarray, make_tensor_proto

_namespace.fill(globals())
