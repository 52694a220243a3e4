"""The geometry of sequences, images and volumes, and of windows that slide over them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from suiro._src.framework import TensorShape
from suiro._src.keras import backend
from suiro._src.keras.engine.input_spec import InputSpec
from suiro._src.keras.layers.arguments import one_of, per_axis, sizes_of


class Spatial:
    """For a layer whose input has a batch axis, `rank` spatial axes, and channels."""

    rank: int
    # Where this is None, the default is the backend's.
    _usual_format: str | None = None

    def _set_format(self, data_format: str | None) -> None:
        self.data_format = backend.normalize_data_format(data_format or self._usual_format)
        self.input_spec: Any = InputSpec(ndim=self.rank + 2)

    @property
    def _channel_axis(self) -> int:
        return 1 if self.data_format == "channels_first" else self.rank + 1

    @property
    def _spatial_axes(self) -> list[int]:
        return [axis for axis in range(1, self.rank + 2) if axis != self._channel_axis]

    def _op_format(self, rank: int = 2) -> str:
        """The format as an op with `rank` spatial axes spells it."""
        return convert_data_format(self.data_format, rank + 2)

    def _arrange(self, batch: Any, spatial: Sequence[Any], channels: Any) -> list[Any]:
        if self.data_format == "channels_first":
            return [batch, channels, *spatial]
        return [batch, *spatial, channels]

    def _resized(self, input_shape: Any, resize: Any, channels: int | None = None) -> Any:
        """The shape in which each known spatial size is `resize(size, its place among them)`."""
        sizes = sizes_of(TensorShape(input_shape).with_rank(self.rank + 2))
        spatial = [
            None if sizes[axis] is None else resize(sizes[axis], place)
            for place, axis in enumerate(self._spatial_axes)
        ]
        channels = sizes[self._channel_axis] if channels is None else channels
        return TensorShape(self._arrange(sizes[0], spatial, channels))


class Windowed(Spatial):
    """For a layer that slides a window."""

    _paddings: tuple[str, ...] = ("valid", "same")

    def _set_geometry(self, strides: Any, padding: Any, data_format: str | None) -> None:
        self._set_format(data_format)
        self.strides = per_axis(strides, self.rank, "strides")
        self.padding = one_of(padding, self._paddings, "padding")

    def _slid_shape(self, input_shape: Any, window: Sequence[int], channels: int | None) -> Any:
        def resize(size: int, place: int) -> int:
            return conv_output_length(size, window[place], self.padding, self.strides[place])

        return self._resized(input_shape, resize, channels)


def conv_output_length(
    input_length: Any, filter_size: int, padding: str, stride: int, dilation: int = 1
) -> Any:
    """How many places a window takes along an axis; None if the axis's length is."""
    if input_length is None:
        return None
    reach = (filter_size - 1) * dilation
    growth = {"valid": -reach, "same": 0, "causal": 0, "full": reach}[padding]
    return (input_length + growth + stride - 1) // stride


def deconv_output_length(
    input_length: Any,
    filter_size: int,
    padding: str,
    output_padding: int | None = None,
    stride: int = 0,
    dilation: int = 1,
) -> Any:
    """The length that a transposed convolution gives; None if the input's length is."""
    if input_length is None:
        return None
    extent = (filter_size - 1) * dilation + 1
    if output_padding is not None:
        margin = {"valid": 0, "same": extent // 2, "full": extent - 1}[padding]
        return (input_length - 1) * stride + extent - 2 * margin + output_padding
    if padding == "same":
        return input_length * stride
    return input_length * stride + (
        max(extent - stride, 0) if padding == "valid" else 2 - stride - extent
    )


def normalize_tuple(value: Any, n: int, name: str) -> tuple[int, ...]:
    """`n` sizes, from one or from all of them."""
    return per_axis(value, n, name, least=0)


def normalize_padding(value: Any) -> Any:
    """A padding's name in lower case. A list of amounts is given back as it is."""
    is_explicit = isinstance(value, list | tuple)
    return value if is_explicit else one_of(value, ("valid", "same", "causal"), "padding")


def convert_data_format(data_format: str, ndim: int) -> str:
    """A layer's `data_format` as an op spells it for inputs of rank `ndim`."""
    if ndim not in (3, 4, 5):
        raise ValueError(f"a data_format is for inputs of rank 3, 4 or 5, not {ndim}")
    spatial = "DHW"[2 - ndim :]
    is_last = (
        one_of(data_format, ("channels_last", "channels_first"), "data_format") == "channels_last"
    )
    return f"N{spatial}C" if is_last else f"NC{spatial}"
