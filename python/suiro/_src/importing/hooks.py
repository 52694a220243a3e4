"""Acting on other libraries' modules as they are imported, here and in child processes."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

SPAWN = "multiprocessing.spawn"
CHILD_PATH = os.path.join(os.path.dirname(os.path.abspath(__file__)), "child_path")

# Each changes what multiprocessing sends to a child that it starts afresh.
child_amendments: list[Callable[[dict[str, Any]], None]] = []


def spec_with_callback(
    name: str, path: Sequence[str] | None, callback: Callable[[ModuleType], None]
) -> ModuleSpec | None:
    """The usual spec of a module, whose loading ends with a call of `callback`."""
    spec = PathFinder.find_spec(name, path)
    if spec is not None and spec.loader is not None:
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_with_callback(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:
                callback(module)

        loader.exec_module = execute_with_callback
    return spec


def pass_to_children(spawn: Any) -> None:
    """Puts child_path/tensorflow.py first on the path that multiprocessing gives its children."""
    prepare = spawn.get_preparation_data

    def get_preparation_data(name: str) -> dict[str, Any]:
        data = prepare(name)
        data["sys_path"] = [CHILD_PATH, *data["sys_path"]]
        for amend in child_amendments:
            amend(data)
        return data

    spawn.get_preparation_data = get_preparation_data
