"""Tensors to and from TensorInfos."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.saved_model.signatures import build_tensor_info, get_tensor_from_tensor_info

_namespace.fill(globals())
