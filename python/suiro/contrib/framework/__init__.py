"""Argument scopes, and functions over variables."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.arg_scopes import *
    from suiro._src.contrib.variables import *
    from suiro._src.variables.global_step import *
    from suiro._src.ops.check_ops import assert_same_float_dtype, assert_scalar
    from suiro._src.layers.arguments import choose as smart_cond
    from suiro.python.util import nest  # type: ignore[attr-defined]
    from suiro import argsort, is_tensor, sort
    from suiro.train import init_from_checkpoint, list_variables, load_checkpoint, load_variable
    from suiro._src.contrib.deprecation import *
    from suiro import convert_to_tensor_or_sparse_tensor

_namespace.fill(globals())
