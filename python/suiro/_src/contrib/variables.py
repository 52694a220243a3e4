"""Making model variables, finding variables by name, and giving them values."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from suiro._src.checkpoint.checkpoint_utils import NewCheckpointReader
from suiro._src.checkpoint.saver import Saver
from suiro._src.contrib.arg_scopes import add_arg_scope
from suiro._src.framework import (
    GraphKeys,
    add_to_collection,
    dtypes,
    get_collection,
    get_default_graph,
)
from suiro._src.framework import scopes as scopes_lib
from suiro._src.ops import basic_ops
from suiro._src.util import tf_logging
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.variable import Variable
from suiro._src.variables.variable_collections import global_variables
from suiro._src.variables.variable_scope import get_variable_scope

_GLOBAL, _MODEL = GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES


@add_arg_scope
def variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Any = None,
    caching_device: Any = None,
    device: Any = None,
    partitioner: Any = None,
    custom_getter: Any = None,
    **options: Any,
) -> Any:
    """`get_variable`, on a device. A `custom_getter` is called in its place."""
    getter: Any = get_variable
    if custom_getter is not None:
        getter = partial(custom_getter, reuse=get_variable_scope().reuse)
    with scopes_lib.device(device) if device else nullcontext():
        return getter(
            name,
            shape=shape,
            dtype=dtype,
            initializer=initializer,
            regularizer=regularizer,
            trainable=trainable,
            collections=list(dict.fromkeys([_GLOBAL] if collections is None else collections)),
            caching_device=caching_device,
            partitioner=partitioner,
            **options,
        )


@add_arg_scope
def model_variable(
    name: str,
    shape: Any = None,
    dtype: Any = dtypes.float32,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """`variable`, which also joins MODEL_VARIABLES."""
    keys = [*(collections or ()), _GLOBAL, _MODEL]
    return variable(name, shape, dtype, initializer, regularizer, trainable, keys, *args, **kwargs)


def local_variable(initial_value: Any, validate_shape: bool = True, name: str | None = None) -> Any:
    """A variable in LOCAL_VARIABLES that is not trained."""
    keys = [GraphKeys.LOCAL_VARIABLES]
    return Variable(initial_value, False, keys, validate_shape, name=name)


def add_model_variable(var: Any) -> None:
    """Puts a variable in MODEL_VARIABLES."""
    if var not in get_collection(_MODEL):
        add_to_collection(_MODEL, var)


def get_variables(
    scope: Any = None, suffix: str | None = None, collection: str = _GLOBAL
) -> list[Any]:
    """The variables whose names match `scope` at the start and `suffix` at the end."""
    pattern = getattr(scope, "name", scope)
    if suffix is not None:
        pattern = f"{pattern or ''}.*{suffix}{'' if ':' in suffix else ':'}"
    return get_collection(collection, pattern)


def get_model_variables(scope: Any = None, suffix: str | None = None) -> list[Any]:
    """As get_variables, among the model variables."""
    return get_variables(scope, suffix, _MODEL)


def get_local_variables(scope: Any = None, suffix: str | None = None) -> list[Any]:
    """As get_variables, among the local variables."""
    return get_variables(scope, suffix, GraphKeys.LOCAL_VARIABLES)


def get_trainable_variables(scope: Any = None, suffix: str | None = None) -> list[Any]:
    """As get_variables, among the trainable variables."""
    return get_variables(scope, suffix, GraphKeys.TRAINABLE_VARIABLES)


def get_variables_by_suffix(suffix: str, scope: Any = None) -> list[Any]:
    """The variables whose names end with `suffix`."""
    return get_variables(scope, suffix)


def get_variables_by_name(given_name: str, scope: Any = None) -> list[Any]:
    """The variables whose names have `given_name` as their last part."""
    return get_variables(scope, f"/{given_name}:|^{given_name}:")


def get_unique_variable(var_op_name: str) -> Any:
    """The variable whose node has this name."""
    for candidate in global_variables():
        if candidate.op.name == var_op_name:
            return candidate
    raise ValueError(f"there is no variable named {var_op_name!r}")


def get_variables_to_restore(include: Any = None, exclude: Any = None) -> list[Any]:
    """The variables in the scopes of `include`, or all, less those in the scopes of `exclude`."""
    for scopes in (include, exclude):
        if not isinstance(scopes, (list, tuple, type(None))):
            raise TypeError(f"include and exclude must be lists of scopes, not {scopes!r}")
    unwanted = {each for scope in exclude or () for each in get_variables(scope)}
    wanted = [None] if include is None else include
    return [each for scope in wanted for each in get_variables(scope) if each not in unwanted]


def filter_variables(
    var_list: Any,
    include_patterns: Any = None,
    exclude_patterns: Any = None,
    reg_search: bool = True,
) -> list[Any]:
    """The variables whose names match any pattern to include and none to exclude."""
    matches = re.search if reg_search else re.match
    return [
        each
        for each in var_list
        if (include_patterns is None or any(matches(p, each.name) for p in include_patterns))
        and not any(matches(p, each.name) for p in exclude_patterns or ())
    ]


def assign_from_values(var_names_to_values: dict[str, Any]) -> tuple[Any, dict[Any, Any]]:
    """An op that assigns to the named variables, and the feeds that it needs."""
    assignments, feeds = [], {}
    for name, value in var_names_to_values.items():
        target = get_unique_variable(name.removesuffix(":0"))
        source = basic_ops.placeholder(
            target.dtype.base_dtype, target.shape, f"placeholder/{target.op.name}"
        )
        assignments.append(target.assign(source))
        feeds[source] = np.reshape(value, target.shape.as_list())
    return basic_ops.group(*assignments), feeds


def assign_from_values_fn(var_names_to_values: dict[str, Any]) -> Callable[[Any], Any]:
    """A function of a session that assigns to the named variables."""
    assign, feeds = assign_from_values(var_names_to_values)
    return lambda session: session.run(assign, feeds)


def _to_restore(model_path: str, var_list: Any, ignore_missing: bool) -> dict[str, Any]:
    named = var_list if isinstance(var_list, dict) else {each.op.name: each for each in var_list}
    if not ignore_missing:
        return named
    reader = NewCheckpointReader(model_path)
    for name in named:
        if not reader.has_tensor(name):
            tf_logging.warning("Variable %s is missing from checkpoint %s", name, model_path)
    return {name: each for name, each in named.items() if reader.has_tensor(name)}


def assign_from_checkpoint(
    model_path: str, var_list: Any, ignore_missing_vars: bool = False
) -> tuple[Any, dict[Any, Any]]:
    """An op that gives variables their values in a checkpoint, and the feeds that it needs."""
    reader = NewCheckpointReader(model_path)
    named = _to_restore(model_path, var_list, ignore_missing_vars)
    return assign_from_values({each.name: reader.get_tensor(key) for key, each in named.items()})


def assign_from_checkpoint_fn(
    model_path: str,
    var_list: Any,
    ignore_missing_vars: bool = False,
    reshape_variables: bool = False,
) -> Callable[[Any], None] | None:
    """A function of a session that restores these variables; None if the checkpoint has none."""
    if not var_list:
        raise ValueError("var_list is empty")
    named = _to_restore(model_path, var_list, ignore_missing_vars)
    if not named:
        return None
    saver = Saver(named, reshape=reshape_variables)
    return lambda session: saver.restore(session, model_path)


def get_name_scope() -> str:
    """The default graph's current name scope."""
    return get_default_graph().get_name_scope()
