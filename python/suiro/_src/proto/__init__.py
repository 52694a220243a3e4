"""TensorFlow's protobuf messages, made from src/formats/proto when one is first wanted.

They live in a pool of their own, so TensorFlow can share the process. Where suiro replaces
TensorFlow, they have its names in the default pool, so that other packages' messages can hold them.
"""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache
from typing import Any

from suiro._src.importing import finder

_PACKAGE = "suiro.proto"


@cache
def load() -> tuple[Any, str]:
    """The pool that holds the messages, and their package there."""
    from google.protobuf import descriptor_pb2, descriptor_pool

    with open(os.path.join(os.path.dirname(__file__), "schema.bin"), "rb") as file:
        schema = descriptor_pb2.FileDescriptorSet.FromString(file.read())
    if finder.replaces_tensorflow():
        from suiro._src.proto.default_pool import add_as_tensorflow

        with suppress(TypeError):  # A package has brought its own copy of TensorFlow's.
            return add_as_tensorflow(schema, _PACKAGE), "tensorflow"
    pool = descriptor_pool.DescriptorPool()
    for part in schema.file:
        pool.AddSerializedFile(part.SerializeToString())
    return pool, _PACKAGE


def _message_class(descriptor: Any) -> Any:
    from google.protobuf import message_factory

    message: Any = message_factory.GetMessageClass(descriptor)
    for nested in descriptor.nested_types:
        setattr(message, nested.name, _message_class(nested))
    message.__module__ = __name__
    message.__qualname__ = descriptor.full_name.removeprefix(descriptor.file.package + ".")
    # Protobuf would look for a nested class in the default pool.
    message.__reduce__ = lambda self: (message, (), self.__getstate__())
    return message


def _find(name: str) -> Any:
    from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

    pool, package = load()
    file = pool.FindFileContainingSymbol(f"{package}.{name}")
    if name in file.message_types_by_name:
        return _message_class(file.message_types_by_name[name])
    return EnumTypeWrapper(file.enum_types_by_name[name])


def __getattr__(name: str) -> Any:
    """The message class or enum of that name."""
    try:
        if name[0].isupper():
            return globals().setdefault(name, _find(name))
    except KeyError:
        pass
    raise AttributeError(f"suiro has no message named {name!r}")


def is_message(value: object, name: str) -> bool:
    """Whether `value` is such a message, be it suiro's, TensorFlow's or TensorBoard's."""
    return not isinstance(value, type) and (
        getattr(getattr(value, "DESCRIPTOR", None), "name", None) == name
    )


def serialized(value: Any, name: str, argument: str) -> bytes:
    """The bytes of `value`, which was given as `argument` and must be the message `name`."""
    if not is_message(value, name):
        raise TypeError(f"{argument} must be a {name}, not a {type(value).__name__}")
    return value.SerializeToString()
