"""Sums and weighted means."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import control_dependencies, init_scope
from suiro._src.keras import backend
from suiro._src.keras.losses.weighting import squeeze_or_expand_dimensions
from suiro._src.keras.metrics.base import Metric
from suiro._src.ops import array_ops, cast_ops, math_ops, reduction_ops, unary_ops
from suiro._src.ops.weights_broadcast_ops import broadcast_weights, remove_squeezable_dimensions


def _weighted(values: Any, weights: Any, reduce: Callable[..., Any]) -> tuple[Any, Any]:
    """The values times their weights, and those. `reduce` removes axes that the weights lack."""
    weights = squeeze_or_expand_dimensions(values, None, cast_ops.cast(weights, values.dtype))[2]
    try:
        weights = broadcast_weights(weights, values)
    except ValueError:
        values = reduce(values, list(range(weights.shape.ndims, values.shape.ndims)))
    return values * weights, weights


def _aligned(y_true: Any, y_pred: Any, dtype: Any) -> tuple[Any, Any]:
    return squeeze_or_expand_dimensions(cast_ops.cast(y_pred, dtype), cast_ops.cast(y_true, dtype))[
        ::-1
    ]


class Sum(Metric):
    """The weighted sum of all values."""

    def __init__(self, name: str | None = "sum", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        with init_scope():
            self.total = self.add_weight("total", initializer="zeros")

    def update_state(self, values: Any, sample_weight: Any = None) -> Any:
        values = cast_ops.cast(values, self.dtype)
        if sample_weight is not None:
            values = _weighted(values, sample_weight, reduction_ops.reduce_sum)[0]
        return self.total.assign_add(reduction_ops.reduce_sum(values))

    def result(self) -> Any:
        return self.total


class Mean(Metric):
    """The weighted mean of all values."""

    _counts_weights = True

    def __init__(self, name: str | None = "mean", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        with init_scope():
            self.total = self.add_weight("total", initializer="zeros")
            self.count = self.add_weight("count", initializer="zeros")

    def update_state(self, values: Any, sample_weight: Any = None) -> Any:
        values = cast_ops.cast(values, self.dtype)
        if sample_weight is not None:
            values, sample_weight = _weighted(values, sample_weight, reduction_ops.reduce_mean)
        if sample_weight is not None and self._counts_weights:
            count = reduction_ops.reduce_sum(sample_weight)
        else:
            count = cast_ops.cast(array_ops.size(values), self.dtype)
        with control_dependencies([self.total.assign_add(reduction_ops.reduce_sum(values))]):
            return self.count.assign_add(count)

    def result(self) -> Any:
        return math_ops.div_no_nan(self.total, self.count)


class SumOverBatchSize(Mean):
    """The weighted sum of all values, over their number."""

    _counts_weights = False

    def __init__(self, name: str | None = "sum_over_batch_size", dtype: Any = None) -> None:
        super().__init__(name, dtype)


class MeanMetricWrapper(Mean):
    """The weighted mean of `fn(y_true, y_pred, **kwargs)`."""

    def __init__(
        self, fn: Callable[..., Any], name: str | None = None, dtype: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(name, dtype)
        self._fn = fn
        self._fn_kwargs = kwargs

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        values = self._fn(*_aligned(y_true, y_pred, self.dtype), **self._fn_kwargs)
        return super().update_state(values, sample_weight)

    def get_config(self) -> dict[str, Any]:
        options = {name: backend.get_value(value) for name, value in self._fn_kwargs.items()}
        return {**super().get_config(), **options}


class SumOverBatchSizeMetricWrapper(MeanMetricWrapper):
    """The weighted sum of `fn(y_true, y_pred, **kwargs)`, over the number of values."""

    _counts_weights = False


class RootMeanSquaredError(Mean):
    """The square root of the mean squared error."""

    def __init__(self, name: str | None = "root_mean_squared_error", dtype: Any = None) -> None:
        super().__init__(name, dtype)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        squares = math_ops.squared_difference(*_aligned(y_true, y_pred, self.dtype))
        return super().update_state(squares, sample_weight)

    def result(self) -> Any:
        return unary_ops.sqrt(super().result())


class MeanRelativeError(Mean):
    """The mean of the absolute errors over `normalizer`, counting 0 where that is 0."""

    def __init__(self, normalizer: Any, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.normalizer = cast_ops.cast(normalizer, self.dtype)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        y_true, y_pred = _aligned(y_true, y_pred, self.dtype)
        y_pred.shape.assert_is_compatible_with(y_true.shape)
        errors, normalizer = remove_squeezable_dimensions(
            unary_ops.abs(y_true - y_pred), self.normalizer
        )
        return super().update_state(math_ops.div_no_nan(errors, normalizer), sample_weight)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "normalizer": backend.get_value(self.normalizer)}


class MeanTensor(Metric):
    """The weighted mean of each element. The first update fixes the shape."""

    def __init__(self, name: str | None = "mean_tensor", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.total: Any = None
        self.count: Any = None

    def update_state(self, values: Any, sample_weight: Any = None) -> Any:
        values = cast_ops.cast(values, self.dtype)
        if self.total is None:
            self.total = self.add_weight("total", values.shape, initializer="zeros")
            self.count = self.add_weight("count", values.shape, initializer="zeros")
            backend.get_session([values])
        elif values.shape != self.total.shape:
            raise ValueError(
                f"MeanTensor input values must always have the same shape: it was "
                f"{self.total.shape}, and is now {values.shape}"
            )
        counts = array_ops.ones_like(values)
        if sample_weight is not None:
            values, weights = _weighted(values, sample_weight, reduction_ops.reduce_mean)
            counts *= weights
        with control_dependencies([self.total.assign_add(values)]):
            return self.count.assign_add(counts)

    def result(self) -> Any:
        if self.total is None:
            raise ValueError("MeanTensor does not have any result yet; call update_state first")
        return math_ops.div_no_nan(self.total, self.count)
