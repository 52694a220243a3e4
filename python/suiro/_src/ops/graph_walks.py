"""What can be learnt by following a tensor's inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from suiro._src.framework import Operation, Tensor, TensorShape, get_static_value


def get_backward_walk_ops(
    seed_ops: Any,
    inclusive: bool = True,
    within_ops: Iterable[Operation] | None = None,
    within_ops_fn: Callable[[Operation], bool] | None = None,
    stop_at_ts: Iterable[Tensor] = (),
    control_inputs: bool = False,
) -> list[Operation]:
    """The nodes that lead to some nodes or tensors, nearest first."""
    given: Any = [seed_ops] if isinstance(seed_ops, (Operation, Tensor)) else seed_ops
    within, stops = None if within_ops is None else set(within_ops), set(stop_at_ts)
    starts = dict.fromkeys(each if isinstance(each, Operation) else each.op for each in given)
    found = [op for op in starts if within is None or op in within]
    seen, start_count = set(found), len(found)
    for op in found:  # It grows.
        earlier = [tensor.op for tensor in op.inputs if tensor not in stops]
        for each in (*earlier, *(op.control_inputs if control_inputs else ())):
            is_within = within is None or each in within
            if each not in seen and is_within and (within_ops_fn is None or within_ops_fn(each)):
                seen.add(each)
                found.append(each)
    return found if inclusive else found[start_count:]


def constant_value_as_shape(tensor: Tensor) -> TensorShape:
    """What is known of the shape that a vector holds, where -1 is an unknown size."""
    op, value = tensor.op, get_static_value(tensor)
    if value is not None:
        if value.ndim == 0 and value != -1:
            raise ValueError(f"a shape must be a vector, or -1 if nothing is known, not {value}")
        return TensorShape(list(map(_size, value)) if value.ndim else None)
    shape = TensorShape(None)
    if op.type == "Shape":
        shape = op.inputs[0].shape
    elif op.type in ("Cast", "Identity") and op.inputs[0].dtype.is_integer:
        shape = constant_value_as_shape(op.inputs[0])
    elif op.type == "Pack":
        shape = TensorShape([_size(get_static_value(each)) for each in op.inputs])
    elif op.type == "ConcatV2":
        shape = TensorShape([])
        for each in op.inputs[:-1]:
            shape = shape.concatenate(constant_value_as_shape(each))
    elif op.type == "StridedSlice" and (part := _plain_slice(op)):
        whole = constant_value_as_shape(op.inputs[0])
        shape = shape if whole.ndims is None else TensorShape(whole.as_list()[part])
    length = tensor.shape.with_rank(1).as_list()[0]
    return shape if length is None else shape.with_rank(length)


def _size(value: Any) -> int | None:
    return None if value is None or value < 0 else int(value)


def _plain_slice(op: Operation) -> slice | None:
    bounds = [get_static_value(each) for each in op.inputs[1:]]
    changes_rank = any(op.get_attr(f"{k}_mask") for k in ("ellipsis", "new_axis", "shrink_axis"))
    if changes_rank or op.inputs[0].shape.ndims != 1 or any(each is None for each in bounds):
        return None
    begin, end, step = (int(each[0]) for each in bounds)
    return slice(
        None if op.get_attr("begin_mask") else begin, None if op.get_attr("end_mask") else end, step
    )
