"""Each output of a compiled model, with its target, loss and metrics."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from suiro._src.framework import name_scope
from suiro._src.keras import backend, losses, metrics
from suiro._src.keras.engine.shapes import tuple_of
from suiro._src.losses import losses as tf_losses
from suiro._src.ops import basic_ops, cast_ops

_SHORT_NAMES = {"accuracy": "acc", "acc": "acc", "crossentropy": "ce", "ce": "ce"}


def per_output(given: Any, names: list[str], argument: str, missing: Any = None) -> list[Any]:
    """One item for each output, from a list or from a dict by the outputs' names."""
    if isinstance(given, Mapping):
        if unknown := set(given) - set(names):
            raise ValueError(
                f"Unknown entries in {argument} dictionary: {sorted(map(str, unknown))}; the "
                f"model's outputs are {names}"
            )
        return [given.get(name, missing) for name in names]
    if not isinstance(given, (list, tuple)):
        raise TypeError(f"{argument} must be a list or a dict for outputs {names}, not {given!r}")
    if len(given) != len(names):
        raise ValueError(
            f"a list as {argument} should have one entry per model output, but it has "
            f"{len(given)} for {names}"
        )
    return list(given)


def for_each_output(given: Any, names: list[str], argument: str) -> list[Any]:
    """As `per_output`, but one value serves them all."""
    is_several = isinstance(given, (Mapping, list, tuple))
    return per_output(given, names, argument) if is_several else [given] * len(names)


def loss_object(loss: Any) -> Any:
    """None, or what is called with targets, outputs and weights."""
    if loss is None:
        return None
    loss = losses.get(loss)
    if isinstance(loss, losses.Loss) or not hasattr(loss, "__name__"):
        return loss
    return losses.LossFunctionWrapper(
        loss, name=loss.__name__, reduction=losses.ReductionV2.SUM_OVER_BATCH_SIZE
    )


def is_loss(loss: Any, function: Any, kind: type) -> bool:
    """Whether the loss object is of this class, or wraps this function."""
    return isinstance(loss, kind) or getattr(loss, "fn", None) is function


def metrics_per_output(given: Any, names: list[str]) -> list[list[Any]]:
    """A flat list is for every output, each of which gets its own copies of Metric objects."""
    if not given:
        return [[] for _ in names]
    if isinstance(given, Mapping):
        lists = per_output(given, names, "metrics", [])
    elif not isinstance(given, list):
        raise TypeError(f"Type of `metrics` argument not understood: {given!r} is no list or dict")
    elif any(isinstance(each, list) for each in given):
        lists = per_output(given, names, "metrics")
    else:
        lists = [list(map(metrics.clone_metric, given)) if names[1:] else given for _ in names]
    return [each if isinstance(each, list) else [each] for each in lists]


@dataclass(eq=False)
class Endpoint:
    """An output with no `loss_fn` takes no part in training."""

    output: Any
    output_name: str
    loss_fn: Any
    loss_weight: Any = 1.0
    sample_weight_mode: str | None = None
    target: Any = None
    is_fed: bool = False
    output_loss_metric: Any = None
    metrics: list[Any] = field(default_factory=list)
    weighted_metrics: list[Any] = field(default_factory=list)

    def take_target(self, target: Any, rank: int | None = None) -> None:
        """Makes a placeholder, unless given a tensor."""
        self.is_fed = target is None or backend.is_placeholder(target)
        self.target = target
        if target is None:
            takes_integers = (
                getattr(self.loss_fn, "fn", None) is tf_losses.sparse_softmax_cross_entropy
            )
            self.target = backend.placeholder(
                ndim=rank or self.output.shape.ndims,
                name=f"{self.output_name}_target",
                sparse=backend.is_sparse(self.output),
                dtype="int32" if takes_integers else self.output.dtype.base_dtype.name,
            )

    def metric_objects(self, given: list[Any], prefix: str) -> dict[str, Any]:
        """By their names, before those are made unique."""
        named = {}
        for each in given:
            short = _SHORT_NAMES.get(each) if isinstance(each, str) else None
            metric = self._suited(short) if short else metrics.get(each)
            name = prefix + (short or getattr(metric, "name", None) or metric.__name__)
            is_object = isinstance(metric, metrics.Metric)
            named[name] = metric if is_object else metrics.MeanMetricWrapper(metric, name=name)
        return named

    def _suited(self, short: str) -> Any:
        """The accuracy or cross-entropy that suits the output and its loss."""
        sparse = losses.sparse_categorical_crossentropy, losses.SparseCategoricalCrossentropy
        is_binary = is_loss(self.loss_fn, losses.binary_crossentropy, losses.BinaryCrossentropy)
        if is_binary or (tuple_of(self.output) or (None,))[-1] == 1:
            kind = "binary"
        else:
            kind = "sparse_categorical" if is_loss(self.loss_fn, *sparse) else "categorical"
        return metrics.get(f"{kind}_{'accuracy' if short == 'acc' else 'crossentropy'}")

    def weight_placeholder(self) -> Any:
        """For the samples' weights, or the steps'. They are 1 unless fed."""
        rank = 2 if self.sample_weight_mode == "temporal" else 1
        ones = basic_ops.constant(1.0, backend.floatx(), [1] * rank)
        return basic_ops.placeholder_with_default(
            ones, [None] * rank, f"{self.output_name}_sample_weights"
        )

    def _masked(self, weights: Any) -> Any:
        mask = getattr(self.output, "_keras_mask", None)
        if mask is None:
            return weights
        mask = cast_ops.cast(mask, self.output.dtype)
        if weights is None:
            return mask
        mask, _, weights = losses.squeeze_or_expand_dimensions(mask, sample_weight=weights)
        return weights * mask

    def measure(self, chosen: list[Any], weights: Any = None) -> dict[Any, Any]:
        """Each metric's result after it has taken in the batch."""
        results = {}
        for metric in chosen:
            with name_scope(metric.name):
                masked = self._masked(weights)
                results[metric] = metric(self.target, self.output, sample_weight=masked)
        return results

    def loss(self, weights: Any) -> Any:
        """The batch's loss, before `loss_weight`."""
        with name_scope(f"{self.output_name}_loss"):
            weights = self._masked(weights)
            if not hasattr(self.loss_fn, "reduction"):
                return self.loss_fn(self.target, self.output, sample_weight=weights)
            kinds, reduction = losses.ReductionV2, self.loss_fn.reduction
            each = self.loss_fn.call(self.target, self.output)
            each = losses.compute_weighted_loss(each, weights, kinds.NONE)
            reduction = kinds.SUM_OVER_BATCH_SIZE if reduction == kinds.AUTO else reduction
            # TensorFlow also weights by ones, and sums twice. Its nodes decide later ops' seeds.
            is_mean = reduction == kinds.SUM_OVER_BATCH_SIZE
            self.output.graph._seed_offset += 11 * (weights is None) + 2 * is_mean
            return losses.reduce_weighted_loss(each, reduction)
