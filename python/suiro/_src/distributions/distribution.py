"""The base of probability distributions, and divergences between them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import (
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    errors,
    get_static_value,
    name_scope,
)
from suiro._src.ops import array_ops, basic_ops, cast_ops, math_ops, reduction_ops, unary_ops
from suiro._src.ops.debug_ops import Assert


class ReparameterizationType(str):
    """Whether gradients flow from a distribution's samples to its parameters."""

    __slots__ = ()


FULLY_REPARAMETERIZED = ReparameterizationType("FULLY_REPARAMETERIZED")
NOT_REPARAMETERIZED = ReparameterizationType("NOT_REPARAMETERIZED")

_divergences: dict[tuple[type, type], Callable[..., Any]] = {}


class RegisterKL:
    """Decorates `function(a, b, name)` as the divergence between two classes."""

    def __init__(self, dist_cls_a: type, dist_cls_b: type) -> None:
        self._classes = dist_cls_a, dist_cls_b

    def __call__(self, kl_fn: Callable[..., Any]) -> Callable[..., Any]:
        if not callable(kl_fn):
            raise TypeError(f"a divergence must be a function, not {kl_fn!r}")
        if self._classes in _divergences:
            names = " and ".join(each.__name__ for each in self._classes)
            raise ValueError(f"a divergence is already registered for {names}")
        _divergences[self._classes] = kl_fn
        return kl_fn


def kl_divergence(
    distribution_a: Any, distribution_b: Any, allow_nan_stats: bool = True, name: str | None = None
) -> Any:
    """The Kullback-Leibler divergence KL(a || b)."""
    a, b = type(distribution_a), type(distribution_b)
    for classes in ((x, y) for x in a.__mro__ for y in b.__mro__):
        if classes in _divergences:
            with name_scope("KullbackLeibler"):
                result = _divergences[classes](distribution_a, distribution_b, name=name)
                return (
                    result
                    if allow_nan_stats
                    else _checked(result, [~unary_ops.is_nan(result)], "the divergence is NaN")
                )
    raise NotImplementedError(f"no divergence is registered for {a.__name__} and {b.__name__}")


def _checked(value: Any, conditions: list[Any], message: str) -> Any:
    checks = [Assert(reduction_ops.reduce_all(each), [message]) for each in conditions]
    with control_dependencies(checks):
        return basic_ops.identity(value)


def _log_share(share: Any, rest: Any) -> Any:
    """log(share), from whichever of two parts of one is the smaller, and so has all its digits."""
    is_small = cast_ops.cast(share < rest, share.dtype)
    return unary_ops.log(is_small * share + (1 - is_small)) + unary_ops.log1p((is_small - 1) * rest)


def _offered(what: str, otherwise: Any = None) -> Any:
    """The public method for a subclass's `_what`, which `otherwise` may derive from others."""

    def method(self: Any, value: Any = None, name: str = what) -> Any:
        own = getattr(self, f"_{what}", None)
        if own is None and otherwise is None:
            raise NotImplementedError(f"{type(self).__name__} has no {what}")
        with name_scope(self.name), name_scope(name):
            values = [] if value is None else [convert_to_tensor(value, preferred_dtype=self.dtype)]
            return own(*values) if own else otherwise(self, *values)

    method.__name__, method.__doc__ = what, f"The distribution's {what.replace('_', ' ')}."
    return method


class Distribution:
    """A batch of distributions. A subclass defines `_sample_n`, `_log_prob`, `_mean` and so on."""

    _elementwise_parameters: tuple[str, ...] = ()

    def __init__(
        self,
        dtype: Any,
        reparameterization_type: Any,
        validate_args: bool,
        allow_nan_stats: bool,
        parameters: Any = None,
        graph_parents: Any = None,
        name: str | None = None,
    ) -> None:
        self.dtype = dtype
        self.reparameterization_type = reparameterization_type
        self.validate_args = validate_args
        self.allow_nan_stats = allow_nan_stats
        self.parameters = parameters or {}
        self.name = name or type(self).__name__
        self._parents = graph_parents or []

    def _valid(self, value: Any, condition: Callable[[Any], Any], message: str) -> Any:
        if not self.validate_args:
            return value
        holds = condition(value)
        if (known := get_static_value(holds)) is not None and not known.all():
            raise errors.InvalidArgumentError(None, None, f"{type(self).__name__}: {message}")
        return _checked(value, [holds], message)

    @classmethod
    def param_shapes(cls, sample_shape: Any, name: str = "DistributionParamShapes") -> Any:
        """The shape, as a tensor, that each parameter needs for one draw to have this shape."""
        with name_scope(name, values=[sample_shape]):
            return cls._param_shapes(convert_to_tensor(sample_shape, dtypes.int32))

    @classmethod
    def param_static_shapes(cls, sample_shape: Any) -> dict[str, TensorShape]:
        """`param_shapes`, for a shape that is known."""
        sizes = TensorShape(sample_shape)
        sizes.assert_is_fully_defined()
        shapes = cls.param_shapes(sizes.as_list())
        return {key: TensorShape(get_static_value(shape)) for key, shape in shapes.items()}

    @classmethod
    def _param_shapes(cls, sample_shape: Any) -> dict[str, Any]:
        if not cls._elementwise_parameters:
            raise NotImplementedError(f"{cls.__name__} has no param_shapes")
        return dict.fromkeys(cls._elementwise_parameters, sample_shape)

    def copy(self, **override_parameters_kwargs: Any) -> Any:
        """A distribution of the same class, with some other arguments."""
        settings = {"validate_args": self.validate_args, "allow_nan_stats": self.allow_nan_stats}
        arguments: Any = {**settings, **self.parameters, **override_parameters_kwargs}
        return type(self)(**arguments)

    def is_scalar_batch(self, name: str = "is_scalar_batch") -> Any:
        """Whether `batch_shape` is []."""
        return math_ops.equal(array_ops.size(self.batch_shape_tensor()), 0, name)

    def is_scalar_event(self, name: str = "is_scalar_event") -> Any:
        """Whether `event_shape` is []."""
        return math_ops.equal(array_ops.size(self.event_shape_tensor()), 0, name)

    def _batch_shape(self) -> Any:
        shape = TensorShape([])
        for parent in self._parents:
            shape = array_ops.broadcast_static_shape(shape, parent.shape)
        return shape

    def _batch_shape_tensor(self) -> Any:
        return array_ops.shape(sum(self._parents))

    def _event_shape(self) -> Any:
        return TensorShape([])

    def _event_shape_tensor(self) -> Any:
        return basic_ops.constant([], dtypes.int32)

    @property
    def batch_shape(self) -> Any:
        return self._batch_shape()

    @property
    def event_shape(self) -> Any:
        return self._event_shape()

    def sample(self, sample_shape: Any = (), seed: int | None = None, name: str = "sample") -> Any:
        """Draws, of shape sample_shape + batch_shape + event_shape."""
        with name_scope(self.name), name_scope(name):
            sizes = array_ops.reshape(convert_to_tensor(sample_shape, dtypes.int32), [-1])
            draws = self._sample_n(reduction_ops.reduce_prod(sizes), seed)
            draws = array_ops.reshape(
                draws, array_ops.concat([sizes, array_ops.shape(draws)[1:]], 0)
            )
            known = array_ops.zeros(sizes).shape
            draws.set_shape(known.concatenate(self.batch_shape).concatenate(self.event_shape))
            return draws

    def _sample_n(self, n: Any, seed: int | None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} cannot be sampled")

    def kl_divergence(self, other: Any, name: str = "kl_divergence") -> Any:
        """KL(self || other)."""
        return kl_divergence(self, other, self.allow_nan_stats, name)

    def cross_entropy(self, other: Any, name: str = "cross_entropy") -> Any:
        """The expected negative log-probability under `other`."""
        return self.entropy() + self.kl_divergence(other, name)

    batch_shape_tensor = _offered("batch_shape_tensor")
    event_shape_tensor = _offered("event_shape_tensor")
    log_prob = _offered("log_prob", lambda self, x: unary_ops.log(self._prob(x)))
    prob = _offered("prob", lambda self, x: unary_ops.exp(self.log_prob(x)))
    cdf = _offered("cdf")
    log_cdf = _offered(
        "log_cdf", lambda self, x: _log_share(self.cdf(x), self.survival_function(x))
    )
    survival_function = _offered("survival_function", lambda self, x: 1 - self.cdf(x))
    log_survival_function = _offered(
        "log_survival_function", lambda self, x: _log_share(self.survival_function(x), self.cdf(x))
    )
    quantile = _offered("quantile")
    entropy = _offered("entropy")
    mean = _offered("mean")
    mode = _offered("mode")
    variance = _offered("variance")
    covariance = _offered("covariance")
    stddev = _offered("stddev", lambda self: unary_ops.sqrt(self.variance()))
