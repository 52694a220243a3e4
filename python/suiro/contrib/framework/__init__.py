"""Argument scopes, and functions over variables."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.arg_scopes import *
    from suiro._contrib.variables import *
    from suiro._variables.global_step import *
    from suiro._flow.checks import assert_same_float_dtype, assert_scalar
    from suiro._layers.arguments import choose as smart_cond
    from suiro.python.util import nest  # type: ignore[attr-defined]
    from suiro import argsort, is_tensor, sort
    from suiro.train import init_from_checkpoint, list_variables, load_checkpoint, load_variable
    from suiro._contrib.deprecation import *
    from suiro import convert_to_tensor_or_sparse_tensor

_namespace.fill(globals())
