"""`suiro check`: finds the TensorFlow names in source files that suiro lacks, running nothing."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from suiro._src.cli import libraries, notebook

# These exist only to explain that they are not supported.
_REFUSING = ("enable_eager_execution", "enable_v2_behavior")
# Methods that suiro lacks, whose names leave no doubt of the class.
_METHODS = {"partial_run": "Session", "partial_run_setup": "Session"}


def check(paths: list[str]) -> int:
    """Prints each missing name with its first place in each file, and gives the exit status."""
    missing: set[str] = set()
    unread = files = 0
    imported: set[str] = set()
    for path in _files(paths):
        try:
            trees = _parsed(path)
        except (OSError, SyntaxError, ValueError) as error:
            print(f"{path}: cannot be read: {error}", file=sys.stderr)
            unread += 1
            continue
        files += 1
        missing |= _report(path, trees)
        imported |= libraries.imported_by(trees, path)
    for name in libraries.not_installed(imported):
        print(f"{name} is not installed, so it was not checked", file=sys.stderr)
    for path, statements in libraries.run_by_importing(imported):
        missing |= _report(path, statements, is_library=True)
    print(f"files checked: {files}; unsupported names: {len(missing)}")
    return 2 if unread else 1 if missing else 0


def _report(path: Path, tree: ast.AST, is_library: bool = False) -> set[str]:
    lacking = {}
    for line, name in sorted(_uses(tree), reverse=True):
        if absent := _first_missing(name):
            lacking[absent] = line
    for absent, line in sorted(lacking.items(), key=lambda item: item[1]):
        print(f"{path}:{line}: {absent}" + " (as the library is imported)" * is_library)
    return set(lacking)


def _files(paths: list[str]) -> Iterator[Path]:
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        for file in sorted(path.rglob("*")):
            parts = file.relative_to(path).parts
            foreign = any(part.startswith(".") or part == "site-packages" for part in parts)
            if file.suffix in (".py", ".ipynb") and file.is_file() and not foreign:
                yield file


def _parsed(path: Path) -> ast.AST:
    """A notebook's lines are numbered through its code cells."""
    if path.suffix == ".ipynb":
        cells = notebook.code_cells(path.read_bytes())
        text = "\n".join(notebook.as_python(cell, lambda magic: None) for cell in cells)
    else:
        text = decode_source(path.read_bytes())
    try:
        return ast.parse(text, str(path))
    except SyntaxError:
        from suiro._src.old_programs.translation import syntax_tree

        if (tree := syntax_tree(text, str(path))) is None:
            raise
        return tree


def _dotted(node: ast.AST, aliases: dict[str, str]) -> str | None:
    if isinstance(node, ast.Attribute):
        owner = _dotted(node.value, aliases)
        return owner and f"{owner}.{node.attr}"
    return aliases.get(node.id) if isinstance(node, ast.Name) else None


def _uses(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """The line and full name of everything that is imported from TensorFlow, or reached in it."""
    aliases: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)) and not getattr(node, "level", 0):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                name = (prefix + alias.name).removesuffix(".*")
                if name.partition(".")[0] == "tensorflow":
                    aliases[alias.asname or alias.name] = name
                    aliases["tensorflow"] = "tensorflow"
                    yield node.lineno, name
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Name(target)], value) if full := _dotted(value, aliases):
                aliases.setdefault(target, full)
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ctx=ast.Load()) if full := _dotted(node, aliases):
                yield node.lineno, full
            case ast.Attribute(attr=method) if method in _METHODS:
                yield node.lineno, f"tensorflow.{_METHODS[method]}.{method}"


def _first_missing(name: str) -> str | None:
    """The shortest prefix of `name` that does not exist. Members of objects are not judged."""
    parts = name.split(".")[1:]
    owner: Any = sys.modules["suiro"]
    for count, part in enumerate(parts, 1):
        if not isinstance(owner, (ModuleType, type)):
            return None
        if part in _REFUSING or not hasattr(owner, part):
            return ".".join(["tf", *parts[:count]])
        owner = getattr(owner, part)
    return None
