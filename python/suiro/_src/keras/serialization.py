"""Turns Keras's objects into names and configs, and back."""

from __future__ import annotations

from collections.abc import Mapping
from types import ModuleType
from typing import Any

from suiro._src.util.naming import snake_case

to_snake_case = snake_case

_custom_objects: dict[str, Any] = {}


class CustomObjectScope:
    """A scope in which these dicts' names are known when objects are deserialized."""

    def __init__(self, *args: Mapping[str, Any]) -> None:
        self.custom_objects = args

    def __enter__(self) -> CustomObjectScope:
        self._outer = dict(_custom_objects)
        for objects in self.custom_objects:
            _custom_objects.update(objects)
        return self

    def __exit__(self, *exception: object) -> None:
        _custom_objects.clear()
        _custom_objects.update(self._outer)


def custom_object_scope(*args: Mapping[str, Any]) -> CustomObjectScope:
    """A CustomObjectScope."""
    return CustomObjectScope(*args)


def get_custom_objects() -> dict[str, Any]:
    """The dict of the names that deserializing knows besides Keras's own. It may be changed."""
    return _custom_objects


def serialize_keras_object(instance: Any) -> Any:
    """An object's class name and config, or a function's name."""
    if instance is None:
        return None
    if hasattr(instance, "get_config"):
        return {"class_name": type(instance).__name__, "config": instance.get_config()}
    if hasattr(instance, "__name__"):
        return instance.__name__
    raise ValueError(f"Cannot serialize {instance!r}: it has neither get_config() nor a __name__")


def _look_up(name: str, module_objects: Any, custom_objects: Any, kind: str) -> Any:
    for known in (custom_objects, _custom_objects, module_objects):
        if known and known.get(name) is not None:
            return known[name]
    raise ValueError(
        f"Unknown {kind}: {name}. If it is your own, pass custom_objects={{{name!r}: ...}}"
    )


def class_and_config_for_serialized_keras_object(
    config: Any,
    module_objects: Any = None,
    custom_objects: Any = None,
    printable_module_name: str = "object",
) -> tuple[Any, Any]:
    """The class that `config` names, and the config for it."""
    if not (isinstance(config, dict) and "class_name" in config and "config" in config):
        raise ValueError(f"Improper config format: {config!r} needs a class_name and a config")
    found = _look_up(config["class_name"], module_objects, custom_objects, printable_module_name)
    return found, config["config"]


def deserialize_keras_object(
    identifier: Any,
    module_objects: Any = None,
    custom_objects: Any = None,
    printable_module_name: str = "object",
) -> Any:
    """The object that a config or a name stands for. A class that is named is instantiated."""
    where = module_objects, custom_objects, printable_module_name
    if identifier is None:
        return None
    if isinstance(identifier, str):
        found = _look_up(identifier, *where)
        return found() if isinstance(found, type) else found
    if not isinstance(identifier, dict):
        raise ValueError(f"Could not interpret serialized {printable_module_name}: {identifier!r}")
    kind, config = class_and_config_for_serialized_keras_object(identifier, *where)
    if hasattr(kind, "from_config") and has_arg(kind.from_config, "custom_objects"):
        return kind.from_config(
            config, custom_objects={**_custom_objects, **(custom_objects or {})}
        )
    with CustomObjectScope(custom_objects or {}):
        return kind.from_config(config) if hasattr(kind, "from_config") else kind(**config)


class Catalog:
    """The built-in objects of one kind by name, which give a module its `get` and `deserialize`."""

    def __init__(self, kind: str, *objects: Any, **aliases: Any) -> None:
        self._kind = kind
        self.by_name = {**{each.__name__: each for each in objects}, **aliases}

    def deserialize(self, config: Any, custom_objects: Any = None) -> Any:
        """The object that a name or a config stands for."""
        return deserialize_keras_object(config, self.by_name, custom_objects, self._kind)

    def get(self, identifier: Any) -> Any:
        """The same, but None and callables are given back as they are."""
        if identifier is None or callable(identifier):
            return identifier
        if not isinstance(identifier, (str, dict)):
            raise ValueError(f"Could not interpret {self._kind} identifier: {identifier!r}")
        return self.deserialize(identifier)


def defined_in(*modules: ModuleType) -> dict[str, Any]:
    """The public functions and classes that these modules define, under all their names."""
    return {
        name: value
        for module in modules
        for name, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__ and not name.startswith("_")
    }


def has_arg(fn: Any, name: str, accept_all: bool = False) -> bool:
    """Whether `fn` has a parameter of this name or, if `accept_all`, takes any keyword."""
    import inspect

    parameters = inspect.signature(fn).parameters.values()
    return any(
        accept_all if each.kind is each.VAR_KEYWORD else each.name == name for each in parameters
    )


def to_list(x: Any) -> list[Any]:
    """`x` if it is a list, and otherwise a list of it."""
    return x if isinstance(x, list) else [x]
