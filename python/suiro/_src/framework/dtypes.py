"""The types of a tensor's elements."""

from __future__ import annotations

import builtins
from typing import Any

import numpy as np

_REF_OFFSET = 100

# Keyed by everything that names a type: its number, its names and its NumPy type.
_known: dict[Any, DType] = {}


class DType:
    """The type of a tensor's elements. There is one object for each type."""

    __slots__ = ("_name", "_number", "_numpy")
    _name: str
    _number: int
    _numpy: Any

    def __new__(cls, type_enum: int) -> DType:
        return as_dtype(int(type_enum))

    @property
    def name(self) -> str:
        return self._name

    @property
    def as_datatype_enum(self) -> int:
        return self._number

    @property
    def as_numpy_dtype(self) -> Any:
        if self._numpy is None:
            raise TypeError(f"{self._name} has no NumPy type")
        return self._numpy

    @property
    def base_dtype(self) -> DType:
        """This type, or for a `_ref` type the one that it refers to."""
        return _known[self._number % _REF_OFFSET]

    @property
    def _as_ref(self) -> DType:
        return _known[self._number % _REF_OFFSET + _REF_OFFSET]

    @property
    def _is_ref_dtype(self) -> builtins.bool:
        return self._number > _REF_OFFSET

    @property
    def real_dtype(self) -> DType:
        """The type of a complex number's parts; otherwise this type."""
        return {complex64: float32, complex128: float64}.get(self.base_dtype, self)

    @property
    def is_numpy_compatible(self) -> builtins.bool:
        return self._numpy is not None

    @property
    def is_bool(self) -> builtins.bool:
        return self._name.startswith("bool")

    @property
    def is_integer(self) -> builtins.bool:
        return self._name.startswith(("int", "uint"))

    @property
    def is_unsigned(self) -> builtins.bool:
        return self._name.startswith("uint")

    @property
    def is_floating(self) -> builtins.bool:
        return self._name.startswith(("float", "bfloat"))

    @property
    def is_complex(self) -> builtins.bool:
        return self._name.startswith("complex")

    @property
    def is_quantized(self) -> builtins.bool:
        return self._name.startswith("q")

    def _range(self) -> Any:
        if self.is_integer:
            return np.iinfo(self.as_numpy_dtype)
        if self.is_floating:
            return np.finfo(self.as_numpy_dtype)
        raise TypeError(f"{self._name} has no least or greatest value")

    @property
    def min(self) -> Any:
        return self._range().min

    @property
    def max(self) -> Any:
        return self._range().max

    @property
    def limits(self) -> tuple[Any, Any]:
        """The range of an image's intensities, without the negative ones."""
        if self.is_integer:
            return 0, self.max
        if self.is_floating or self.is_bool:
            return 0, 1
        raise TypeError(f"{self._name} has no range of intensities")

    @property
    def size(self) -> int:
        """The bytes in one element."""
        if self.base_dtype in (resource, variant):
            return 1
        return np.dtype(self.as_numpy_dtype).itemsize

    def is_compatible_with(self, other: Any) -> builtins.bool:
        """Whether a tensor of type `other` can be used where this type is needed."""
        other = as_dtype(other)
        return self is other or self is other.base_dtype

    def __eq__(self, other: object) -> builtins.bool:
        if type(other) is DType:
            return self is other
        try:
            return self is as_dtype(other)
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self._number

    def __int__(self) -> int:
        return self._number

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self._name,)

    def __str__(self) -> str:
        return f"<dtype: {self._name!r}>"

    def __repr__(self) -> str:
        return f"tf.{self._name}"


def _define(name: str, number: int, numpy_type: Any = None, *aliases: Any) -> DType:
    for suffix, offset in (("_ref", _REF_OFFSET), ("", 0)):
        dtype = object.__new__(DType)
        dtype._name, dtype._number, dtype._numpy = name + suffix, number + offset, numpy_type
        _known[dtype._name] = _known[dtype._number] = dtype
    _known.update(dict.fromkeys(aliases, dtype))
    if numpy_type is not None:
        _known[numpy_type] = dtype
    return dtype


float32 = _define("float32", 1, np.float32, "float", float)
float64 = double = _define("float64", 2, np.float64, "double")
int32 = _define("int32", 3, np.int32)
uint8 = _define("uint8", 4, np.uint8)
int16 = _define("int16", 5, np.int16)
int8 = _define("int8", 6, np.int8)
string = _define("string", 7, object, np.object_, np.bytes_, np.str_)
complex64 = _define("complex64", 8, np.complex64)
int64 = _define("int64", 9, np.int64, np.longlong, int)
bool = _define("bool", 10, np.bool_, builtins.bool)
uint16 = _define("uint16", 17, np.uint16)
complex128 = _define("complex128", 18, np.complex128)
float16 = half = _define("float16", 19, np.float16, "half")
resource = _define("resource", 20)
uint32 = _define("uint32", 22, np.uint32)
uint64 = _define("uint64", 23, np.uint64, np.ulonglong)

# By number, the types that tensors can have.
ENGINE_DTYPES = tuple(_known.get(number) for number in range(uint64.as_datatype_enum + 1))

# Programs compare with these, but no tensor can have them.
qint8 = _define("qint8", 11)
quint8 = _define("quint8", 12)
qint32 = _define("qint32", 13)
bfloat16 = _define("bfloat16", 14)
qint16 = _define("qint16", 15)
quint16 = _define("quint16", 16)
variant = _define("variant", 21)


def as_dtype(type_value: Any) -> DType:
    """The DType for a name, a number, or a NumPy or Python type."""
    if type(type_value) is DType:
        return type_value
    try:
        return _known[type_value.type if isinstance(type_value, np.dtype) else type_value]
    except (KeyError, TypeError):
        raise TypeError(f"{type_value!r} is not a dtype, such as tf.float32") from None


def engine_dtype(type_value: Any) -> int:
    """The engine's number for a type."""
    dtype = as_dtype(type_value).base_dtype
    if ENGINE_DTYPES[dtype._number] is not dtype:
        raise NotImplementedError(f"suiro does not support the dtype {dtype.name}")
    return dtype._number
