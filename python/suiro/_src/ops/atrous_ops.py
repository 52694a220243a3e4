"""Dilated windows, built as TensorFlow builds them so that it can run and train what we export.

Pixels that lie a rate apart become an image of their own, on which the window is dense.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.framework import (
    Tensor,
    convert_to_tensor,
    dtypes,
    get_static_value,
    is_tensor,
    name_scope,
    raw,
)
from suiro._src.ops import array_ops


def is_dilated(rates: Any) -> bool:
    return rates is not None and bool(np.any(np.asarray(rates) != 1))


def _value_or_tensor(tensor: Tensor) -> Any:
    value = get_static_value(tensor)
    return tensor if value is None else value


def required_space_to_batch_paddings(
    input_shape: Any, block_shape: Any, base_paddings: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Paddings that make each size a multiple of its block, and crops that undo what they add."""
    with name_scope(name, "required_space_to_batch_paddings", [input_shape, block_shape]):
        sizes: Any = convert_to_tensor(input_shape, dtypes.int32, "input_shape")
        blocks: Any = convert_to_tensor(block_shape, dtypes.int32, "block_shape")
        blocks.shape.assert_is_fully_defined()
        (count,) = blocks.shape.with_rank(1).as_list()
        if count == 0:
            return array_ops.zeros([0, 2], dtypes.int32), array_ops.zeros([0, 2], dtypes.int32)
        sizes.shape.assert_is_compatible_with([count])
        if base_paddings is None:
            base: Any = array_ops.zeros([count, 2], dtypes.int32)
        else:
            base = convert_to_tensor(base_paddings, dtypes.int32, "base_paddings")
            base.shape.assert_is_compatible_with([count, 2])
        values = [get_static_value(tensor) for tensor in (sizes, blocks, base)]
        if all(value is not None for value in values):
            sizes, blocks, base = values
        before, after = base[:, 0], base[:, 1]
        extra = (blocks - (sizes + before + after) % blocks) % blocks
        after = after + extra
        paddings = array_ops.stack([[before[i], after[i]] for i in range(count)], name="paddings")
        return paddings, array_ops.stack([[0, extra[i]] for i in range(count)], name="crops")


class Dilation:
    """Dilates an op's window along consecutive axes. A layer makes one, and applies it often."""

    def __init__(self, rates: Any, padding: Any, filter_shape: Any, channels_first: bool) -> None:
        if padding not in ("SAME", "VALID"):
            raise ValueError(f"a dilated window's padding is 'SAME' or 'VALID', not {padding!r}")
        self._rates = np.asarray(rates)
        if np.any(self._rates < 1):
            raise ValueError(f"the dilation rate is {rates!r}, but must be positive")
        self._blocks = convert_to_tensor(rates, dtypes.int32, "dilation_rate")
        self._first_axis = 2 if channels_first else 1
        self._paddings: Any = np.zeros([len(rates), 2], np.int32)
        if padding == "SAME":
            sizes = get_static_value(convert_to_tensor(filter_shape, name="filter_shape"))
            self._paddings = None if sizes is None else self._same_paddings(sizes)

    def apply(self, op: Callable[[Tensor], Tensor], x: Tensor, filter: Any) -> Tensor:
        """`op` slides `filter` without padding."""
        axes = range(self._first_axis, self._first_axis + len(self._rates))
        sizes: Any = [None] if x.shape.ndims is None else [x.shape.as_list()[a] for a in axes]
        if None in sizes:
            shape = array_ops.shape(x)
            sizes = array_ops.stack([shape[axis] for axis in axes])
        base = (
            self._same_paddings(array_ops.shape(filter))
            if self._paddings is None
            else self._paddings
        )
        paddings, crops = required_space_to_batch_paddings(sizes, self._blocks, base)
        blocks = self._with_channels(self._blocks, 1)
        paddings, crops = self._with_channels(paddings, 0), self._with_channels(crops, 0)
        return raw.BatchToSpaceND(op(raw.SpaceToBatchND(x, blocks, paddings)), blocks, crops)

    def _same_paddings(self, filter_shape: Any) -> Tensor:
        taps = filter_shape[: len(self._rates)]
        total = taps + (taps - 1) * (self._rates - 1) - 1
        before = total // 2
        after = total - before
        return array_ops.stack([[before[i], after[i]] for i in range(len(self._rates))])

    def _with_channels(self, rows: Tensor, neutral: int) -> Any:
        """`rows`, after a row that leaves the channels alone if they come first."""
        known = _value_or_tensor(rows)
        channels = np.full([1, *rows.shape.as_list()[1:]], neutral, np.int32)
        parts = [channels] * (self._first_axis - 1) + [known[0 : len(self._rates)]]
        return array_ops.concat(parts, 0) if known is rows else np.concatenate(parts)


def with_space_to_batch(
    input: Any,
    dilation_rate: Any,
    padding: str,
    op: Callable[[Tensor, int, str], Tensor],
    filter_shape: Any = None,
    spatial_dims: Any = None,
    data_format: str | None = None,
) -> Tensor:
    """`op(input, number of spatial axes, padding)`, with its window dilated."""
    input = convert_to_tensor(input, name="input")
    rates = get_static_value(dilation_rate) if is_tensor(dilation_rate) else dilation_rate
    if rates is None:
        raise NotImplementedError("suiro does not support a dilation_rate that is not constant")
    if not is_dilated(rates):
        convert_to_tensor(rates, dtypes.int32, "dilation_rate")  # TensorFlow adds this node too.
        return op(input, len(rates), padding)
    first = 2 if (data_format or "").startswith("NC") else 1
    axes = list(range(first, first + len(rates)) if spatial_dims is None else spatial_dims)
    if axes not in (list(range(start, start + len(rates))) for start in (1, 2)):
        raise NotImplementedError(f"spatial_dims must count up from 1 or 2, but is {axes}")
    if padding == "SAME" and (filter_shape is None or get_static_value(filter_shape) is None):
        raise ValueError("SAME padding needs a constant filter_shape")
    dilation = Dilation(rates, padding, filter_shape, channels_first=axes[0] == 2)
    return dilation.apply(lambda blocks: op(blocks, len(rates), "VALID"), input, None)


def spatial_rates(rates: list[Any], channels_first: bool) -> list[Any]:
    """The spatial ones among `rates`, which has a number for every axis."""
    if is_dilated([rates[0], rates[1 if channels_first else -1]]):
        raise ValueError(f"the dilation rates {rates} must be 1 for the batch and the channels")
    return rates[2:] if channels_first else rates[1:-1]
