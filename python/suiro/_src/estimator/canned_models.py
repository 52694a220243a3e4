"""The models of the canned estimators: towers that give logits, summed and passed to a head.

Variables are partitioned, by default into one part, since TensorFlow's checkpoints name them so.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import suiro as tf
from suiro._src.estimator.heads import Head
from suiro._src.estimator.specs import EstimatorSpec, ModeKeys

_OPTIMIZERS: dict[str, Any] = {
    "Adagrad": tf.train.AdagradOptimizer,
    "Adam": tf.train.AdamOptimizer,
    "Ftrl": tf.train.FtrlOptimizer,
    "RMSProp": tf.train.RMSPropOptimizer,
    "SGD": tf.train.GradientDescentOptimizer,
}


def _summarize(tag: str, values: Any) -> None:
    with tf.name_scope(""):
        tf.summary.scalar(f"{tag}/fraction_of_zero_values", tf.nn.zero_fraction(values))
        tf.summary.histogram(f"{tag}/activation", values)


@dataclass
class Tower:
    """`logits(features, units, is_training)` in a variable scope, and how to train it.

    The optimizer is an Optimizer, a function that makes one, or a name to use with `rate`.
    """

    scope: str
    logits: Callable[[Any, int, bool], Any]
    optimizer: Any
    rate: float
    partitioner: Any = None
    clip_norm: float | None = None

    def variable_scope(self) -> Any:
        return tf.variable_scope(self.scope, partitioner=self.partitioner)

    def minimize(self, loss: Any) -> Any:
        optimizer = self.optimizer
        if isinstance(optimizer, str) and optimizer in _OPTIMIZERS:
            optimizer = _OPTIMIZERS[optimizer](self.rate)
        elif callable(optimizer):
            optimizer = optimizer()
        if not isinstance(optimizer, tf.train.Optimizer):
            raise ValueError(f"expected an Optimizer or one of {list(_OPTIMIZERS)}: {optimizer!r}")
        pairs = optimizer.compute_gradients(loss, tf.trainable_variables(f"{self.scope}/"))
        if self.clip_norm:
            gradients, variables = zip(*pairs)
            pairs = list(zip(tf.clip_by_global_norm(gradients, self.clip_norm)[0], variables))
        return optimizer.apply_gradients(pairs)


def deep_tower(
    columns: Any,
    hidden_units: Any,
    optimizer: Any,
    rate: float,
    activation: Any,
    dropout: Any,
    input_partitioner: Any = None,
    batch_norm: bool = False,
) -> Tower:
    """Dense layers on an input layer."""
    columns = tuple(columns or ())

    def logits(features: Any, units: int, is_training: bool) -> Any:
        with tf.variable_scope("input_from_feature_columns", partitioner=input_partitioner):
            net = tf.feature_column.input_layer(features, columns)
        for number, size in enumerate(hidden_units):
            name = f"hiddenlayer_{number}"
            net = tf.layers.dense(net, size, activation, name=name)
            if dropout is not None and is_training:
                net = tf.layers.dropout(net, dropout, training=True)
            if batch_norm:
                own = f"{name}/batchnorm_{number}"
                net = tf.layers.batch_normalization(net, -1, 0.999, training=is_training, name=own)
            _summarize(f"dnn/dnn/{name}", net)
        net = tf.layers.dense(net, units, name="logits")
        _summarize("dnn/dnn/logits", net)
        return net

    return Tower("dnn", logits, optimizer, rate, tf.min_max_variable_partitioner())


def linear_tower(
    columns: Any, optimizer: Any, rate: float, partitioner: Any = None, combiner: str = "sum"
) -> Tower:
    """A weighted sum of the columns."""
    columns = tuple(columns or ())

    def logits(features: Any, units: int, is_training: bool) -> Any:
        return tf.feature_column.linear_model(features, columns, units, combiner)

    return Tower(
        "linear", logits, optimizer, rate, partitioner or tf.min_max_variable_partitioner()
    )


def baseline_tower(optimizer: Any) -> Tower:
    """A bias alone."""

    def logits(features: Any, units: int, is_training: bool) -> Any:
        bias = tf.get_variable("bias", [units], initializer=tf.zeros_initializer())
        first = tf.convert_to_tensor_or_sparse_tensor(tf.nest.flatten(features)[0])
        shape = first.dense_shape if isinstance(first, tf.SparseTensor) else tf.shape(first)
        return bias * tf.ones([tf.cast(shape[0], tf.int32), units])

    return Tower("baseline", logits, optimizer, 0.3)


def _train(towers: list[Tower], loss: Any, in_own_scope: bool) -> Any:
    with tf.variable_scope(towers[0].scope if in_own_scope else tf.get_variable_scope()):
        steps = [tower.minimize(loss) for tower in towers]
    with tf.control_dependencies(steps):
        return tf.assign_add(tf.train.get_global_step(), 1).op


def model_of(head: Head, *towers: Tower, slots_in_scope: bool = False) -> Any:
    """The model function. `slots_in_scope` makes the optimizer's variables in a tower's scope."""

    def model_fn(features: Any, labels: Any, mode: str) -> EstimatorSpec:
        logits = []
        for tower in towers:
            with tower.variable_scope():
                logits.append(tower.logits(features, head.logits_dimension, mode == ModeKeys.TRAIN))
        train = partial(_train, list(towers), in_own_scope=slots_in_scope)
        return head.create_estimator_spec(features, mode, tf.add_n(logits), labels, train)

    return model_fn
