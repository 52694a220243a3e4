"""Python values as tensors. The engine converts the common ones, and asks here about the rest."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterator, ValuesView
from typing import Any

import numpy as np

from suiro import _engine
from suiro._src.framework.dtypes import as_dtype
from suiro._src.framework.shapes import Dimension, TensorShape
from suiro._src.framework.tensor import IndexedSlices, Tensor

# (priority, types, function), in the order in which they are tried.
_conversions: list[tuple[int, Any, Callable[..., Any]]] = []

# What Python's own numbers become in NumPy. In a list, these say nothing of the type intended.
_UNTYPED = (np.float64, np.int64, np.uint64, np.complex128)


def describe(value: Any) -> str:
    """`value` and its type, briefly, for a message."""
    if value is None:
        return "None"
    text = " ".join(repr(value).split())
    return f"{text if len(text) <= 100 else text[:97] + '...'} ({type(value).__name__})"


def register_tensor_conversion_function(
    base_type: Any, conversion_func: Callable[..., Any], priority: int = 100
) -> None:
    """Lets ops take a type, through `conversion_func(value, dtype, name, as_ref)`."""
    types = base_type if isinstance(base_type, tuple) else (base_type,)
    if not all(isinstance(each, type) for each in types):
        raise TypeError(f"base_type must be a type or a tuple of types, not {base_type!r}")
    if not callable(conversion_func):
        raise TypeError(f"conversion_func must be callable, not {conversion_func!r}")
    _conversions.append((priority, types, conversion_func))
    _conversions.sort(key=lambda entry: entry[0])


def _registered(value: Any, dtype: Any = None, name: str | None = None) -> Tensor | None:
    for _, types, function in _conversions:
        if isinstance(value, types):
            result = function(value, dtype=dtype, name=name, as_ref=False)
            if result is NotImplemented:
                continue
            if not isinstance(result, Tensor):
                raise RuntimeError(f"{function!r} must return a Tensor, not {describe(result)}")
            return result
    return None


def convert_to_tensor(
    value: Any,
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    dtype_hint: Any = None,
) -> Tensor:
    """`value` as a Tensor: of `dtype`, or else of `preferred_dtype` where it can be."""
    if dtype is None and type(value) is Tensor:
        return value
    if _conversions:
        converted = _registered(value, None if dtype is None else as_dtype(dtype), name)
        value = value if converted is None else converted
    if name is None and isinstance(value, (TensorShape, Dimension)):
        name = "shape_as_tensor"
    preferred_dtype = dtype_hint if preferred_dtype is None else preferred_dtype
    if dtype is None and preferred_dtype is not None:
        return _engine.convert_preferring(value, preferred_dtype, name)
    return _engine.convert(value, dtype, name)


def convert_to_tensor_or_indexed_slices(
    value: Any, dtype: Any = None, name: str | None = None
) -> Tensor | IndexedSlices:
    """As convert_to_tensor, but IndexedSlices stay sparse."""
    if not isinstance(value, IndexedSlices):
        return convert_to_tensor(value, dtype, name)
    if dtype is not None and not as_dtype(dtype).is_compatible_with(value.dtype):
        raise ValueError(f"'{value.name}' is {value.dtype.name}, not {as_dtype(dtype).name}")
    return value


def is_tensor(x: Any) -> bool:
    """Whether `x` is a Tensor, a Variable or IndexedSlices."""
    return isinstance(x, (Tensor, IndexedSlices)) or hasattr(x, "_tensor_source")


def get_static_value(tensor: Any, partial: bool = False) -> Any:
    """A Tensor's value if it is known without running, or None; anything else as it is."""
    if not is_tensor(tensor):
        return tensor
    if not isinstance(tensor, Tensor):
        return None
    value = tensor._static_value()
    if value is None and partial and tensor.op.type == "Pack" and tensor.op.get_attr("axis") == 0:
        return np.array([get_static_value(item, partial) for item in tensor.op.inputs])
    return value


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _is_in_a_graph(value: Any) -> bool:
    return is_tensor(value) or any(isinstance(value, types) for _, types, _ in _conversions)


def _plain(value: Any) -> Any:
    """`value` in terms that NumPy reads as they are meant."""
    if isinstance(value, (numbers.Number, str, bytes, np.ndarray, np.generic)):
        return value
    if isinstance(value, (list, tuple, range)):
        return [_plain(item) for item in value]
    if isinstance(value, (TensorShape, Dimension)):
        if not TensorShape(value).is_fully_defined():
            raise ValueError(
                f"cannot make a tensor of {value!r}, which is not fully known until the graph "
                "runs; use tf.shape(x)"
            )
        return np.array(
            value.as_list() if isinstance(value, TensorShape) else value.value, np.int64
        )
    if hasattr(value, "__array__"):
        return np.asarray(value)
    if value is None:
        raise TypeError("cannot make a tensor of a list that holds None; in a shape, use -1")
    raise TypeError(f"cannot make a tensor of {describe(value)}")


def _is_text(leaf: Any) -> bool:
    return isinstance(leaf, (str, bytes)) or (
        isinstance(leaf, np.ndarray) and leaf.dtype.kind in "OSU"
    )


def simplify(value: Any) -> tuple[Any, bool]:
    """`value` as a Tensor, a list to stack or an array; and whether the array's type is open."""
    if (tensor := _registered(value)) is not None:
        return tensor, False
    if isinstance(value, ValuesView):
        value = list(value)
    if isinstance(value, (list, tuple)) and any(map(_is_in_a_graph, _leaves(value))):
        return list(value), False
    if hasattr(value, "__array__"):
        return np.asarray(value), False

    plain = _plain(value)
    texts = set(map(_is_text, _leaves(plain)))
    if len(texts) > 1:
        raise TypeError(f"cannot make a tensor of {describe(value)}: it mixes strings and numbers")
    try:
        array = np.array(plain, object if True in texts else None)
    except ValueError:
        message = f"cannot make a tensor of {describe(value)}: its items differ in shape"
        raise ValueError(message) from None
    if array.dtype == object and True not in texts:  # Integers of more than 64 bits, or fractions.
        array = array.astype(np.float64)
    holds_array = any(isinstance(leaf, np.ndarray) for leaf in _leaves(value))
    return array, array.dtype in _UNTYPED and not holds_array
