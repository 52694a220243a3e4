"""Finds, without running it, the code that importing a program's libraries would run."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

_SERVED = ("__main__", "horovod", "suiro", "tensorflow")
_IMPORTS_TENSORFLOW = re.compile(rb"^(from|import) tensorflow\b", re.MULTILINE)


def imported_by(tree: ast.AST, path: Path) -> set[str]:
    """The modules that the file at `path` imports, but for those that lie beside or above it."""

    def is_own(top: str) -> bool:
        places = (folder / top for folder in path.resolve().parents)
        return any(each.is_dir() or each.with_suffix(".py").is_file() for each in places)

    return {name for name in _imports(tree, "") if name and not is_own(name.partition(".")[0])}


def not_installed(modules: Iterable[str]) -> list[str]:
    """The packages of those of `modules` that cannot be found."""
    tops = {name.partition(".")[0] for name in modules} - {*_SERVED, *sys.stdlib_module_names}
    return sorted(top for top in tops if PathFinder.find_spec(top) is None)


def run_by_importing(modules: Iterable[str]) -> Iterator[tuple[Path, ast.Module]]:
    """Each file then loaded from a library on TensorFlow, with the part that always runs."""
    waiting, seen = sorted(modules), set()
    while waiting:
        name = waiting.pop()
        if name in seen or not name:
            continue
        seen.add(name)
        parent = name.rpartition(".")[0]
        waiting.append(parent)
        if (file := _file_of(name)) is None:
            continue
        try:
            tree = ast.Module(list(_always_run(ast.parse(file.read_bytes()).body)), [])
        except (OSError, SyntaxError, ValueError) as error:
            print(f"{file} was not checked: {error}", file=sys.stderr)
            continue
        waiting += _imports(tree, name if file.name == "__init__.py" else parent)
        yield file, tree


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            yield from (".".join(filter(None, (base, node.module, a.name))) for a in node.names)


def _always_run(statements: list[ast.stmt]) -> Iterator[Any]:
    for each in statements:
        if isinstance(each, ast.ClassDef):
            yield from (*each.decorator_list, *each.bases, *_always_run(each.body))
        elif isinstance(each, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield from (*each.decorator_list, *each.args.defaults)
        elif isinstance(each, ast.With):
            yield from (*each.items, *_always_run(each.body))
        elif not isinstance(each, (ast.If, ast.Try)):
            yield each


def _file_of(module: str) -> Path | None:
    top, *rest = module.split(".")
    if (home := _home_of(top)) is None:
        return None
    place = home.joinpath(*rest)
    return next((f for f in (place / "__init__.py", place.with_suffix(".py")) if f.is_file()), None)


@cache
def _home_of(package: str) -> Path | None:
    """Where it is installed, if it imports TensorFlow."""
    is_other = package not in _SERVED and package not in sys.stdlib_module_names
    spec = PathFinder.find_spec(package) if is_other else None
    if spec is None or not (spec.origin or "").endswith(".py"):
        return None
    file = Path(spec.origin or "")
    home = file.parent if file.name == "__init__.py" else file.with_suffix("")
    files = home.rglob("*.py") if home.is_dir() else [file]
    return home if any(_IMPORTS_TENSORFLOW.search(f.read_bytes()) for f in files) else None
