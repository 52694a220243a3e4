"""The classes that stand for one kind of variable. What they make is a plain Variable."""

from __future__ import annotations

from typing import Any

from suiro._src.variables.variable import Variable


class _Kind(type):
    use_resource: bool
    parameters: str  # Those that may be given by position.

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if cls.__module__ != __name__:
            raise NotImplementedError(f"suiro does not support subclasses such as {cls.__name__}")
        named = dict(zip(cls.parameters.split()[: len(args)], args, strict=True))
        return Variable(**named, **kwargs, use_resource=cls.use_resource)

    def __instancecheck__(cls, instance: Any) -> bool:
        if cls.__module__ != __name__ or not isinstance(instance, Variable):
            return False
        return cls is VariableV2 or instance._is_resource == cls.use_resource


_FIRST = "initial_value trainable collections validate_shape caching_device name"


class RefVariable(metaclass=_Kind):
    """A variable whose node has a reference as its output."""

    use_resource = False
    parameters = f"{_FIRST} variable_def dtype expected_shape import_scope constraint"


class ResourceVariable(metaclass=_Kind):
    """A variable whose node has a handle as its output."""

    use_resource = True
    parameters = f"{_FIRST} dtype variable_def import_scope constraint"


class VariableV2(metaclass=_Kind):
    """Makes resource variables, though variables of both kinds are its instances."""

    use_resource = True
    parameters = (
        "initial_value trainable validate_shape caching_device name variable_def dtype "
        "import_scope constraint synchronization aggregation shape"
    )


def is_resource_variable(var: Any) -> bool:
    """Whether `var` is a resource variable."""
    return isinstance(var, ResourceVariable)
