"""Variables that are stored as several slices, and the functions that choose the slices."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from suiro._src.framework import (
    DType,
    Tensor,
    TensorShape,
    as_dtype,
    control_dependencies,
    dtypes,
    name_scope,
)
from suiro._src.framework.conversion import register_tensor_conversion_function
from suiro._src.ops import array_ops, basic_ops
from suiro._src.variables.variable_scope import variable_scope

Partitioner = Callable[..., list[int]]


class Slice(NamedTuple):
    """Where a variable lies in the larger one that checkpoints name."""

    full_name: str
    full_shape: list[int]
    var_offset: list[int]
    var_shape: list[int]


class PartitionedVariable:
    """The variables that are slices of one, along one axis. An op is given them joined."""

    def __init__(self, name: str, shape: TensorShape, parts: list[Any], axis: int) -> None:
        self.name, self.shape = name, shape
        self.dtype = parts[0].dtype.base_dtype
        self._parts, self._axis = parts, axis

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def get_shape(self) -> TensorShape:
        """The same as `shape`."""
        return self.shape

    def _tracked(self) -> dict[str, Any]:
        raise NotImplementedError(
            f"suiro does not support the partitioned variable '{self.name}' in a "
            "tf.train.Checkpoint; use a Saver"
        )

    def _get_variable_list(self) -> list[Any]:
        return self._parts

    def as_tensor(self) -> Tensor:
        """The whole value."""
        with control_dependencies(None), name_scope(None):
            whole = self._parts[0]
            if len(self._parts) > 1:
                with name_scope(f"{self.name}/ConcatPartitions/"):
                    whole = array_ops.concat(self._parts, self._axis)
            return basic_ops.identity(whole, self.name)

    def _write(self, method: str, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        if not isinstance(value, (list, PartitionedVariable)):
            value = array_ops.split(
                value, [part.shape[self._axis].value for part in self], self._axis
            )
        if len(value) != len(self):
            raise ValueError(f"'{self.name}' has {len(self)} parts, but got {len(value)} values")
        return [getattr(part, method)(piece, *args, **kwargs) for part, piece in zip(self, value)]

    def assign(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        """Writes a whole value, or a list with one for each part."""
        return self._write("assign", value, *args, **kwargs)

    def assign_add(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        """As `assign`, adding."""
        return self._write("assign_add", value, *args, **kwargs)

    def assign_sub(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        """As `assign`, subtracting."""
        return self._write("assign_sub", value, *args, **kwargs)


register_tensor_conversion_function(PartitionedVariable, lambda value, **_: value.as_tensor())


def slices_of(
    name: str, shape: TensorShape, dtype: DType, partitioner: Partitioner
) -> tuple[int, list[Slice]]:
    """The axis that `partitioner` cuts, and the slices. The first ones take any remainder."""
    if not callable(partitioner):
        raise ValueError(f"partitioner must be a function, not {partitioner!r}")
    if not shape.is_fully_defined():
        raise ValueError(f"a partitioned variable needs a full shape, but '{name}' has {shape}")
    sizes, counts = shape.as_list(), list(partitioner(shape=shape, dtype=dtype))
    if len(counts) != len(sizes) or min(counts) < 1 or sum(count > 1 for count in counts) > 1:
        raise ValueError(
            f"'{name}' of shape {shape} cannot be cut into {counts} parts; cut one axis"
        )
    axis = counts.index(max(counts))
    least, longer = divmod(sizes[axis], counts[axis])
    slices = []
    for part in range(counts[axis]):
        offset, extent = [0] * len(sizes), list(sizes)
        offset[axis], extent[axis] = part * least + min(part, longer), least + (part < longer)
        slices.append(Slice(name, sizes, offset, extent))
    return axis, slices


def _along(axis: int, text_bytes: int, count: Callable[[int, int], int]) -> Partitioner:
    """A partitioner that cuts `axis` into `count(its size, all the bytes)` parts."""

    def partitioner(shape: Any, dtype: Any = dtypes.float32) -> list[int]:
        sizes = TensorShape(shape).as_list()
        if axis >= len(sizes):
            raise ValueError(f"cannot cut axis {axis} of a variable of shape {sizes}")
        element = text_bytes if dtype == dtypes.string else as_dtype(dtype).size
        counts = [1] * len(sizes)
        counts[axis] = max(1, min(sizes[axis], count(sizes[axis], math.prod(sizes) * element)))
        return counts

    return partitioner


def fixed_size_partitioner(num_shards: int, axis: int = 0) -> Partitioner:
    """Cuts `axis` into `num_shards` parts."""
    return _along(axis, 0, lambda size, total: num_shards)


def min_max_variable_partitioner(
    max_partitions: int = 1,
    axis: int = 0,
    min_slice_size: int = 256 << 10,
    bytes_per_string_element: int = 16,
) -> Partitioner:
    """Cuts `axis` into a part for each `min_slice_size` bytes, up to `max_partitions`."""
    return _along(
        axis,
        bytes_per_string_element,
        lambda size, total: min(max_partitions, math.ceil(total / min_slice_size)),
    )


def variable_axis_size_partitioner(
    max_shard_bytes: int,
    axis: int = 0,
    bytes_per_string_element: int = 16,
    max_shards: int | None = None,
) -> Partitioner:
    """Cuts `axis` into parts of at most `max_shard_bytes`, but no more than `max_shards`."""
    if min(max_shard_bytes, bytes_per_string_element, max_shards or 1) < 1:
        raise ValueError("the sizes and max_shards must be positive")

    def count(size: int, total: int) -> int:
        needed = math.ceil(size / max(1, max_shard_bytes * size // max(total, 1)))
        return min(needed, max_shards or needed)

    return _along(axis, bytes_per_string_element, count)


def create_partitioned_variables(
    shape: Any,
    slicing: list[int],
    initializer: Any,
    dtype: Any = dtypes.float32,
    trainable: bool = True,
    collections: Any = None,
    name: str | None = None,
    reuse: Any = None,
) -> list[Any]:
    """The parts of a variable that is cut `slicing[axis]` times along each axis."""
    from suiro._src.variables.get_variable import _find_or_make

    with variable_scope(name, "PartitionedVariable", reuse=reuse) as scope, name_scope(None):
        whole = _find_or_make(
            scope.name,
            shape if callable(initializer) else None,
            dtype,
            initializer,
            reuse=scope.reuse,
            trainable=trainable,
            collections=collections,
            partitioner=lambda **_: slicing,
        )
    return list(whole)
