"""Loads the `_pb2` files of protoc before 3.19, which today's protobuf refuses to run."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


def find_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """The spec of such a file, or None for any other."""
    spec = PathFinder.find_spec(name, path)
    if spec is None or not isinstance(spec.loader, SourceFileLoader):
        return None
    source = spec.loader.get_data(spec.loader.path)
    if b"_descriptor.FileDescriptor(" not in source or b"serialized_pb=" not in source:
        return None
    spec.loader = _Loader(name, spec.loader.path)
    return spec


class _Loader(SourceFileLoader):
    """Runs the file's imports, and builds its classes from the description that it holds."""

    def exec_module(self, module: ModuleType) -> None:
        from google.protobuf import descriptor_pool
        from google.protobuf.internal import builder

        tree, members = ast.parse(self.get_data(self.path), self.path), vars(module)
        tree.body, statements = [each for each in tree.body if _is_needed(each)], tree.body
        exec(compile(tree, self.path, "exec"), members)
        file = descriptor_pool.Default().AddSerializedFile(_description(statements))
        members["DESCRIPTOR"] = file
        builder.BuildMessageAndEnumDescriptors(file, members)
        builder.BuildTopDescriptorsAndMessages(file, module.__name__, members)


def _is_needed(statement: ast.stmt) -> bool:
    """Whether it imports something other than the old machinery."""
    if isinstance(statement, ast.ImportFrom) and statement.module == "google.protobuf":
        return statement.names[0].name.endswith("_pb2")
    return isinstance(statement, (ast.Import, ast.ImportFrom))


def _description(statements: list[ast.stmt]) -> bytes:
    nodes = (node for statement in statements for node in ast.walk(statement))
    given = next(n.value for n in nodes if isinstance(n, ast.keyword) and n.arg == "serialized_pb")
    value = ast.literal_eval(given.args[0] if isinstance(given, ast.Call) else given)
    return value.encode("latin-1") if isinstance(value, str) else value
