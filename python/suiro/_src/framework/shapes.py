"""What is known of a tensor's shape while the graph is built."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any


def _size(value: Any) -> int | None:
    """`value` as the size of a dimension."""
    if value is None or (type(value) is int and value >= 0):
        return value
    if isinstance(value, Dimension):
        return value.value
    if hasattr(value, "as_datatype_enum"):
        raise TypeError(f"a dtype, {value!r}, was given as a size; are two arguments swapped?")
    if hasattr(value, "graph"):
        raise TypeError(f"a static shape cannot hold {value!r}; None means any size")
    size = int(value)
    if size != value and not isinstance(value, (str, bytes)):
        raise ValueError(f"a size must be a whole number, not {value!r}")
    if size < 0:
        raise ValueError(f"a size cannot be negative, but got {size}; None means unknown")
    return size


def _arithmetic(function: Callable[[int, int], int], reflected: bool = False) -> Any:
    def method(self: Dimension, other: Any) -> Any:
        try:
            a, b = self.value, _size(other)
        except (TypeError, ValueError):
            return NotImplemented
        if a is None or b is None:
            return Dimension(None)
        return Dimension(function(b, a) if reflected else function(a, b))

    return method


def _comparison(function: Callable[[int, int], bool]) -> Any:
    def method(self: Dimension, other: Any) -> Any:
        try:
            a, b = self.value, _size(other)
        except (TypeError, ValueError):
            return NotImplemented
        return None if a is None or b is None else function(a, b)

    return method


class Dimension:
    """The size of one dimension, or None. Comparing with an unknown size gives None."""

    __slots__ = ("_value",)

    def __init__(self, value: Any) -> None:
        self._value = _size(value)

    @property
    def value(self) -> int | None:
        return self._value

    def is_compatible_with(self, other: Any) -> bool:
        """Whether the two are equal, or either is unknown."""
        size = _size(other)
        return self._value is None or size is None or self._value == size

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raises ValueError unless the two could be equal."""
        if not self.is_compatible_with(other):
            raise ValueError(f"the sizes {self} and {other} are not compatible")

    def merge_with(self, other: Any) -> Dimension:
        """Whichever of two compatible sizes is known."""
        self.assert_is_compatible_with(other)
        return Dimension(other if self._value is None else self._value)

    def __index__(self) -> int:
        if self._value is None:
            raise TypeError("this size is not known until the graph runs; use tf.shape(x)[axis]")
        return self._value

    __int__ = __index__
    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__ = _arithmetic(operator.sub)
    __rsub__ = _arithmetic(operator.sub, reflected=True)
    __floordiv__ = _arithmetic(operator.floordiv)
    __rfloordiv__ = _arithmetic(operator.floordiv, reflected=True)
    __mod__ = _arithmetic(operator.mod)
    __rmod__ = _arithmetic(operator.mod, reflected=True)
    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)

    def __reduce__(self) -> tuple[Any, ...]:
        return Dimension, (self._value,)

    def __str__(self) -> str:
        return "?" if self._value is None else str(self._value)

    def __repr__(self) -> str:
        return f"Dimension({self._value})"


class TensorShape:
    """A list of Dimensions, or None if not even their number is known."""

    __slots__ = ("_sizes",)
    _sizes: tuple[int | None, ...] | None

    def __init__(self, dims: Any) -> None:
        if dims is None:
            self._sizes = None
        elif isinstance(dims, TensorShape):
            self._sizes = dims._sizes
        elif hasattr(dims, "unknown_rank"):
            sizes: Any = (None if dim.size == -1 else dim.size for dim in dims.dim)
            self._sizes = None if dims.unknown_rank else tuple(map(_size, sizes))
        elif isinstance(dims, (str, bytes)):
            raise TypeError(f"a shape must be a list of sizes, not {dims!r}")
        else:
            try:
                sizes = iter(dims)
            except TypeError:
                sizes = iter([dims])
            self._sizes = tuple(map(_size, sizes))

    def _known_sizes(self) -> tuple[int | None, ...]:
        if self._sizes is None:
            raise ValueError("the rank of this shape is unknown; give it with set_shape")
        return self._sizes

    @property
    def rank(self) -> int | None:
        return None if self._sizes is None else len(self._sizes)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        return None if self._sizes is None else list(self)

    _dims = dims  # Keras reads it.

    def as_proto(self) -> Any:
        """The shape as a TensorShapeProto."""
        from suiro._src.proto import TensorShapeProto

        if self._sizes is None:
            return TensorShapeProto(unknown_rank=True)
        return TensorShapeProto(dim=[{"size": -1 if n is None else n} for n in self._sizes])

    def as_list(self) -> list[Any]:
        """The sizes, as integers and None."""
        return list(self._known_sizes())

    def is_fully_defined(self) -> bool:
        """Whether the rank and every size are known."""
        return self._sizes is not None and None not in self._sizes

    def assert_is_fully_defined(self) -> None:
        """Raises ValueError unless the rank and every size are known."""
        if not self.is_fully_defined():
            raise ValueError(f"the shape {self} is not fully known")

    def num_elements(self) -> int | None:
        """The product of the sizes, if all are known."""
        return math.prod(self.as_list()) if self.is_fully_defined() else None

    def is_compatible_with(self, other: Any) -> bool:
        """Whether one tensor could have both shapes."""
        ours, theirs = self._sizes, TensorShape(other)._sizes
        if ours is None or theirs is None:
            return True
        return len(ours) == len(theirs) and all(
            a is None or b is None or a == b for a, b in zip(ours, theirs)
        )

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raises ValueError unless one tensor could have both shapes."""
        if not self.is_compatible_with(other):
            raise ValueError(f"the shapes {self} and {TensorShape(other)} are not compatible")

    def merge_with(self, other: Any) -> TensorShape:
        """All that two compatible shapes say."""
        other = TensorShape(other)
        self.assert_is_compatible_with(other)
        if self._sizes is None or other._sizes is None:
            return other if self._sizes is None else self
        return TensorShape([b if a is None else a for a, b in zip(self._sizes, other._sizes)])

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        """What two shapes agree on."""
        ours, theirs = self._sizes, TensorShape(other)._sizes
        if ours is None or theirs is None or len(ours) != len(theirs):
            return TensorShape(None)
        return TensorShape([a if a == b else None for a, b in zip(ours, theirs)])

    def concatenate(self, other: Any) -> TensorShape:
        """These dimensions, then `other`'s."""
        ours, theirs = self._sizes, TensorShape(other)._sizes
        return TensorShape(None if ours is None or theirs is None else ours + theirs)

    __add__ = concatenate

    def __radd__(self, other: Any) -> TensorShape:
        return TensorShape(other).concatenate(self)

    def assert_has_rank(self, rank: int) -> None:
        """Raises ValueError if the rank is known to be another."""
        if self.rank not in (None, rank):
            raise ValueError(f"the shape {self} must have rank {rank}")

    def assert_same_rank(self, other: Any) -> None:
        """Raises ValueError if the ranks are known to differ."""
        rank = TensorShape(other).rank
        if rank is not None:
            self.assert_has_rank(rank)

    def with_rank(self, rank: int | None) -> TensorShape:
        """This shape, which is known from now on to have `rank`."""
        if rank is None:
            return self
        self.assert_has_rank(rank)
        return self.merge_with([None] * rank)

    def with_rank_at_least(self, rank: int) -> TensorShape:
        """This shape; ValueError if its rank is known to be lower."""
        if self._sizes is not None and len(self._sizes) < rank:
            raise ValueError(f"the shape {self} must have rank at least {rank}")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        """This shape; ValueError if its rank is known to be higher."""
        if self._sizes is not None and len(self._sizes) > rank:
            raise ValueError(f"the shape {self} must have rank at most {rank}")
        return self

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return Dimension(None if self._sizes is None else self._sizes[key])
        if self._sizes is not None:
            return TensorShape(self._sizes[key])
        if key.step is not None:
            raise ValueError("a shape of unknown rank cannot be sliced with a step")
        start = key.start or 0
        if key.stop is None or start < 0 or key.stop < 0:
            return TensorShape(None)
        return TensorShape([None] * (key.stop - start))

    def __iter__(self) -> Iterator[Dimension]:
        return map(Dimension, self._known_sizes())

    def __len__(self) -> int:
        return len(self._known_sizes())

    def __bool__(self) -> bool:
        return self._sizes is not None

    def __eq__(self, other: object) -> Any:
        try:
            theirs = TensorShape(other)
        except TypeError:
            return NotImplemented
        # An unknown size equals no other, but a shape equals itself.
        if self._sizes is None or self is other:
            return self._sizes == theirs._sizes
        return self._sizes == theirs._sizes and None not in self._sizes

    def __ne__(self, other: object) -> Any:
        try:
            theirs = TensorShape(other)
        except TypeError:
            return NotImplemented
        if self._sizes is None or theirs._sizes is None:
            raise ValueError("whether shapes of unknown rank differ is not known")
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorShape, (self._sizes,)

    def __str__(self) -> str:
        if self._sizes is None:
            return "<unknown>"
        return f"({', '.join(map(str, self))}{',' if len(self) == 1 else ''})"

    def __repr__(self) -> str:
        return f"TensorShape({self.dims})"


def dimension_value(dimension: Any) -> Any:
    """A Dimension's size; anything else as it is."""
    return dimension.value if isinstance(dimension, Dimension) else dimension


def dimension_at_index(shape: TensorShape, index: int) -> Dimension:
    """One Dimension of `shape`."""
    return shape[index]
