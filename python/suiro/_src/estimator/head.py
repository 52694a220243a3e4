"""What heads have in common. A head turns a model's logits into predictions, a loss and metrics."""

from __future__ import annotations

import inspect
from typing import Any

from suiro._src.estimator.export import PredictOutput
from suiro._src.estimator.head_metrics import Batch, Measure
from suiro._src.estimator.specs import EstimatorSpec, ModeKeys
from suiro._src.feature_column.layers import input_layer
from suiro._src.framework import GraphKeys, convert_to_tensor, get_collection, name_scope
from suiro._src.losses import losses as losses_lib
from suiro._src.metrics import metrics as metrics_lib
from suiro._src.ops import array_ops, basic_ops, cast_ops, math_ops, reduction_ops
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.summary import summary_ops
from suiro._src.variables.global_step import get_global_step

_REGULARIZATION = "regularization_loss"
_MEAN = Measure("mean", lambda batch: (batch.losses,))


class Head:
    """A subclass defines these attributes, and the methods that raise."""

    name: Any
    logits_dimension: int
    loss_reduction: str

    def loss(
        self,
        labels: Any,
        logits: Any,
        features: Any = None,
        mode: Any = None,
        regularization_losses: Any = None,
    ) -> Any:
        """The loss to train on, as a scalar."""
        raise NotImplementedError(f"{type(self).__name__} must define loss")

    def predictions(self, logits: Any, keys: Any = None) -> dict[Any, Any]:
        """What the logits say, by name."""
        raise NotImplementedError(f"{type(self).__name__} must define predictions")

    def metrics(self, regularization_losses: Any = None) -> dict[str, Any]:
        """New Keras metrics, by name."""
        raise NotImplementedError(f"{type(self).__name__} must define metrics")

    def update_metrics(
        self,
        eval_metrics: Any,
        features: Any,
        logits: Any,
        labels: Any,
        regularization_losses: Any = None,
    ) -> Any:
        """Adds a batch to what `metrics` gave, and returns that."""
        raise NotImplementedError(f"{type(self).__name__} must define update_metrics")

    def create_estimator_spec(
        self,
        features: Any,
        mode: str,
        logits: Any,
        labels: Any = None,
        optimizer: Any = None,
        trainable_variables: Any = None,
        train_op_fn: Any = None,
        update_ops: Any = None,
        regularization_losses: Any = None,
    ) -> EstimatorSpec:
        """The spec for these logits, which `optimizer` or `train_op_fn(loss)` trains."""
        with name_scope(self.name, "head"):
            predictions = self.predictions(logits)
            if mode == ModeKeys.PREDICT:
                return EstimatorSpec(mode, predictions, export_outputs=self._exports(predictions))
            loss = self.loss(labels, logits, features, mode, regularization_losses)
            if mode == ModeKeys.EVAL:
                metrics = self._evaluate(features, logits, labels, regularization_losses)
                return EstimatorSpec(mode, predictions, loss, eval_metric_ops=metrics)
            step = _train_op(loss, optimizer, trainable_variables, train_op_fn)
            step = basic_ops.group(step, self._updates(update_ops))
        with name_scope(""):
            self._summarize(loss, features, logits, regularization_losses)
        return EstimatorSpec(mode, predictions, loss, step)

    def _key(self, key: str) -> str:
        return f"{key}/{self.name}" if self.name else key

    def _exports(self, predictions: Any) -> dict[str, Any]:
        return {"predict": PredictOutput(predictions)}

    def _evaluate(self, features: Any, logits: Any, labels: Any, penalties: Any) -> Any:
        return self.update_metrics(self.metrics(penalties), features, logits, labels, penalties)

    def _updates(self, update_ops: Any) -> list[Any]:
        return list(update_ops or ())

    def _summarize(self, loss: Any, features: Any, logits: Any, penalties: Any) -> None:
        summary_ops.scalar(self._key("loss"), loss)
        if penalties:
            summary_ops.scalar(self._key(_REGULARIZATION), math_ops.add_n(penalties))

    def _penalty_metrics(self, penalties: Any) -> dict[str, Any]:
        return {self._key(_REGULARIZATION): _MEAN.as_object(_REGULARIZATION)} if penalties else {}

    def _measure_penalties(self, metrics: Any, penalties: Any) -> None:
        if penalties:
            metrics[self._key(_REGULARIZATION)].update_state(math_ops.add_n(penalties))


def _train_op(loss: Any, optimizer: Any, variables: Any, train_op_fn: Any) -> Any:
    if (optimizer is None) == (train_op_fn is None):
        raise ValueError("to train, a head needs exactly one of optimizer and train_op_fn")
    if optimizer is None:
        return train_op_fn(loss)
    if not hasattr(optimizer, "get_updates"):
        return optimizer.minimize(loss, get_global_step(), variables)
    if not variables:
        raise ValueError("a Keras optimizer needs the list trainable_variables")
    return optimizer.get_updates(loss, variables)[0]


def rows_like(logits: Any, values: Any, width: int, what: str) -> Any:
    """`values`, with a row of `width` for each row of `logits`. A last axis of one is optional."""
    if values is None or isinstance(values, (SparseTensor, dict)):
        raise ValueError(f"the {what} must be one dense tensor, not {values!r}")
    values, wanted = convert_to_tensor(values), logits.shape[:-1].concatenate([width])
    if wanted.ndims is not None and values.shape.ndims == wanted.ndims - 1:
        values = values[..., None]
    if not values.shape.is_compatible_with(wanted):
        raise ValueError(f"the {what} have shape {values.shape}, but the model needs {wanted}")
    rows = array_ops.reshape(values, array_ops.concat([array_ops.shape(logits)[:-1], [width]], 0))
    rows.set_shape(wanted)
    return rows


class SingleHead(Head):
    """A head of one task. A subclass defines its predictions, labels, losses and measures."""

    _has_loss_for_each_logit = False

    def __init__(
        self, dimension: int, weight_column: Any, loss_reduction: str, loss_fn: Any, name: Any
    ) -> None:
        if loss_reduction not in self._reductions():
            raise ValueError(f"loss_reduction is {loss_reduction!r}, not in {self._reductions()}")
        self._loss_parameters = set(inspect.signature(loss_fn).parameters) if loss_fn else set()
        if loss_fn and self._loss_parameters - {"features"} != {"labels", "logits"}:
            raise ValueError("loss_fn must take labels and logits, and may take only features too")
        self.logits_dimension, self.loss_reduction, self.name = dimension, loss_reduction, name
        self._weight_column, self._loss_fn = weight_column, loss_fn
        self._measures = {"average_loss": _MEAN}

    def _predictions(self, logits: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _labels(self, labels: Any, logits: Any) -> Any:
        raise NotImplementedError

    def _losses(self, labels: Any, logits: Any) -> Any:
        raise NotImplementedError

    def _reductions(self) -> tuple[str, ...]:
        return "auto", "sum", "sum_over_batch_size"

    def _reduce(self, losses: Any, weights: Any) -> Any:
        from suiro._src.keras.losses.weighting import compute_weighted_loss

        return compute_weighted_loss(losses, weights, self.loss_reduction)

    def _logits(self, logits: Any) -> Any:
        logits = cast_ops.to_float(logits)
        logits.shape.with_rank_at_least(2)
        if logits.shape[-1].value == self.logits_dimension:
            return logits
        return rows_like(logits, logits, self.logits_dimension, "logits")

    def _weights(self, features: Any, logits: Any) -> Any:
        column = self._weight_column
        if column is None:
            return 1.0
        if not isinstance(column, str):
            weights = input_layer(features, [column])
        elif column in features:
            weights = cast_ops.to_float(features[column])
        else:
            raise ValueError(f"the weight_column '{column}' is not among {list(features)}")
        is_wide = weights.shape.ndims == logits.shape.ndims and weights.shape[-1].value != 1
        width = self.logits_dimension if is_wide and self._has_loss_for_each_logit else 1
        return rows_like(logits, weights, width, "weights")

    def _labels_and_losses(self, labels: Any, logits: Any, features: Any) -> tuple[Any, Any]:
        labels = self._labels(labels, logits)
        if not self._loss_fn:
            return labels, self._losses(labels, logits)
        given = {"labels": labels, "logits": logits, "features": features}
        losses = self._loss_fn(**{key: given[key] for key in self._loss_parameters})
        width = self.logits_dimension if self._has_loss_for_each_logit else 1
        return labels, rows_like(logits, losses, width, "results of loss_fn")

    def _batch(self, features: Any, logits: Any, labels: Any) -> tuple[Batch, Any]:
        logits = self._logits(logits)
        labels, losses = self._labels_and_losses(labels, logits, features)
        return Batch(labels, self._predictions(logits), losses), self._weights(features, logits)

    def loss(
        self,
        labels: Any,
        logits: Any,
        features: Any = None,
        mode: Any = None,
        regularization_losses: Any = None,
    ) -> Any:
        """The weighted losses, reduced, plus `regularization_losses`."""
        logits = self._logits(logits)
        losses = self._labels_and_losses(labels, logits, features)[1]
        loss = self._reduce(losses, self._weights(features, logits))
        return loss + math_ops.add_n(regularization_losses) if regularization_losses else loss

    def predictions(self, logits: Any, keys: Any = None) -> dict[Any, Any]:
        """What the logits say, by name: all of it, or only `keys`."""
        predictions = self._predictions(self._logits(logits))
        if unknown := set(keys or ()) - predictions.keys():
            raise ValueError(f"{sorted(unknown)} are not among the predictions {list(predictions)}")
        return {key: predictions[key] for key in keys or predictions}

    def metrics(self, regularization_losses: Any = None) -> dict[str, Any]:
        """New Keras metrics, by name."""
        own = {self._key(key): each.as_object(key) for key, each in self._measures.items()}
        return own | self._penalty_metrics(regularization_losses)

    def update_metrics(
        self,
        eval_metrics: Any,
        features: Any,
        logits: Any,
        labels: Any,
        regularization_losses: Any = None,
    ) -> Any:
        """Adds a batch to what `metrics` gave, and returns that."""
        batch, weights = self._batch(features, logits, labels)
        for key, measure in self._measures.items():
            eval_metrics[self._key(key)].update_state(*measure.pick(batch), sample_weight=weights)
        self._measure_penalties(eval_metrics, regularization_losses)
        return eval_metrics


class WithoutKeras(SingleHead):
    """A first base for the older heads, which use `tf.losses`, `tf.metrics` and UPDATE_OPS."""

    def create_estimator_spec(  # type: ignore[override]
        self,
        features: Any,
        mode: str,
        logits: Any,
        labels: Any = None,
        optimizer: Any = None,
        train_op_fn: Any = None,
        regularization_losses: Any = None,
    ) -> EstimatorSpec:
        """The spec for these logits, which `optimizer` or `train_op_fn(loss)` trains."""
        training = optimizer, None, train_op_fn, None, regularization_losses
        return super().create_estimator_spec(features, mode, logits, labels, *training)

    def _reductions(self) -> tuple[str, ...]:
        return losses_lib.Reduction.all()[1:]

    def _reduce(self, losses: Any, weights: Any) -> Any:
        return losses_lib.compute_weighted_loss(losses, weights, reduction=self.loss_reduction)

    def _evaluate(self, features: Any, logits: Any, labels: Any, penalties: Any) -> Any:
        batch, weights = self._batch(features, logits, labels)
        metrics = {key: each.as_ops(batch, weights) for key, each in self._measures.items()}
        if penalties:
            metrics[_REGULARIZATION] = metrics_lib.mean(math_ops.add_n(penalties))
        return {self._key(key): pair for key, pair in metrics.items()}

    def _updates(self, update_ops: Any) -> list[Any]:
        return get_collection(GraphKeys.UPDATE_OPS)

    def _summarize(self, loss: Any, features: Any, logits: Any, penalties: Any) -> None:
        super()._summarize(loss, features, logits, penalties)
        if self.loss_reduction == losses_lib.Reduction.SUM:
            logits = self._logits(logits)
            ones = array_ops.ones_like(logits if self._has_loss_for_each_logit else logits[..., :1])
            total_weight = reduction_ops.reduce_sum(self._weights(features, logits) * ones)
            plain = loss - math_ops.add_n(penalties) if penalties else loss
            summary_ops.scalar(self._key("average_loss"), plain / total_weight)


class MultiHead(Head):
    """Several named heads, whose logits are a dict or lie side by side, and whose losses add up."""

    def __init__(self, heads: Any, head_weights: Any = None) -> None:
        self._heads = list(heads or ())
        if not self._heads or any(head.name is None for head in self._heads):
            raise ValueError("a MultiHead needs at least one head, and each needs a name")
        self._head_weights = head_weights or [1.0] * len(self._heads)
        if len(self._head_weights) != len(self._heads):
            raise ValueError(f"there are {len(self._heads)} heads, but the weights {head_weights}")
        self.name = "_".join(head.name for head in self._heads)
        self.logits_dimension = sum(head.logits_dimension for head in self._heads)
        self.loss_reduction = self._heads[0].loss_reduction

    def _by_name(self, values: Any, what: str) -> list[Any]:
        names = [head.name for head in self._heads]
        if not isinstance(values, dict) or not values.keys() >= set(names):
            raise ValueError(f"the {what} must be a dict with the keys {names}, not {values!r}")
        return [values[name] for name in names]

    def _split(self, logits: Any) -> list[Any]:
        if isinstance(logits, dict):
            return self._by_name(logits, "logits")
        return array_ops.split(logits, [head.logits_dimension for head in self._heads], -1)

    def _tasks(self, logits: Any, labels: Any) -> Any:
        return zip(self._heads, self._split(logits), self._by_name(labels, "labels"))

    def loss(
        self,
        labels: Any,
        logits: Any,
        features: Any = None,
        mode: Any = None,
        regularization_losses: Any = None,
    ) -> Any:
        """The weighted sum of the heads' losses, plus `regularization_losses`."""
        losses = [head.loss(y, x, features, mode) for head, x, y in self._tasks(logits, labels)]
        weighted = [loss * weight for loss, weight in zip(losses, self._head_weights)]
        return math_ops.add_n([*weighted, *(regularization_losses or ())])

    def predictions(self, logits: Any, keys: Any = None) -> dict[Any, Any]:
        """Every head's predictions, each under the pair of the head's name and its own."""
        return {
            (head.name, key): value
            for head, own in zip(self._heads, self._split(logits))
            for key, value in head.predictions(own).items()
        }

    def metrics(self, regularization_losses: Any = None) -> dict[str, Any]:
        """New Keras metrics for the heads' losses. `update_metrics` adds the heads' own."""
        own = {f"loss/{head.name}": _MEAN.as_object("loss") for head in self._heads}
        return own | self._penalty_metrics(regularization_losses)

    def update_metrics(
        self,
        eval_metrics: Any,
        features: Any,
        logits: Any,
        labels: Any,
        regularization_losses: Any = None,
    ) -> Any:
        """Adds a batch to what `metrics` gave, and returns that."""
        for head, x, y in self._tasks(logits, labels):
            eval_metrics[f"loss/{head.name}"].update_state(head.loss(y, x, features))
            eval_metrics.update(head._evaluate(features, x, y, None))
        self._measure_penalties(eval_metrics, regularization_losses)
        return eval_metrics

    def _updates(self, update_ops: Any) -> list[Any]:
        return [op for head in self._heads for op in head._updates(update_ops)]

    def _summarize(self, loss: Any, features: Any, logits: Any, penalties: Any) -> None:
        summary_ops.scalar("loss", loss)

    def _exports(self, predictions: Any) -> dict[str, Any]:
        flat = {f"{name}/{key}": value for (name, key), value in predictions.items()}
        outputs: dict[str, Any] = {"predict": PredictOutput(flat)}
        for head in self._heads:
            own = head._exports(
                {key[1]: x for key, x in predictions.items() if key[0] == head.name}
            )
            outputs[head.name] = own.pop("serving_default", own["predict"])
            outputs.setdefault("serving_default", outputs[head.name])
            outputs.update({f"{head.name}/{key}": output for key, output in own.items()})
        return outputs
