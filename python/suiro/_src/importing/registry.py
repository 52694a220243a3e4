"""The public modules and their names, as the tables in `api` declare them.

A public path starts with "tf". A source is a module under `suiro._src`, written without that
prefix, and is imported only when one of its names is used. All tables run at start-up, so they
import nothing but this.
"""

from __future__ import annotations

import os

PACKAGE = "suiro._src"


class Declaration:
    """What the tables say of one public module."""

    def __init__(self) -> None:
        self.doc: str | None = None
        self.exports: list[tuple[str, str]] = []  # A source, and some of its names.
        self.aliases: dict[str, tuple[str, str]] = {}  # A source, and its own name for the value.
        self.children: list[str] = []
        self.includes: list[str] = []
        self.same_as: str | None = None
        self.forwards_to: str | None = None


_declarations: dict[str, Declaration] = {}


def export(source: str, names: str, *, to: str = "", alias: str = "") -> None:
    """Declares all the public paths of `names`, which the module `source` defines.

    `to` lists the modules that hold them under these names. For a single name, `alias` lists whole
    paths that spell it otherwise. Spaces separate the items of each list.
    """
    for path in to.split():
        _declared(path).exports.append((source, names))
    for path in alias.split():
        if " " in names:
            raise ValueError(f"{path} can be the alias of one name, not of {names!r}")
        parent, _, name = path.rpartition(".")
        _declared(parent).aliases[name] = (source, names)


def module(
    path: str,
    doc: str | None = None,
    *,
    includes: str = "",
    same_as: str | None = None,
    forwards_to: str | None = None,
) -> None:
    """Says more of a public module than `export` does, or declares an empty one.

    It gains the submodules and the names, but for those with a leading underscore, of the public
    modules that it `includes`. With `same_as`, it is another path to that public module. If its
    names are known only at run time, it `forwards_to` a source whose `dir` lists them.
    """
    declaration = _declared(path)
    declaration.doc = doc or declaration.doc
    declaration.includes += includes.split()
    declaration.same_as = same_as or declaration.same_as
    declaration.forwards_to = forwards_to or declaration.forwards_to


def _declared(path: str) -> Declaration:
    if path not in _declarations:
        _declarations[path] = Declaration()
        parent, _, child = path.rpartition(".")
        if parent:
            _declared(parent).children.append(child)
    return _declarations[path]


def load_tables() -> None:
    folder = os.path.join(os.path.dirname(os.path.dirname(__file__)), "api")
    for file in sorted(os.listdir(folder)):
        if file.endswith(".py") and file[0].isalpha():
            __import__(f"{PACKAGE}.api.{file.removesuffix('.py')}")


def declarations() -> dict[str, Declaration]:
    """Every declared module, by its path."""
    return _declarations


def members(path: str) -> dict[str, tuple[str, str]]:
    """The source of each name in a public module, and what it is called there."""
    declaration = _declarations[path]
    found = {
        name: origin
        for included in reversed(declaration.includes)
        for name, origin in members(included).items()
        if not name.startswith("_")
    }
    for source, names in declaration.exports:
        found.update({name: (source, name) for name in names.split()})
    return found | declaration.aliases


def submodules(path: str) -> dict[str, str]:
    """The own path of each submodule of a public module."""
    declaration = _declarations[path]
    found: dict[str, str] = {}
    for included in reversed(declaration.includes):
        found |= submodules(included)
    for child in declaration.children:
        found[child] = _declarations[f"{path}.{child}"].same_as or f"{path}.{child}"
    return found


def module_name(path: str) -> str:
    """The `__name__` of the public module with this path."""
    return "suiro" + path.removeprefix("tf")


def shown(path: str) -> str:
    """A path as its users write it."""
    return path.replace("tf.horovod", "horovod.tensorflow")
