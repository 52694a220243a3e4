"""The base of tf.layers and of recurrent cells: a Keras layer that lives in a variable scope."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from suiro._src.framework import (
    GraphKeys,
    add_to_collection,
    as_dtype,
    dtypes,
    get_collection,
    name_scope,
)
from suiro._src.keras import backend
from suiro._src.keras.engine import base_layer
from suiro._src.keras.engine.base_layer import parts_of
from suiro._src.util import nest
from suiro._src.util.naming import snake_case
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.variable import (
    VariableAggregation,
    VariableSynchronization,
    is_trainable_weight,
)
from suiro._src.variables.variable_collections import global_variables
from suiro._src.variables.variable_scope import variable_scope

_keras_style = False


def set_keras_style() -> None:
    """Makes later layers name and keep their variables as Keras's do, in no variable scope."""
    global _keras_style
    _keras_style = True


@contextlib.contextmanager
def keras_style_scope() -> Iterator[None]:
    """`set_keras_style`, for the layers that are made inside."""
    global _keras_style
    before, _keras_style = _keras_style, True
    try:
        yield
    finally:
        _keras_style = before


class Layer(base_layer.Layer):
    """Gets its variables with `get_variable`, and puts its losses and updates in collections.

    The first call fixes the layer's variable scope, and later calls reuse it.
    """

    _tracks_attributes = False
    _is_legacy_layer = True
    # A Keras layer that holds this one sets it.
    _use_resource_variables = False
    # Attributes are not searched for layers, so a subclass may use this name as it likes.
    _layers: Any = ()

    def __init__(
        self,
        trainable: bool = True,
        name: Any = None,
        dtype: Any = None,
        *,
        _scope: Any = None,
        _reuse: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, dtype, **kwargs)
        self._keras_style = _keras_style
        self._refuse_in_keras_style(scope=_scope, reuse=_reuse)
        self._reuse = _reuse
        self._scope: Any = None
        if _scope:
            self._choose_scope(_scope)

    @property
    def scope_name(self) -> str:
        if self._scope is None:
            raise ValueError(f"layer '{self.name}' has no scope until it is first called")
        return self._scope.name

    def add_weight(  # type: ignore[override]
        self,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        use_resource: bool | None = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
        partitioner: Any = None,
        **kwargs: Any,
    ) -> Any:
        """Gets a variable in the layer's scope."""
        kwargs.update(
            trainable=is_trainable_weight(trainable, synchronization) and self.trainable,
            constraint=constraint,
            partitioner=partitioner,
            use_resource=use_resource or self._use_resource_variables or None,
            synchronization=synchronization,
            aggregation=aggregation,
        )
        if self._keras_style:
            return super().add_weight(name, shape, dtype, initializer, regularizer, **kwargs)
        existing = set(global_variables()) if regularizer else set()
        self._choose_scope(None)
        with self._variable_scope() as scope, name_scope(scope.original_name_scope):
            initializer = scope.initializer if initializer is None else initializer
            dtype = as_dtype(dtype or self.dtype or dtypes.float32).base_dtype
            variable = super().add_weight(
                name, shape, dtype, initializer, getter=get_variable, **kwargs
            )
            if regularizer and existing.isdisjoint(parts_of(variable)):
                self._handle_weight_regularization(name, variable, regularizer)
        return variable

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        """Adds tensors, or functions that give them, to the graph's regularization losses."""
        made = [loss() if callable(loss) else loss for loss in nest.flatten(losses)]
        super().add_loss(made, inputs)

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if "_scope" not in vars(self):
            raise AttributeError(f"{type(self).__name__}.__init__ must call super().__init__()")
        scope = kwargs.pop("scope", None)
        if self._keras_style:
            self._refuse_in_keras_style(scope=scope)
            return super().__call__(inputs, *args, **kwargs)
        self._choose_scope(scope)
        with self._variable_scope() as entered:
            if "scope" in self._call_fn_args:
                kwargs["scope"] = entered
            outputs = super().__call__(inputs, *args, **kwargs)
        for update in self.updates:
            _add_once(GraphKeys.UPDATE_OPS, update)
        return outputs

    def _init_set_name(self, name: Any, zero_based: bool = False) -> None:
        kind = snake_case(type(self).__name__)
        self._name = name if name and isinstance(name, str) else backend.unique_object_name(kind)
        self._base_name = getattr(name, "name", name) or kind

    def _gathered(self, attribute: str) -> list[Any]:
        return []

    def _name_scope(self) -> str:
        return self.name if self._keras_style else self._scope.original_name_scope

    def _add_loss_tensor(self, loss: Any) -> None:
        super()._add_loss_tensor(loss)
        _add_once(GraphKeys.REGULARIZATION_LOSSES, loss)

    def _refuse_in_keras_style(self, **arguments: Any) -> None:
        for name, value in arguments.items():
            if self._keras_style and value is not None:
                raise ValueError(f"a layer in Keras's style takes no {name}, but is given {value}")

    def _choose_scope(self, scope: Any) -> None:
        if self._scope is None:
            # A default name is made unique, which would defeat reuse.
            if scope is None and self._reuse:
                scope = self._base_name
            with variable_scope(scope, default_name=self._base_name) as self._scope:
                pass

    def _variable_scope(self) -> Any:
        reuse = self.built or self._reuse
        return variable_scope(self._scope, reuse=reuse, auxiliary_name_scope=False)


def _add_once(collection: str, item: Any) -> None:
    if item not in get_collection(collection):
        add_to_collection(collection, item)
