"""The models of the canned estimators: towers that give logits, summed and passed to a head.

Variables are partitioned, by default into one part, since TensorFlow's checkpoints name them so.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from suiro._src.estimator.head import Head
from suiro._src.estimator.specs import EstimatorSpec, ModeKeys
from suiro._src.feature_column.layers import input_layer, linear_model
from suiro._src.framework import control_dependencies, dtypes, name_scope
from suiro._src.layers import core
from suiro._src.layers.core import dense
from suiro._src.layers.normalization import batch_normalization
from suiro._src.ops import array_ops, cast_ops, clip_ops, math_ops, nn_ops
from suiro._src.ops.sparse_tensor import SparseTensor, convert_to_tensor_or_sparse_tensor
from suiro._src.summary import summary_ops
from suiro._src.training.optimizer import Optimizer
from suiro._src.training.optimizers import (
    AdagradOptimizer,
    AdamOptimizer,
    FtrlOptimizer,
    GradientDescentOptimizer,
    RMSPropOptimizer,
)
from suiro._src.util import nest
from suiro._src.variables import state_ops
from suiro._src.variables import variable_scope as variable_scope_lib
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.global_step import get_global_step
from suiro._src.variables.initializers import zeros_initializer
from suiro._src.variables.partitioned_variables import min_max_variable_partitioner
from suiro._src.variables.variable_collections import trainable_variables

_OPTIMIZERS: dict[str, Any] = {
    "Adagrad": AdagradOptimizer,
    "Adam": AdamOptimizer,
    "Ftrl": FtrlOptimizer,
    "RMSProp": RMSPropOptimizer,
    "SGD": GradientDescentOptimizer,
}


def _summarize(tag: str, values: Any) -> None:
    with name_scope(""):
        summary_ops.scalar(f"{tag}/fraction_of_zero_values", nn_ops.zero_fraction(values))
        summary_ops.histogram(f"{tag}/activation", values)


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
        return variable_scope_lib.variable_scope(self.scope, partitioner=self.partitioner)

    def minimize(self, loss: Any) -> Any:
        optimizer = self.optimizer
        if isinstance(optimizer, str) and optimizer in _OPTIMIZERS:
            optimizer = _OPTIMIZERS[optimizer](self.rate)
        elif callable(optimizer):
            optimizer = optimizer()
        if not isinstance(optimizer, Optimizer):
            raise ValueError(f"expected an Optimizer or one of {list(_OPTIMIZERS)}: {optimizer!r}")
        pairs = optimizer.compute_gradients(loss, trainable_variables(f"{self.scope}/"))
        if self.clip_norm:
            gradients, variables = zip(*pairs)
            pairs = list(zip(clip_ops.clip_by_global_norm(gradients, self.clip_norm)[0], variables))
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
        with variable_scope_lib.variable_scope(
            "input_from_feature_columns", partitioner=input_partitioner
        ):
            net = input_layer(features, columns)
        for number, size in enumerate(hidden_units):
            name = f"hiddenlayer_{number}"
            net = dense(net, size, activation, name=name)
            if dropout is not None and is_training:
                net = core.dropout(net, dropout, training=True)
            if batch_norm:
                own = f"{name}/batchnorm_{number}"
                net = batch_normalization(net, -1, 0.999, training=is_training, name=own)
            _summarize(f"dnn/dnn/{name}", net)
        net = dense(net, units, name="logits")
        _summarize("dnn/dnn/logits", net)
        return net

    return Tower("dnn", logits, optimizer, rate, min_max_variable_partitioner())


def linear_tower(
    columns: Any, optimizer: Any, rate: float, partitioner: Any = None, combiner: str = "sum"
) -> Tower:
    """A weighted sum of the columns."""
    columns = tuple(columns or ())

    def logits(features: Any, units: int, is_training: bool) -> Any:
        return linear_model(features, columns, units, combiner)

    return Tower("linear", logits, optimizer, rate, partitioner or min_max_variable_partitioner())


def baseline_tower(optimizer: Any) -> Tower:
    """A bias alone."""

    def logits(features: Any, units: int, is_training: bool) -> Any:
        bias = get_variable("bias", [units], initializer=zeros_initializer())
        first = convert_to_tensor_or_sparse_tensor(nest.flatten(features)[0])
        shape = first.dense_shape if isinstance(first, SparseTensor) else array_ops.shape(first)
        return bias * array_ops.ones([cast_ops.cast(shape[0], dtypes.int32), units])

    return Tower("baseline", logits, optimizer, 0.3)


def _train(towers: list[Tower], loss: Any, in_own_scope: bool) -> Any:
    with variable_scope_lib.variable_scope(
        towers[0].scope if in_own_scope else variable_scope_lib.get_variable_scope()
    ):
        steps = [tower.minimize(loss) for tower in towers]
    with control_dependencies(steps):
        return state_ops.assign_add(get_global_step(), 1).op


def model_of(head: Head, *towers: Tower, slots_in_scope: bool = False) -> Any:
    """The model function. `slots_in_scope` makes the optimizer's variables in a tower's scope."""

    def model_fn(features: Any, labels: Any, mode: str) -> EstimatorSpec:
        logits = []
        for tower in towers:
            with tower.variable_scope():
                logits.append(tower.logits(features, head.logits_dimension, mode == ModeKeys.TRAIN))
        train = partial(_train, list(towers), in_own_scope=slots_in_scope)
        return head.create_estimator_spec(
            features, mode, math_ops.add_n(logits), labels, train_op_fn=train
        )

    return model_fn
