"""The Layer and Model that tf.keras programs subclass.

Unlike Keras's own, they own the layers and variables in their attributes, are built for
TensorShapes, and need no `compute_output_shape`.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import keras
from keras.engine.base_layer import _collect_previous_mask
from keras.utils.generic_utils import has_arg, object_list_uid, to_list, unpack_singleton

import suiro as tf
from suiro._src.keras import initializers
from suiro._src.old_keras import checkpoints, fitting, loops, objectives
from suiro._src.old_keras.construction import (
    PerSample,
    StandsForKerasClass,
    default_name,
    resolving,
)

__all__ = ["Layer", "Model", "Sequential"]


def _members(value: Any, kind: type) -> Iterator[Any]:
    if isinstance(value, kind):
        yield value
    elif isinstance(value, (list, tuple, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _members(each, kind)


def _once(items: Any) -> list[Any]:
    return list(dict.fromkeys(items))


def _losses_of_weights(layer: Any) -> list[Any]:
    inner = [loss for part in getattr(layer, "layers", ()) for loss in _losses_of_weights(part)]
    return layer.get_losses_for(None) + inner


def _map_shapes(convert: Callable[[Any], Any], shapes: Any) -> Any:
    """`convert` of a shape, or of each in a nest."""
    if isinstance(shapes, dict):
        return {key: _map_shapes(convert, each) for key, each in shapes.items()}
    nested = (list, tuple, dict, tf.TensorShape)
    if isinstance(shapes, (list, tuple)) and any(isinstance(each, nested) for each in shapes):
        return [_map_shapes(convert, each) for each in shapes]
    return convert(shapes)


def _as_tuple(shape: Any) -> Any:
    shape = tf.TensorShape(shape)
    return None if shape.ndims is None else tuple(shape.as_list())


def _shapes_of(values: Any) -> Any:
    return tf.nest.map_structure(lambda x: tf.TensorShape(getattr(x, "shape", None)), values)


def _building(build: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(build)
    def method(self: Any, input_shape: Any) -> None:
        self._has_weights = True
        build(self, _map_shapes(tf.TensorShape, input_shape))
        self.built = True

    return method


def _calling(call: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(call)
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        inputs = args[0] if args else next(iter(kwargs.values()), None)
        if not self._has_weights:
            self._has_weights = True
            self._build_for(_shapes_of(inputs))
        with self._claiming([x for x in tf.nest.flatten(inputs) if tf.is_tensor(x)]):
            outputs = call(self, *args, **kwargs)
        self._last_shapes = _shapes_of(outputs)
        return outputs

    return method


def _giving_tuples(compute: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(compute)
    def method(self: Any, input_shape: Any) -> Any:
        return _map_shapes(_as_tuple, compute(self, _map_shapes(tf.TensorShape, input_shape)))

    return method


class _Subclassable:
    _has_weights = False
    _last_shapes: Any = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        wrappers = {"build": _building, "call": _calling, "compute_output_shape": _giving_tuples}
        for name, wrap in wrappers.items():
            if name in vars(cls) and cls.__module__ != __name__:
                setattr(cls, name, wrap(vars(cls)[name]))

    def _parts(self, kind: type) -> list[Any]:
        own = [value for name, value in vars(self).items() if name not in checkpoints.NOT_PARTS]
        return _once(_members(own, kind))

    def _of_parts(self, name: str) -> list[Any]:
        parts = self._parts(keras.layers.Layer)
        return [each for part in parts for each in tf.nest.flatten(getattr(part, name))]

    @contextmanager
    def _claiming(self: Any, inputs: list[Any]) -> Iterator[None]:
        """Files the losses and updates of a call under its inputs, by which models ask for them."""
        earlier = set(self._of_parts("updates") + self._of_parts("losses"))
        tables = self._per_input_updates, self._per_input_losses
        counts = [len(table.setdefault(None, [])) for table in tables]
        yield
        parts = self._parts(keras.layers.Layer)
        of_weights = [loss for part in parts for loss in _losses_of_weights(part)]
        earlier.update(of_weights)
        for kind, table, count in zip(("updates", "losses"), tables, counts):
            own, table[None][count:] = table[None][count:], []
            theirs = [each for each in _once(self._of_parts(kind)) if each not in earlier]
            getattr(self, f"_{kind}").extend(theirs)
            table.setdefault(object_list_uid(inputs), []).extend(own + theirs)
        self.add_loss([loss for loss in _once(of_weights) if loss not in self._losses])

    def _own_variables(self: Any, trainable: bool) -> list[Any]:
        added = self._trainable_weights + self._non_trainable_weights
        held = [v for v in self._parts(tf.Variable) if v.trainable == trainable and v not in added]
        return (self._trainable_weights if trainable else self._non_trainable_weights) + held

    def add_weight(
        self: Any,
        name: str | None = None,
        shape: Any = None,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        use_resource: bool | None = None,
    ) -> Any:
        """A new variable of this layer's, by default Glorot-uniform if it is of floats."""
        dtype = tf.as_dtype(dtype or getattr(self, "dtype", None) or keras.backend.floatx())
        if initializer is None:
            initializer = tf.glorot_uniform_initializer() if dtype.is_floating else "zeros"
        with resolving(initializers.BY_NAME):
            make = keras.initializers.get(initializer)
        trainable = trainable is None or trainable
        weight: Any = tf.Variable(
            lambda: make(_as_tuple(() if shape is None else shape), dtype=dtype.name),
            trainable and self.trainable,
            name=name,
            constraint=constraint,
            use_resource=use_resource is None or use_resource,
        )
        weight._keras_shape, weight._uses_learning_phase = _as_tuple(weight.shape), False
        (self._trainable_weights if trainable else self._non_trainable_weights).append(weight)
        checkpoints.remember_name(self, name, weight)
        if regularizer is not None:
            self.add_loss(keras.regularizers.get(regularizer)(weight))
        return weight

    add_variable = add_weight

    def _call_and_connect(self: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Calls `call` on anything. A call on Keras's own tensors can be part of a model."""
        given = tf.nest.flatten(inputs)
        connects = not args and all(hasattr(x, "_keras_history") for x in given)
        mask = _collect_previous_mask(given) if connects and given else None
        extra = {"mask": mask} if any(m is not None for m in to_list(mask)) else {}
        with tf.name_scope(self.name):
            extra = extra if has_arg(self.call, "mask") else {}
            outputs = self.call(inputs, *args, **{**extra, **kwargs})
            results = tf.nest.flatten(outputs)
            if getattr(self, "activity_regularizer", None):
                self.add_loss(list(map(self.activity_regularizer, results)), given)
            if not (connects and all(isinstance(y, tf.Tensor) for y in results)):
                return outputs
            results = [tf.identity(y) if hasattr(y, "_keras_history") else y for y in results]
            masks = to_list(self.compute_mask(inputs, mask))
            self._add_inbound_node(
                given,
                results,
                mask,
                masks * len(results) if len(masks) == 1 else masks,
                [_as_tuple(x.shape) for x in given],
                [_as_tuple(y.shape) for y in results],
                kwargs,
            )
            return tf.nest.pack_sequence_as(outputs, results)

    def _shapes_of_last_call(self) -> Any:
        if self._last_shapes is None:
            raise NotImplementedError(f"{type(self).__name__} has no output shape until it is used")
        return unpack_singleton([_as_tuple(each) for each in tf.nest.flatten(self._last_shapes)])


class Layer(_Subclassable, keras.layers.Layer, metaclass=StandsForKerasClass):
    """The base of a program's own layers."""

    _is_subclassed = True
    __call__ = _Subclassable._call_and_connect

    def __init__(
        self,
        trainable: bool = True,
        name: str | None = None,
        dtype: Any = None,
        dynamic: bool = False,
        activity_regularizer: Any = None,
        **kwargs: Any,
    ) -> None:
        if dynamic:
            raise NotImplementedError("suiro does not support dynamic layers, which run eagerly")
        super().__init__(trainable=trainable, name=name or default_name(self), **kwargs)
        self.dtype = tf.as_dtype(dtype or keras.backend.floatx()).name
        self.activity_regularizer = PerSample.of(activity_regularizer)

    def _build_for(self, shapes: Any) -> None:
        self.build(shapes)
        if self._initial_weights is not None:
            self.set_weights(self._initial_weights)

    def _all_weights(self, trainable: bool) -> list[Any]:
        kind = "trainable_weights" if trainable else "non_trainable_weights"
        return _once(self._own_variables(trainable) + self._of_parts(kind))

    @property
    def trainable_weights(self) -> list[Any]:
        return self._all_weights(True) if self.trainable else []

    @property
    def non_trainable_weights(self) -> list[Any]:
        return ([] if self.trainable else self._all_weights(True)) + self._all_weights(False)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """The inputs' mask if the layer `supports_masking`, and otherwise None."""
        return mask if self.supports_masking else None

    def compute_output_shape(self, input_shape: Any) -> Any:
        """The shape of the latest call's result."""
        return self._shapes_of_last_call()


class _Trainable:
    """What tf.keras's two kinds of model share."""

    save_weights = checkpoints.save_weights
    compile = objectives.compile_model
    evaluate, evaluate_generator = fitting.evaluate, fitting.evaluate_generator
    fit, fit_generator = fitting.fit, fitting.fit_generator
    predict, predict_generator = fitting.predict, fitting.predict_generator
    test_on_batch, train_on_batch = fitting.test_on_batch, fitting.train_on_batch
    reset_metrics = loops.reset_metrics


class Sequential(_Trainable, keras.Sequential, metaclass=StandsForKerasClass):
    """A stack of layers."""

    def __init__(self, layers: Any = None, name: str | None = None) -> None:
        super().__init__(layers, name or default_name(self))


class Model(_Subclassable, _Trainable, keras.Model, metaclass=StandsForKerasClass):
    """A model of `inputs` and `outputs`, or the base of one that defines `call`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if len(args) < 3:
            kwargs["name"] = kwargs.get("name") or default_name(self)
        super().__init__(*args, **kwargs)
        self._trainable_weights: list[Any] = []
        self._non_trainable_weights: list[Any] = []

    @property
    def _is_subclassed(self) -> bool:
        return not self._is_graph_network

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if self._is_graph_network:
            return keras.Model.__call__(self, inputs, *args, **kwargs)
        return self._call_and_connect(inputs, *args, **kwargs)

    @property
    def layers(self) -> list[Any]:
        """The layers. A subclass's own variables, if it has any, are in one more."""
        if self._is_graph_network:
            return self._layers
        own = self._own_variables(True), self._own_variables(False)
        if not any(own):
            return self._parts(keras.layers.Layer)
        holder = self.__dict__.setdefault("_holder", keras.layers.Layer(name="variables"))
        holder.trainable_weights, holder.non_trainable_weights = own
        holder.built = True
        return [*self._parts(keras.layers.Layer), holder]

    @property
    def updates(self) -> list[Any]:
        if self._is_graph_network or not self.inputs:
            return super().updates
        return self.get_updates_for(self.inputs)

    @property
    def losses(self) -> list[Any]:
        if self._is_graph_network:
            return super().losses
        if not self.inputs:
            return list(self._losses)
        return self.get_losses_for(self.inputs) + self.get_losses_for(None)

    def _build_for(self, shapes: Any) -> None:
        self.build(shapes)

    def build(self, input_shape: Any) -> None:
        """Makes a subclass's variables, by calling it on placeholders of this shape."""
        if not (self._has_weights or self._is_graph_network):
            self._has_weights = True
            self(_map_shapes(lambda s: tf.placeholder(keras.backend.floatx(), s), input_shape))
        self.built = True

    def compute_output_shape(self, input_shape: Any) -> Any:
        """The shape of the result; for a subclass, that of its latest call."""
        if self._is_graph_network:
            return keras.Model.compute_output_shape(self, input_shape)
        return self._shapes_of_last_call()

    def _once_it_has_inputs(self, method: Any, *args: Any, **kwargs: Any) -> Any:
        """Keras takes `built` to mean that a model has placeholders, and tf.keras, variables."""
        was_built, self.built = self.built, bool(self.outputs)
        try:
            return method(self, *args, **kwargs)
        finally:
            self.built = self.built or was_built

    compile = functools.partialmethod(_once_it_has_inputs, objectives.compile_model)
    _standardize_user_data = functools.partialmethod(
        _once_it_has_inputs, keras.Model._standardize_user_data
    )
