"""`compile`, and the functions that train, test and predict one batch."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from suiro._src.framework import TensorShape, as_dtype, is_tensor, name_scope
from suiro._src.keras import backend, metrics, optimizers
from suiro._src.keras.engine import endpoints
from suiro._src.keras.engine.dependence import dependent_on
from suiro._src.keras.engine.endpoints import Endpoint
from suiro._src.keras.engine.network import Network
from suiro._src.keras.engine.parts import unique
from suiro._src.ops import math_ops
from suiro._src.util import nest, tf_logging


@dataclass
class _Objective:
    """The loss and metrics, with or without placeholders for the samples' weights."""

    sample_weights: list[Any]
    results: dict[Any, Any]  # By Metric.
    total_loss: Any
    train_function: Any = None
    test_function: Any = None


def _of_objective(name: str) -> Any:
    return property(
        lambda model: getattr(model._objective, name),
        lambda model, value: setattr(model._objective, name, value),
    )


def _placeholder_like(value: Any, name: str) -> Any:
    """For an array, or a tensor that only describes batches."""
    if not hasattr(value, "shape"):
        value = np.asarray(value)
    dtype = as_dtype(value.dtype)
    if dtype.is_floating and isinstance(value, np.ndarray):
        dtype = as_dtype(backend.floatx())
    sizes = TensorShape(value.shape).as_list()[1:] or [1]
    return backend.placeholder(shape=(None, *sizes), name=name, dtype=dtype)


def _is_model_input(placeholder: Any) -> bool:
    return hasattr(placeholder, "_keras_history") or hasattr(placeholder, "_is_model_input")


class Compilable(Network):
    """The part of Model that builds its graph for training."""

    _untracked = Network._untracked | {
        *("optimizer", "loss", "loss_weights", "_compile_metrics", "_compile_weighted_metrics"),
        *("_compile_metric_functions", "_collected_trainable_weights", "_training_endpoints"),
        "_loosened",
        *("_objectives", "_trainability", "_unweighted", "_function_kwargs", "callback_model"),
    }
    optimizer: Any = None
    predict_function: Any = None
    _is_compiled = False
    _loosened: Any = None
    _takes_one_tensor = False
    _objective: _Objective
    _function_kwargs: dict[str, Any] = {}

    total_loss = _of_objective("total_loss")
    sample_weights = _of_objective("sample_weights")
    train_function = _of_objective("train_function")
    test_function = _of_objective("test_function")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._objective = _Objective([], {}, None)
        super().__init__(*args, **kwargs)

    def compile(
        self,
        optimizer: Any = "rmsprop",
        loss: Any = None,
        metrics: Any = None,
        loss_weights: Any = None,
        sample_weight_mode: Any = None,
        weighted_metrics: Any = None,
        target_tensors: Any = None,
        distribute: Any = None,
        **kwargs: Any,
    ) -> None:
        """Sets what `fit` minimises and reports. Further options are for `Session.run`."""
        kwargs.pop("experimental_run_tf_function", None)
        if kwargs.pop("run_eagerly", None) or self.dynamic:
            raise ValueError(
                "`run_eagerly=True` and layers with `dynamic=True` need eager execution, which "
                "suiro does not support"
            )
        if distribute is not None:
            raise NotImplementedError("suiro does not support compile(distribute=); use Horovod")
        is_several = isinstance(optimizer, (list, tuple))
        self.optimizer = (
            [*map(optimizers.get, optimizer)] if is_several else optimizers.get(optimizer)
        )
        self.loss, self.loss_weights = loss or {}, loss_weights
        self.sample_weight_mode, self._function_kwargs = sample_weight_mode, kwargs
        self._compile_metrics, self._compile_weighted_metrics = metrics or [], weighted_metrics
        self._trainability = [(layer, layer.trainable) for layer in self._with_inner_layers()]
        self._is_compiled = False
        if self.built and self.outputs:
            with self.outputs[0].graph.as_default():
                self._build_objective(target_tensors)

    def _build_objective(self, target_tensors: Any = None) -> None:
        self._training_endpoints = self._make_endpoints(target_tensors)
        self._name_metrics()
        self._measure()
        self._collected_trainable_weights = unique(self.trainable_weights)

    def _measure(self) -> None:
        self._unweighted: dict[Any, Any] = {}
        with name_scope("metrics"):
            for each in self._trained:
                self._unweighted |= each.measure(each.metrics)
        self._objectives: dict[bool, _Objective] = {}
        self._use_weights(any(each.sample_weight_mode for each in self._trained if each.is_fed))
        self.predict_function, self._is_compiled = None, True

    def _make_endpoints(self, targets: Any) -> list[Endpoint]:
        names = self.output_names
        is_object = isinstance(self.loss, dict) and self.loss.keys() == {"class_name", "config"}
        given = endpoints.for_each_output(
            [self.loss] * len(names) if is_object else self.loss, names, "loss"
        )
        self.loss_functions = list(map(endpoints.loss_object, given))
        weights = {} if self.loss_weights is None else self.loss_weights
        if targets is None or (isinstance(targets, list) and not targets):
            targets = {}
        columns = (
            self.loss_functions,
            endpoints.per_output(weights, names, "loss_weights", 1.0),
            endpoints.for_each_output(self.sample_weight_mode, names, "sample_weight_mode"),
        )
        made = [Endpoint(*row) for row in zip(self._batch_ends[1], names, *columns)]
        targets = [targets] if is_tensor(targets) else targets
        for each, target in zip(made, endpoints.per_output(targets, names, "target_tensors")):
            if each.loss_fn is not None:
                each.take_target(target)
            elif isinstance(self.loss, dict) and self.loss and each.output_name not in self.loss:
                tf_logging.warning(
                    "Output %s has no loss, so it takes no target.", each.output_name
                )
            modes = self.sample_weight_mode
            if each.is_fed and isinstance(modes, dict) and each.output_name not in modes:
                raise ValueError(
                    f"the output {each.output_name} is missing from sample_weight_mode"
                )
        return made

    def _name_metrics(self) -> None:
        names, every = self.output_names, self._training_endpoints
        plain, weighted = (
            [
                each.metric_objects(chosen, prefix)
                for each, chosen in zip(every, endpoints.metrics_per_output(given, names))
            ]
            for given, prefix in (
                (self._compile_metrics, ""),
                (self._compile_weighted_metrics, "weighted_"),
            )
        )
        taken = {"loss", *(metric.name for metric in self._added_metrics())}
        taken |= {f"{name}_loss" for name in names if names[1:]}
        self._compile_metric_functions = []
        for each, *kinds in zip(every, plain, weighted):
            for chosen, named in zip((each.metrics, each.weighted_metrics), kinds):
                for name, metric in named.items() if each.loss_fn is not None else ():
                    stem = name = f"{each.output_name}_{name}" if names[1:] else name
                    number = 0
                    while name in taken:
                        name = f"{stem}_{(number := number + 1)}"
                    taken.add(name)
                    metric._name = name
                    chosen.append(metric)
                self._compile_metric_functions += chosen
        for each in self._trained if names[1:] else ():
            each.output_loss_metric = metrics.Mean(name=f"{each.output_name}_loss")

    def _use_weights(self, is_weighted: bool) -> None:
        """Chooses the objective, and builds it if it is new."""
        if is_weighted not in self._objectives:
            with self.outputs[0].graph.as_default():
                weights = [
                    each.weight_placeholder() if is_weighted and each.is_fed else None
                    for each in self._training_endpoints
                ]
                self._objectives[is_weighted] = self._objective_for(weights)
        self._objective = self._objectives[is_weighted]

    def _objective_for(self, weights: list[Any]) -> _Objective:
        pairs = [p for p in zip(self._training_endpoints, weights) if p[0].loss_fn is not None]
        results, total = dict(self._unweighted), None
        with name_scope("metrics"):
            for each, weight in pairs:
                results |= each.measure(each.weighted_metrics, weight)
        with name_scope("loss"):
            for each, weight in pairs:
                loss = each.loss(weight)
                if each.output_loss_metric is not None:
                    results[each.output_loss_metric] = each.output_loss_metric(loss)
                share = each.loss_weight * loss
                total = share if total is None else total + share
            if total is None and not self.losses:
                raise ValueError("The model cannot be compiled because it has no loss to optimize.")
            if added := self._of_batch(self.get_losses_for):
                total = (0.0 if total is None else total) + math_ops.add_n(added)
        return _Objective(weights, results, total)

    # What it reports.

    @property
    def run_eagerly(self) -> bool:
        return False

    @run_eagerly.setter
    def run_eagerly(self, value: bool | None) -> None:
        if value:
            raise ValueError("run_eagerly needs eager execution, which suiro does not support")

    @property
    def _trained(self) -> list[Endpoint]:
        return [each for each in self._training_endpoints if each.loss_fn is not None]

    @property
    def _targets(self) -> list[Any]:
        return [each.target for each in self._training_endpoints]

    @property
    def _feed_targets(self) -> list[Any]:
        return [each.target for each in self._training_endpoints if each.is_fed]

    @property
    def _feed_sample_weights(self) -> list[Any]:
        return [each for each in self.sample_weights if each is not None]

    def _added_metrics(self) -> list[Any]:
        return unique(metric for layer in self._with_inner_layers() for metric in layer._metrics)

    @property
    def metrics(self) -> list[Any]:
        """The Metrics of `compile`, and then those of `add_metric`."""
        return (self._compile_metric_functions if self._is_compiled else []) + self._added_metrics()

    def _reported_metrics(self) -> list[Any]:
        if not self._is_compiled:
            return self.metrics
        of_outputs = [each.output_loss_metric for each in self._trained]
        called = [each for each in self.metrics if hasattr(each, "_call_result")]
        return [each for each in of_outputs if each is not None] + called

    @property
    def metrics_names(self) -> list[str]:
        """The names of the results of `evaluate`."""
        return ["loss", *(metric.name for metric in self._reported_metrics())]

    def reset_metrics(self) -> None:
        """Makes the metrics forget the batches that they have seen."""
        for metric in self._reported_metrics():
            metric.reset_states()

    def _tracked(self) -> dict[str, Any]:
        is_trackable = hasattr(type(self.optimizer), "_tracked")
        return super()._tracked() | ({"optimizer": self.optimizer} if is_trackable else {})

    # The functions of one batch.

    @contextmanager
    def _as_compiled(self) -> Iterator[None]:
        """A layer that was frozen in `compile` has no updates, whatever it is now."""
        now = [(layer, layer.trainable) for layer, _ in self._trainability]
        try:
            for layer, trainable in self._trainability:
                layer.trainable = trainable
            yield
        finally:
            for layer, trainable in now:
                layer.trainable = trainable

    def _function(self, name: str, extra_inputs: list[Any], updates: list[Any]) -> Any:
        known = self._objective.results
        results = [known.get(each, each._call_result) for each in self._reported_metrics()]
        inputs = self._feed_inputs + self._feed_targets + self._feed_sample_weights + extra_inputs
        outputs = [self.total_loss, *results]
        return backend.function(inputs, outputs, updates, name=name, **self._function_kwargs)

    def _own_state_updates(self) -> list[Any]:
        """Not those of its layers' calls in other models. A Metric's result runs its update."""
        updates = [
            update
            for layer in self._layers
            if getattr(layer, "stateful", False) and not isinstance(layer, metrics.Metric)
            for update in self._of_batch(layer.get_updates_for)
        ]
        return unique(updates)

    def _optimizer_updates(self) -> list[Any]:
        if isinstance(self.optimizer, list):
            raise ValueError("The `optimizer` in `compile` should be a single optimizer.")
        weights = self._collected_trainable_weights
        return list(self.optimizer.get_updates(loss=self.total_loss, params=weights))

    def _make_train_function(self) -> None:
        if self.train_function is not None:
            return
        with self.outputs[0].graph.as_default(), self._as_compiled():
            phase = backend.symbolic_learning_phase()
            with name_scope("training"):
                updates = self._optimizer_updates() + self._of_batch(self.get_updates_for)
            with name_scope("training"):
                fed = [] if isinstance(phase, int) else [phase]
                self.train_function = self._function("train_function", fed, updates)

    def _make_test_function(self) -> None:
        if self.test_function is None:
            with self.outputs[0].graph.as_default(), name_scope("evaluation"):
                self.test_function = self._function("test_function", [], self._own_state_updates())

    def _make_predict_function(self) -> None:
        if self.predict_function is None:
            with self.outputs[0].graph.as_default(), name_scope("predict"):
                self.predict_function = backend.function(
                    self._feed_inputs,
                    self._batch_ends[1],
                    self._own_state_updates(),
                    name="predict_function",
                    **self._function_kwargs,
                )

    def _make_execution_function(self, mode: str) -> Any:
        getattr(self, f"_make_{mode}_function")()
        return getattr(self, f"{mode}_function")

    # TensorFlow's Keras does not check what it feeds against the placeholders' shapes, and programs
    # rely on that. A graph here may be built on those shapes, so the model is called again instead.

    @property
    def _batch_ends(self) -> tuple[Any, list[Any]]:
        """The inputs and outputs that the functions of one batch use."""
        return self._loosened or (self.inputs, self.outputs)

    def _of_batch(self, select: Callable[[Any], list[Any]]) -> list[Any]:
        """Losses or updates, but for those that need a placeholder which is not fed."""
        inputs, general = self._batch_ends[0], select(None)
        if general:
            fed = set(map(id, nest.flatten(inputs)))
            operations = self.outputs[0].graph.get_operations()
            made = (op.outputs[0] for op in operations if op.type == "Placeholder")
            others = [each for each in made if _is_model_input(each) and id(each) not in fed]
            stale = set(dependent_on(others, general))
            general = [each for each in general if each not in stale]
        return general + select(inputs)

    def _loosen_for(self, shapes: list[tuple[int, ...]]) -> bool:
        """Makes placeholders that take these inputs and targets, and says if any had to change."""
        with self.outputs[0].graph.as_default():
            has_changed = self._loosen_inputs(shapes)
            if self._is_compiled:
                fed = (each for each in self._training_endpoints if each.is_fed)
                for each, shape in zip(fed, shapes[len(self._feed_inputs) :]):
                    if each.target.shape.ndims not in (None, len(shape)):
                        each.take_target(None, len(shape))
                        has_changed = True
                if has_changed:
                    for each, output in zip(self._training_endpoints, self._batch_ends[1]):
                        each.output = output
                    self._measure()
        return has_changed

    def _loosen_inputs(self, shapes: list[tuple[int, ...]]) -> bool:
        looser = {}
        for old, shape in zip(self._feed_inputs, shapes):
            if old.shape.ndims == len(shape) and not old.shape.is_compatible_with(shape):
                sizes = [a if a == b else None for a, b in zip(old.shape.as_list(), shape)]
                is_sparse = backend.is_sparse(old)
                looser[old] = backend.placeholder(sizes, dtype=old.dtype, sparse=is_sparse)
                looser[old]._is_model_input = True
        if not looser or self.stateful:
            return False
        inputs = nest.map_structure(lambda each: looser.get(each, each), self._batch_ends[0])
        self._loosened = inputs, nest.flatten(self._called_on(inputs))
        self._feed_inputs = [looser.get(each, each) for each in self._feed_inputs]
        self.predict_function = None
        return True

    def _called_on(self, inputs: Any, training: Any = None) -> Any:
        options = {}
        if self._expects_training_arg and not self._is_graph_network:
            options["training"] = backend.learning_phase() if training is None else training
        return self(inputs[0] if self._takes_one_tensor else inputs, **options)

    # A model that is no graph takes its inputs from its first call or batch.

    def _after_call(self, inputs: Any, outputs: Any) -> None:
        if not self.inputs and not self._is_graph_network:
            self._set_inputs(inputs, outputs)
        if any(getattr(hook, "_model", None) is self for hook in backend.session_hooks):
            backend.get_session(nest.flatten(outputs))  # Lets a `load_weights` go on.

    def _set_inputs(
        self, inputs: Any, outputs: Any = None, training: Any = None, as_examples: bool = False
    ) -> None:
        """Calls it on tensors, or on placeholders like arrays or, if `as_examples`, like those."""
        if self.inputs:
            raise ValueError(f"the inputs of '{self.name}' are already set")
        is_dict = isinstance(inputs, dict)
        names = sorted(inputs) if is_dict else []
        values = [inputs[name] for name in names] if is_dict else nest.flatten(inputs)
        names = names or [f"input_{number + 1}" for number in range(len(values))]
        tensors = [
            value if is_tensor(value) and not as_examples else _placeholder_like(value, name)
            for name, value in zip(names, values)
        ]
        self.inputs, self.input_names = dict(zip(names, tensors)) if is_dict else tensors, names
        fed = [pair for pair in zip(names, tensors) if backend.is_placeholder(pair[1])]
        self._feed_input_names, self._feed_inputs = [p[0] for p in fed], [p[1] for p in fed]
        self._feed_input_shapes = [None] * len(fed)
        self._takes_one_tensor = not isinstance(inputs, (list, tuple, dict))
        for each in self._feed_inputs:
            each._is_model_input = True
        if outputs is None:
            try:
                outputs = self._called_on(self.inputs, training)
            except BaseException:
                self.inputs = []
                raise
        self.outputs, self.built = nest.flatten(outputs), True
        self.output_names = [f"output_{number + 1}" for number in range(len(self.outputs))]
