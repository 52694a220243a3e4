"""What a layer requires of its inputs."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import TensorShape, as_dtype
from suiro._src.util import nest

_FIELDS = ("dtype", "shape", "ndim", "max_ndim", "min_ndim", "axes")


class InputSpec:
    """The dtype, rank and sizes of an input. `axes` maps an axis to its size."""

    def __init__(
        self,
        dtype: Any = None,
        shape: Any = None,
        ndim: int | None = None,
        max_ndim: int | None = None,
        min_ndim: int | None = None,
        axes: dict[Any, Any] | None = None,
    ) -> None:
        self.dtype = None if dtype is None else as_dtype(dtype).name
        self.shape, self.ndim = shape, ndim if shape is None else len(shape)
        self.max_ndim, self.min_ndim = max_ndim, min_ndim
        try:
            self.axes = {int(axis): size for axis, size in (axes or {}).items()}
        except (TypeError, ValueError):
            raise TypeError(f"The keys in axes must be integers, but axes is {axes}") from None
        rank = self.ndim or self.max_ndim
        if self.axes and rank and max(self.axes) >= rank:
            raise ValueError(f"Axis {max(self.axes)} is greater than the last of rank {rank}")

    def __repr__(self) -> str:
        given = (f"{name}={value}" for name, value in self.get_config().items() if value)
        return f"InputSpec({', '.join(given)})"

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in _FIELDS}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> InputSpec:
        """The inverse of `get_config`."""
        return cls(**config)

    def _unmet_by(self, x: Any) -> str | None:
        shape = TensorShape(x.shape)
        rank = shape.ndims
        if self.ndim is not None and rank != self.ndim:
            return f"rank {self.ndim}"
        if self.max_ndim is not None and (rank is None or rank > self.max_ndim):
            return f"a rank of at most {self.max_ndim}"
        if self.min_ndim is not None and (rank is None or rank < self.min_ndim):
            return f"a rank of at least {self.min_ndim}"
        if self.dtype is not None and x.dtype.base_dtype != as_dtype(self.dtype):
            return f"dtype {self.dtype}"
        for axis, size in self.axes.items():
            if not shape[axis].is_compatible_with(size):
                return f"size {size} on axis {axis}"
        if self.shape is not None and not shape.is_compatible_with(self.shape):
            return f"shape {self.shape}"
        return None


def assert_input_compatibility(input_spec: Any, inputs: Any, layer_name: str) -> None:
    """Raises ValueError unless each input meets its spec."""
    if not input_spec:
        return
    specs, tensors = nest.flatten(input_spec), nest.flatten(inputs)
    if len(specs) != len(tensors):
        raise ValueError(f"layer '{layer_name}' expects {len(specs)} inputs, not {len(tensors)}")
    for spec, x in zip(specs, tensors):
        if spec is None:
            continue
        if not hasattr(x, "shape"):
            raise TypeError(f"layer '{layer_name}' takes a tensor, not {x!r}")
        if need := spec._unmet_by(x):
            raise ValueError(
                f"layer '{layer_name}' needs an input with {need}, "
                f"but '{getattr(x, 'name', x)}' is {x.dtype.base_dtype.name} of shape {x.shape}"
            )
