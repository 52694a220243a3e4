"""TF-Slim's way from a serialized Example to named items."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import dtypes
from suiro._src.image.files import decode_image
from suiro._src.io import parsing_ops
from suiro._src.ops import array_ops, cast_ops, cond_ops, loop_ops, math_ops, sparse_ops
from suiro._src.ops.sparse_tensor import SparseTensor


class ItemHandler:
    """Makes one item of the parsed features called `keys`."""

    def __init__(self, keys: Any) -> None:
        self.keys = list(keys) if isinstance(keys, (list, tuple)) else [keys]

    def tensors_to_item(self, keys_to_tensors: dict[str, Any]) -> Any:
        """The item."""
        raise NotImplementedError(f"{type(self).__name__} must define tensors_to_item")


class ItemHandlerCallback(ItemHandler):
    """The item that a function makes of a dict of the features."""

    def __init__(self, keys: Any, func: Callable[[dict[str, Any]], Any]) -> None:
        super().__init__(keys)
        self._func = func

    def tensors_to_item(self, keys_to_tensors: dict[str, Any]) -> Any:
        return self._func(keys_to_tensors)


def _dense(feature: Any, default: Any = 0) -> Any:
    return (
        sparse_ops.sparse_tensor_to_dense(feature, default)
        if isinstance(feature, SparseTensor)
        else feature
    )


class Tensor(ItemHandler):
    """One feature, made dense, and reshaped to `shape` or to the sizes that others hold."""

    def __init__(
        self, tensor_key: str, shape_keys: Any = None, shape: Any = None, default_value: Any = 0
    ) -> None:
        if shape_keys and shape is not None:
            raise ValueError("give shape_keys or shape, but not both")
        sizes = [shape_keys] if isinstance(shape_keys, str) else shape_keys or []
        super().__init__([tensor_key, *sizes])
        self._shape, self._default = shape, default_value

    def tensors_to_item(self, keys_to_tensors: dict[str, Any]) -> Any:
        values, *sizes = (keys_to_tensors[key] for key in self.keys)
        shape = (
            array_ops.reshape(array_ops.stack(list(map(_dense, sizes))), [-1])
            if sizes
            else self._shape
        )
        if shape is not None and isinstance(values, SparseTensor):
            values = sparse_ops.sparse_reshape(values, shape)
        values = _dense(values, self._default)
        return values if shape is None else array_ops.reshape(values, shape)


class BoundingBox(ItemHandler):
    """A matrix with a row of four edges for each box."""

    def __init__(self, keys: Any = None, prefix: str = "") -> None:
        if keys is not None and len(keys) != 4:
            raise ValueError(f"a box has four keys, not {keys}")
        super().__init__([prefix + key for key in keys or ("ymin", "xmin", "ymax", "xmax")])

    def tensors_to_item(self, keys_to_tensors: dict[str, Any]) -> Any:
        edges = [keys_to_tensors[key] for key in self.keys]
        return array_ops.stack([getattr(edge, "values", edge) for edge in edges], 1)


class Image(ItemHandler):
    """An image file's pixels, or raw pixels where the format is "raw"."""

    def __init__(
        self,
        image_key: str | None = None,
        format_key: str | None = None,
        shape: Any = None,
        channels: int = 3,
        dtype: Any = dtypes.uint8,
        repeated: bool = False,
    ) -> None:
        super().__init__([image_key or "image/encoded", format_key or "image/format"])
        self._shape, self._channels, self._dtype, self._repeated = shape, channels, dtype, repeated

    def tensors_to_item(self, keys_to_tensors: dict[str, Any]) -> Any:
        contents, kind = (keys_to_tensors[key] for key in self.keys)

        def decode(data: Any) -> Any:
            image = cond_ops.cond(
                math_ops.equal(kind, "raw") | math_ops.equal(kind, "RAW"),
                lambda: parsing_ops.decode_raw(data, self._dtype),
                lambda: cast_ops.cast(
                    decode_image(data, self._channels, expand_animations=False),
                    self._dtype,
                ),
            )
            if self._shape is not None:
                return array_ops.reshape(image, self._shape)
            image.set_shape([None, None, self._channels])
            return image

        return (
            loop_ops.map_fn(decode, contents, self._dtype) if self._repeated else decode(contents)
        )


class TFExampleDecoder:
    """Parses an Example's features, and hands them to a handler for each item."""

    def __init__(self, keys_to_features: Any, items_to_handlers: dict[str, ItemHandler]) -> None:
        self._features, self._handlers = keys_to_features, items_to_handlers

    def list_items(self) -> list[str]:
        """The names of the items."""
        return list(self._handlers)

    def decode(self, serialized_example: Any, items: Any = None) -> list[Any]:
        """The named items, or all of them."""
        parsed = parsing_ops.parse_single_example(serialized_example, self._features)
        handlers = [self._handlers[item] for item in items or self._handlers]
        return [each.tensors_to_item({key: parsed[key] for key in each.keys}) for each in handlers]
