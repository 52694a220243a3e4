"""NASNet-A, of Zoph and others. Each cell takes the outputs of the two before it."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import name_scope
from suiro._src.keras import backend
from suiro._src.keras.applications.request import (
    Request,
    channel_axis,
    channels_of,
    padded_for_stride,
    size_of,
)
from suiro._src.keras.layers.activation import Activation
from suiro._src.keras.layers.convolutional import Conv2D, SeparableConv2D
from suiro._src.keras.layers.merge import Add, Concatenate
from suiro._src.keras.layers.normalization import BatchNormalization
from suiro._src.keras.layers.pooling import AveragePooling2D, MaxPooling2D
from suiro._src.keras.layers.resizing import Cropping2D, ZeroPadding2D

_WEIGHTS: dict[str, Any] = {"use_bias": False, "kernel_initializer": "he_normal"}


def _relu(x: Any, name: str | None = None) -> Any:
    return Activation("relu", name=name)(x)


def _normalized(x: Any, name: str) -> Any:
    return BatchNormalization(channel_axis(), 0.9997, name=name)(x)


def _joined(parts: list[Any], name: str | None = None) -> Any:
    return Concatenate(1 if channel_axis() == 1 else -1, name=name)(parts)


def _mix(x: Any, filters: int, name: str) -> Any:
    return Conv2D(filters, 1, padding="same", name=name, **_WEIGHTS)(x)


class _Cell:
    """The layers of one cell. `kind` is "normal" or "reduction", and `tag` ends their names."""

    def __init__(self, kind: str, tag: Any, filters: int) -> None:
        self._kind, self._tag, self._filters = kind, tag, filters

    def __call__(self, last: Any, before: Any) -> Any:
        with name_scope(f"{self._kind}_A_block_{self._tag}"):
            with name_scope("adjust_block"):
                before = last if before is None else self._adjusted(before, last)
            last = _normalized(
                _mix(_relu(last), self._filters, self._name("conv_1")), self._name("bn_1")
            )
            parts = (self._normal if self._kind == "normal" else self._reduction)(last, before)
            return _joined(parts, self._name("concat"))

    def _name(self, part: str) -> str:
        return f"{self._kind}_{part}_{self._tag}"

    def _adjusted(self, x: Any, like: Any) -> Any:
        """`x` with this cell's channels, at the size of `like`."""
        tag = self._tag

        def half(x: Any, number: int) -> Any:
            x = AveragePooling2D(1, 2, name=f"adjust_avg_pool_{number}_{tag}")(x)
            return _mix(x, self._filters // 2, f"adjust_conv_{number}_{tag}")

        if size_of(backend.int_shape(x))[1] != size_of(backend.int_shape(like))[1]:
            with name_scope(f"adjust_reduction_block_{tag}"):
                x = _relu(x, f"adjust_relu_1_{tag}")
                even = half(x, 1)
                odd = half(Cropping2D(((1, 0), (1, 0)))(ZeroPadding2D(((0, 1), (0, 1)))(x)), 2)
                return _normalized(_joined([even, odd]), f"adjust_bn_{tag}")
        if channels_of(x) == self._filters:
            return x
        with name_scope(f"adjust_projection_block_{tag}"):
            x = _mix(_relu(x), self._filters, f"adjust_conv_projection_{tag}")
            return _normalized(x, f"adjust_bn_{tag}")

    def _separable(self, x: Any, window: int, side: str, first_stride: int = 1) -> Any:
        name = self._name(side)
        with name_scope(f"separable_conv_block_{name}"):
            for number, stride in ((1, first_stride), (2, 1)):
                x, stem = _relu(x), f"separable_conv_{number}"
                if stride == 2:
                    x = padded_for_stride(x, window, f"{stem}_pad_{name}")
                padding = "valid" if stride == 2 else "same"
                layer = SeparableConv2D(
                    self._filters, window, stride, padding, name=f"{stem}_{name}", **_WEIGHTS
                )
                x = _normalized(layer(x), f"{stem}_bn_{name}")
            return x

    def _averaged(self, x: Any, side: str) -> Any:
        return AveragePooling2D(3, 1, "same", name=self._name(side))(x)

    def _sum(self, number: int, name: str | None, terms: Any) -> Any:
        with name_scope(f"block_{number}"):
            parts = list(terms())
            return Add(name=name and self._name(name))(parts)

    def _normal(self, last: Any, before: Any) -> list[Any]:
        separable, averaged = self._separable, self._averaged
        blocks = [
            lambda: (separable(last, 5, "left1"), separable(before, 3, "right1")),
            lambda: (separable(before, 5, "left2"), separable(before, 3, "right2")),
            lambda: (averaged(last, "left3"), before),
            lambda: (averaged(before, "left4"), averaged(before, "right4")),
            lambda: (separable(last, 3, "left5"), last),
        ]
        return [before, *(self._sum(n, f"add_{n}", terms) for n, terms in enumerate(blocks, 1))]

    def _reduction(self, last: Any, before: Any) -> list[Any]:
        separable, padded = self._separable, padded_for_stride(last, 3, self._name("pad_1"))

        def pooled(side: str, kind: Any = MaxPooling2D) -> Any:
            return kind(3, 2, name=self._name(side))(padded)

        first = self._sum(
            1, "add_1", lambda: (separable(last, 5, "left1", 2), separable(before, 7, "right1", 2))
        )
        second = self._sum(2, "add_2", lambda: (pooled("left2"), separable(before, 7, "right2", 2)))
        return [
            second,
            self._sum(
                3,
                "add3",
                lambda: (pooled("left3", AveragePooling2D), separable(before, 5, "right3", 2)),
            ),
            self._sum(4, None, lambda: (second, self._averaged(first, "left4"))),
            self._sum(5, "add4", lambda: (separable(first, 3, "left4"), pooled("right5"))),
        ]


def _nasnet(request: Request, name: str, size: int, stem: int, filters: int, depth: int) -> Any:
    x = request.start(size, 32, is_fixed=True)
    x = _normalized(Conv2D(stem, 3, 2, name="stem_conv1", **_WEIGHTS)(x), "stem_bn1")
    before = None
    for number in (1, 2):
        x, before = _Cell("reduction", f"stem_{number}", filters * number // 4)(x, before), x
    for stage in range(3):
        if stage:
            reduced = _Cell("reduction", f"reduce_{stage * depth}", filters << stage)(x, before)
            # In the large model, the next cell reaches back past this one's input.
            x, before = reduced, before if name == "large" else x
        for number in range(depth):
            x, before = (
                _Cell("normal", stage * depth + bool(stage) + number, filters << stage)(x, before),
                x,
            )
    return request.finish(request.top(_relu(x), None, "predictions"), "NASNet", f"nasnet_{name}")


def NASNetLarge(
    input_shape: Any = None,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
) -> Any:
    """NASNet-A for images of 331 by 331."""
    request = Request(include_top, weights, input_tensor, input_shape, pooling, classes)
    return _nasnet(request, "large", size=331, stem=96, filters=168, depth=6)


def NASNetMobile(
    input_shape: Any = None,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
) -> Any:
    """NASNet-A for images of 224 by 224."""
    request = Request(include_top, weights, input_tensor, input_shape, pooling, classes)
    return _nasnet(request, "mobile", size=224, stem=32, filters=44, depth=4)
