"""How a layer comes to own the layers and variables in its attributes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from suiro._src.keras import backend
from suiro._src.variables.variable import Variable


def has_weights(value: Any) -> bool:
    """Whether it is a layer, or behaves as one."""
    kind = type(value)
    return hasattr(kind, "trainable_weights") and hasattr(kind, "non_trainable_weights")


def unique(items: Iterable[Any]) -> list[Any]:
    """Each object once, where it first occurs."""
    return list({id(item): item for item in items}.values())


def _leaves(values: Iterable[Any], seen: set[int]) -> Iterator[Any]:
    """As in TensorFlow, a dict is read in the order of its keys, and a tuple is not read."""
    for value in values:
        if not isinstance(value, (list, dict)):
            yield value
        elif id(value) not in seen:
            seen.add(id(value))
            yield from _leaves(value if isinstance(value, list) else _by_key(value), seen)


def _by_key(mapping: dict[Any, Any]) -> list[Any]:
    try:
        return [mapping[key] for key in sorted(mapping)]
    except TypeError:
        return list(mapping.values())


class Owner:
    """Notes the order in which attributes are set, which is the order of the weights.

    Lists and dicts are read when asked about, so they may be filled later.
    """

    _tracks_attributes = True
    _untracked = frozenset(
        ["_trainable_weights", "_non_trainable_weights", "_initial_weights", "_input_spec"]
        + ["_updates", "_losses", "_callable_losses", "_metrics"]
        + ["_inbound_nodes", "_outbound_nodes"]
    )
    _parts: dict[str, Any]
    _weights_by_name: dict[str, Any]
    _trainable_weights: list[Any]
    _non_trainable_weights: list[Any]

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        # A subclass may set attributes before it calls `super().__init__`.
        self = super().__new__(cls)
        vars(self).update(
            _parts={}, _weights_by_name={}, _trainable_weights=[], _non_trainable_weights=[]
        )
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        try:
            super().__setattr__(name, value)
        except AttributeError:
            if getattr(getattr(type(self), name, None), "fset", True):
                raise
            raise AttributeError(
                f'Can\'t set the attribute "{name}" of {type(self).__name__}, which is a read-only '
                "property; give yours another name"
            ) from None
        if not self._tracks_attributes or name in self._untracked or name not in vars(self):
            return
        if name in self._parts and self._parts[name] is not value:
            self._disown(name)
        if has_weights(value):
            self._parts[name] = value
            if hasattr(value, "_use_resource_variables"):
                value._use_resource_variables = True
        elif isinstance(value, (Variable, list, dict, tuple)) or hasattr(type(value), "_tracked"):
            self._parts[name] = value
            self._own_variables_in(value if isinstance(value, tuple) else [value])
            for leaf in _leaves([value], set()):
                if hasattr(type(leaf), "_use_resource_variables"):
                    leaf._use_resource_variables = True

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        if name in self._parts:
            self._disown(name)

    def _own(self, variable: Any, trainable: bool) -> None:
        owned = self._trainable_weights + self._non_trainable_weights
        if not any(variable is each for each in owned):
            (self._trainable_weights if trainable else self._non_trainable_weights).append(variable)
            backend.track_variable(variable)

    def _disown(self, name: str) -> None:
        old = self._parts.pop(name)
        if isinstance(old, Variable) and not any(old is each for each in self._parts.values()):
            for weights in (self._trainable_weights, self._non_trainable_weights):
                weights[:] = [each for each in weights if each is not old]

    @property
    def _layers(self) -> list[Any]:
        return self._attribute_layers()

    def _attribute_layers(self) -> list[Any]:
        return unique(filter(has_weights, _leaves(self._parts.values(), set())))

    def _own_weights(self) -> tuple[list[Any], list[Any]]:
        """The trainable and the other variables that belong to no layer inside it."""
        self._own_variables_in(self._parts.values())
        return list(self._trainable_weights), list(self._non_trainable_weights)

    def _own_variables_in(self, values: Iterable[Any]) -> None:
        for leaf in _leaves(values, set()):
            # The result of a write is also a Variable.
            if isinstance(leaf, Variable) and not hasattr(leaf, "_write"):
                self._own(leaf, leaf.trainable)

    def _gathered(self, attribute: str) -> list[Any]:
        return [each for layer in self._layers for each in getattr(layer, attribute, ())]

    def _tracked(self) -> dict[str, Any]:
        return self._weights_by_name | self._parts
