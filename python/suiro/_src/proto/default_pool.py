"""Puts the messages where generated code looks for TensorFlow's."""

from __future__ import annotations

import copy
from typing import Any

from google.protobuf import any_pb2, descriptor_pb2, descriptor_pool

from suiro._src.importing import registry


def add_as_tensorflow(schema: Any, package: str) -> Any:
    """Adds the files of `package` to the default pool, and gives that."""
    pool = descriptor_pool.Default()
    files = [copy.deepcopy(file) for file in schema.file if file.name != any_pb2.DESCRIPTOR.name]
    for file in files:
        file.package = "tensorflow"
        _rename_types(file.message_type, package)
        pool.AddSerializedFile(file.SerializeToString())
    # TensorFlow divides them among other files. Each of those names gives them all.
    for folder in registry.submodules("tf.core").values():
        for path in registry.submodules(folder).values():
            front = descriptor_pb2.FileDescriptorProto(
                name=f"tensorflow{path[2:].removesuffix('_pb2').replace('.', '/')}.proto",
                package="tensorflow",
                syntax="proto3",
                dependency=[file.name for file in files],
                public_dependency=range(len(files)),
            )
            pool.AddSerializedFile(front.SerializeToString())
    return pool


def _rename_types(messages: Any, package: str) -> None:
    for message in messages:
        _rename_types(message.nested_type, package)
        for field in message.field:
            if field.type_name:
                field.type_name = field.type_name.replace(f".{package}.", ".tensorflow.")
