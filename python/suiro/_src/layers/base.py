"""The base of layers and recurrent cells: scopes, variables, losses and updates."""

from __future__ import annotations

import copy
import inspect
import weakref
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from suiro._src.framework import (
    GraphKeys,
    Operation,
    Tensor,
    TensorShape,
    add_to_collection,
    as_dtype,
    convert_to_tensor,
    dtypes,
    get_collection,
    get_default_graph,
    name_scope,
)
from suiro._src.keras import initializers
from suiro._src.ops import array_ops, cast_ops
from suiro._src.util import nest
from suiro._src.util.naming import snake_case
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.variable import Variable
from suiro._src.variables.variable_collections import global_variables
from suiro._src.variables.variable_scope import VariableScope, variable_scope

_name_counts: weakref.WeakKeyDictionary[Any, Counter[str]] = weakref.WeakKeyDictionary()


@dataclass
class InputSpec:
    """What a layer requires of an input. `axes` maps an axis to its size."""

    dtype: Any = None
    shape: Any = None
    ndim: int | None = None
    max_ndim: int | None = None
    min_ndim: int | None = None
    axes: dict[int, Any] | None = None

    def _unmet_by(self, x: Any) -> str | None:
        rank = x.shape.ndims
        if self.dtype is not None and x.dtype.base_dtype != as_dtype(self.dtype):
            return f"dtype {as_dtype(self.dtype).name}"
        if self.ndim is not None and rank != self.ndim:
            return f"rank {self.ndim}"
        if self.min_ndim is not None and (rank is None or rank < self.min_ndim):
            return f"a rank of at least {self.min_ndim}"
        if self.max_ndim is not None and (rank is None or rank > self.max_ndim):
            return f"a rank of at most {self.max_ndim}"
        if self.shape is not None and not x.shape.is_compatible_with(self.shape):
            return f"shape {self.shape}"
        for axis, size in (self.axes or {}).items():
            if not x.shape[int(axis)].is_compatible_with(size):
                return f"size {size} on axis {axis}"
        return None


class Layer:
    """Makes its variables in `build` when first called, and its nodes in `call` each time.

    The first call fixes the layer's variable scope, and later calls reuse it.
    """

    def __init__(
        self,
        trainable: bool = True,
        name: Any = None,
        dtype: Any = None,
        *,
        activity_regularizer: Callable[[Any], Any] | None = None,
        input_shape: Any = None,  # Matters only to Keras models.
        _scope: Any = None,
        _reuse: Any = None,
    ) -> None:
        self.trainable = trainable
        self.built = False
        self.input_spec: Any = None
        self.activity_regularizer = activity_regularizer
        self._dtype = None if dtype is None else as_dtype(dtype).name
        self._reuse = _reuse
        self._trainable_weights: list[Any] = []
        self._non_trainable_weights: list[Any] = []
        self._weights_by_name: dict[str, Any] = {}
        self._losses: list[Any] = []
        self._updates: list[Any] = []
        kind = snake_case(type(self).__name__)
        self._name = name if name and isinstance(name, str) else _numbered(kind)
        self._base_name = getattr(name, "name", name) or kind
        self._call_takes_scope = "scope" in inspect.signature(self.call).parameters
        self._scope: Any = None
        if _scope:
            self._choose_scope(_scope)

    @property
    def name(self) -> str:
        return self._name

    @property
    def dtype(self) -> str | None:
        return self._dtype

    @property
    def scope_name(self) -> str:
        if self._scope is None:
            raise ValueError(f"layer '{self.name}' has no scope until it is first called")
        return self._scope.name

    @property
    def trainable_weights(self) -> list[Any]:
        return list(self._trainable_weights) if self.trainable else []

    @property
    def non_trainable_weights(self) -> list[Any]:
        frozen = [] if self.trainable else self._trainable_weights
        return frozen + self._non_trainable_weights

    @property
    def weights(self) -> list[Any]:
        return self.trainable_weights + self.non_trainable_weights

    @property
    def variables(self) -> list[Any]:
        return self.weights

    @property
    def trainable_variables(self) -> list[Any]:
        return self.trainable_weights

    @property
    def non_trainable_variables(self) -> list[Any]:
        return self.non_trainable_weights

    @property
    def losses(self) -> list[Any]:
        return list(self._losses)

    @property
    def updates(self) -> list[Any]:
        return list(self._updates) if self.trainable else []

    def build(self, input_shape: Any) -> None:
        """Makes the variables. Subclasses override it."""
        self.built = True

    def call(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Builds the nodes. Subclasses override it."""
        return inputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        """The static shape of the result for an input of this shape."""
        raise NotImplementedError(f"{type(self).__name__} does not define compute_output_shape")

    def count_params(self) -> int:
        """The number of elements in all of the variables."""
        if not self.built:
            raise ValueError(f"layer '{self.name}' has no variables until it is first called")
        return sum(weight.shape.num_elements() for weight in self.weights)

    def add_weight(
        self,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Callable[[Any], Any] | None = None,
        trainable: bool | None = None,
        constraint: Any = None,
        use_resource: bool | None = None,
        **options: Any,
    ) -> Any:
        """Gets a variable in the layer's scope. Further options go to `get_variable`."""
        dtype = as_dtype(dtype or self.dtype or dtypes.float32).base_dtype
        self._dtype = self._dtype or dtype.name
        trainable = self.trainable and (trainable is None or trainable)
        existing = set(global_variables()) if regularizer else set()
        self._choose_scope(None)
        with self._variable_scope() as scope, name_scope(scope.original_name_scope):
            variable = get_variable(
                name,
                () if shape is None else shape,
                dtype,
                initializers.get(initializer),
                trainable=trainable,
                constraint=constraint,
                use_resource=use_resource,
                **options,
            )
            for part in parts_of(variable):
                if regularizer and part not in existing:
                    with name_scope(f"{name}/Regularizer"):
                        self.add_loss(regularizer(part))
                self._own(part, trainable)
        self._weights_by_name[name] = variable
        return variable

    def add_variable(self, *args: Any, **kwargs: Any) -> Any:
        """Another name for `add_weight`."""
        return self.add_weight(*args, **kwargs)

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        """Adds tensors, or functions that give them, to the graph's regularization losses."""
        for loss in nest.flatten(losses):
            loss = loss() if callable(loss) else loss
            if loss is not None:
                self._losses.append(convert_to_tensor(loss))
                _add_once(GraphKeys.REGULARIZATION_LOSSES, self._losses[-1])

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """Adds ops, or functions that give them, to those that a call puts in UPDATE_OPS."""
        for update in nest.flatten(updates):
            update = update() if callable(update) else update
            self._updates.append(getattr(update, "op", update))

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Another way to call the layer."""
        return self(inputs, *args, **kwargs)

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if "_scope" not in vars(self):
            raise AttributeError(f"{type(self).__name__}.__init__ must call super().__init__()")
        self._choose_scope(kwargs.pop("scope", None))
        with self._variable_scope() as entered:
            if self._call_takes_scope:
                kwargs["scope"] = entered
            if any(map(_is_plain_value, nest.flatten(inputs))):
                inputs = nest.map_structure(_plain_value_to_tensor, inputs)
            self._check_inputs(inputs)
            with name_scope(entered.original_name_scope):
                if not self.built:
                    self._build_for(inputs)
                outputs = self.call(inputs, *args, **kwargs)
                if outputs is None:
                    raise ValueError(f"{type(self).__name__}.call returned None, not tensors")
                self._regularize_activity(outputs)
        for update in self.updates:
            _add_once(GraphKeys.UPDATE_OPS, update)
        return outputs

    def __deepcopy__(self, memo: dict[int, Any]) -> Layer:
        """The copy shares whatever belongs to the graph, and its scope."""
        result = memo[id(self)] = copy.copy(self)
        for key, value in vars(self).items():
            for leaf in nest.flatten(value):
                if isinstance(leaf, (Tensor, Operation, Variable, VariableScope)):
                    memo[id(leaf)] = leaf
            setattr(result, key, copy.deepcopy(value, memo))
        return result

    def _tracked(self) -> dict[str, Any]:
        return self._weights_by_name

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

    def _own(self, variable: Any, trainable: bool) -> None:
        owned = self._trainable_weights if trainable else self._non_trainable_weights
        if not any(variable is other for other in owned):
            owned.append(variable)

    def _check_inputs(self, inputs: Any) -> None:
        if not self.input_spec:
            return
        specs, tensors = nest.flatten(self.input_spec), nest.flatten(inputs)
        if len(specs) != len(tensors):
            raise ValueError(f"layer '{self.name}' takes {len(specs)} inputs, not {len(tensors)}")
        for spec, x in zip(specs, tensors):
            if not hasattr(x, "shape"):
                raise TypeError(f"layer '{self.name}' takes a tensor, not {x!r}")
            need = spec and spec._unmet_by(x)
            if need:
                raise ValueError(
                    f"layer '{self.name}' needs an input with {need}, but '{x.name}' is "
                    f"{x.dtype.base_dtype.name} of shape {x.shape}"
                )

    def _build_for(self, inputs: Any) -> None:
        leaves = nest.flatten(inputs)
        if self._dtype is None and leaves and hasattr(leaves[0], "dtype"):
            self._dtype = leaves[0].dtype.base_dtype.name
        shaped = all(hasattr(leaf, "shape") for leaf in leaves)
        self.build(nest.map_structure(lambda x: x.shape, inputs) if shaped else None)
        self.built = True

    def _known_size(self, input_shape: Any, axis: int) -> int:
        """The size of an axis that a variable's shape depends on."""
        shape = TensorShape(input_shape)
        size = shape[axis].value
        if size is None:
            raise ValueError(
                f"layer '{self.name}' must know the size of axis {axis} to make its variables, "
                f"but its input has shape {shape}; give the size with set_shape or reshape"
            )
        return size

    def _regularize_activity(self, outputs: Any) -> None:
        if self.activity_regularizer:
            with name_scope("ActivityRegularizer"):
                for output in nest.flatten(outputs):
                    loss = self.activity_regularizer(output)
                    self.add_loss(loss / cast_ops.cast(array_ops.shape(output)[0], loss.dtype))


def as_function(layer_class: type[Layer], name: str, has_variables: bool = True) -> Any:
    """The function that takes an input and the class's arguments, and applies a new layer."""
    positional = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter("inputs", positional)]
    for owner in layer_class.__mro__:
        if "__init__" in vars(owner):
            own = inspect.signature(owner).parameters.values()
            parameters += [parameter for parameter in own if parameter.kind == positional]
            # A constructor's *args are the positional parameters of its base.
            if not any(parameter.kind == parameter.VAR_POSITIONAL for parameter in own):
                break
    if has_variables:
        parameters.append(inspect.Parameter("reuse", positional, default=None))
    signature = inspect.Signature(parameters)

    def function(*args: Any, **kwargs: Any) -> Any:
        try:
            options = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{name}(): {error}") from None
        inputs = options.pop("inputs")
        if has_variables:
            options.update(_scope=options.get("name"), _reuse=options.pop("reuse", None))
        return layer_class(**options)(inputs)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = layer_class.__doc__
    vars(function)["__signature__"] = signature
    return function


def parts_of(variable: Any) -> list[Any]:
    """The parts of a partitioned variable, or else the variable alone."""
    return list(variable) if hasattr(variable, "_get_variable_list") else [variable]


def _numbered(kind: str) -> str:
    counts = _name_counts.setdefault(get_default_graph(), Counter())
    counts[kind] += 1
    return f"{kind}_{counts[kind]}"


def _is_plain_value(value: Any) -> bool:
    return isinstance(value, (np.ndarray, float, int))


def _plain_value_to_tensor(value: Any) -> Any:
    return convert_to_tensor(value) if _is_plain_value(value) else value


def _add_once(collection: str, item: Any) -> None:
    if item not in get_collection(collection):
        add_to_collection(collection, item)
