"""Constants, placeholders, identities and groups."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src.framework import (
    IndexedSlices,
    Operation,
    Tensor,
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    is_tensor,
    name_scope,
    raw,
)
from suiro._src.util import nest

newaxis = None


def constant(
    value: Any,
    dtype: Any = None,
    shape: Any = None,
    name: str | None = "Const",
    verify_shape: bool = False,
) -> Tensor:
    """A tensor that holds `value`. With a `shape`, too few values are padded with the last."""
    if verify_shape and shape is not None:
        found = _engine.static_shape(value)
        if found != shape:
            raise TypeError(f"the value has shape {found}, not {TensorShape(shape)}")
    return _engine.constant(value, dtype, shape, name)


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """A tensor that each run must feed. None in `shape` allows any size."""
    return _engine.placeholder(dtype, shape, name)


def placeholder_with_default(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """A tensor that is `input` unless it is fed."""
    return raw.PlaceholderWithDefault(input, shape=TensorShape(shape), name=name)


def identity(input: Any, name: str | None = None) -> Tensor:
    """A new tensor with the value of `input`."""
    return _engine.identity(input, name)


def identity_n(input: Iterable[Any], name: str | None = None) -> list[Tensor]:
    """New tensors with the values of `input`, all from one node."""
    return raw.IdentityN(input, name=name)


def guarantee_const(input: Any, name: str | None = None) -> Tensor:
    """`input`. The promise that it never changes is one that suiro has no use for."""
    return identity(input, name or "GuaranteeConst")


def stop_gradient(input: Any, name: str | None = None) -> Tensor:
    """The value of `input`, which gradients treat as a constant."""
    return raw.StopGradient(input, name=name)


def no_op(name: str | None = None) -> Operation:
    """A node that does nothing."""
    return raw.NoOp(name=name)


def group(*inputs: Any, name: str | None = None) -> Operation:
    """A node that does nothing but run `inputs`, which may be nested."""
    return _engine.group(nest.flatten(inputs), name or "group_deps")


def with_dependencies(dependencies: list[Any], output: Any, name: str | None = None) -> Any:
    """The value of `output`, available only once `dependencies` have run."""
    with name_scope(name, "control_dependency", [*dependencies, output]) as scope:
        with control_dependencies(dependencies):
            if isinstance(output, IndexedSlices):
                values = identity(output.values, name=scope)
                return IndexedSlices(values, output.indices, output.dense_shape)
            return identity(convert_to_tensor(output), name=scope)


def tuple(
    tensors: Iterable[Any], name: str | None = None, control_inputs: Iterable[Any] | None = None
) -> list[Any]:
    """The values of `tensors`, available only once all of them and `control_inputs` have run."""

    def is_built(item: Any) -> bool:
        return item is None or isinstance(item, Operation) or is_tensor(item)

    def gated(item: Any) -> Any:
        if not isinstance(item, Operation):
            return with_dependencies([gate], item)
        with control_dependencies([gate]):
            return group(item)

    items = list(tensors)
    with name_scope(name, "tuple", items):
        items = [item if is_built(item) else convert_to_tensor(item) for item in items]
        awaited = [item for item in items if item is not None] + list(control_inputs or ())
        if not awaited:
            raise ValueError("tuple needs at least one tensor")
        gate = group(awaited)
        return [None if item is None else gated(item) for item in items]
