"""How the engine makes the variables of optimizers and averages, so that scopes apply to them.

A start is a `value`, or else an `initializer(shape, dtype)`.
"""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Graph, Tensor
from suiro._src.variables import store
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.variable import Variable
from suiro._src.variables.variable_scope import variable_scope


def _get(name: str, start: Any, shape: Any, dtype: Any, use_resource: bool | None) -> Any:
    if not callable(start):
        shape, dtype, is_known = None, None, start.shape.is_fully_defined()
    else:
        is_known = shape.is_fully_defined()
    return get_variable(
        name,
        shape,
        dtype,
        start,
        trainable=False,
        validate_shape=is_known,
        use_resource=use_resource,
    )


def _start(value: Any, initializer: Any) -> Any:
    if initializer is None:
        return value
    return lambda shape, dtype, partition_info: initializer(shape, dtype)


def create_slot(primary: Tensor, suffix: str, start: Any, shape: Any, dtype: Any) -> Any:
    """A variable named after `primary`, a tensor or a variable's reference, and of its kind."""
    use_resource = {"VarHandleOp": True, "VariableV2": False}.get(primary.op.type)
    with variable_scope(None, f"{primary.op.name}/{suffix}", [primary]) as scope:
        scope.set_partitioner(None)
        slot = _get("", start, shape, dtype, use_resource)
    owner = store.of(primary.graph).by_reference.get(primary)
    part = getattr(owner, "_save_slice_info", None)
    if part is not None and slot.shape == list(part.var_shape):
        from suiro._src.variables.partitioned_variables import Slice

        # Inside a variable scope this cuts the name at an odd place, but checkpoints depend on it.
        name = f"{part.full_name}/{slot.op.name[len(primary.op.name) + 1 :]}"
        slot._save_slice_info = Slice(name, part.full_shape, part.var_offset, part.var_shape)
    return slot


def make_slot(
    primary: Tensor, suffix: str, value: Any, initializer: Any, shape: Any, dtype: Any
) -> Any:
    return create_slot(primary, suffix, _start(value, initializer), shape, dtype)


def _is_variable(graph: Graph, name: str) -> bool:
    try:
        return graph.get_operation_by_name(name).type in ("VariableV2", "VarHandleOp")
    except KeyError:
        return False


def make_companion(
    primary: Variable, suffix: str, value: Any, initializer: Any, shape: Any, dtype: Any
) -> Any:
    with variable_scope(primary.op.name, values=[primary]) as scope:
        scope.set_partitioner(None)
        name, count = suffix, 0
        while not scope.reuse and _is_variable(primary.graph, f"{scope.name}/{name}"):
            count += 1
            name = f"{suffix}_{count}"
        return _get(name, _start(value, initializer), shape, dtype, None)


def make_shared(primary: Variable, name: str, value: Any) -> Variable:
    return Variable(value, trainable=False, name=name, use_resource=primary._is_resource)
