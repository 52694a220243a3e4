"""The public modules and their names, as the tables in `api` declare them.

A public path starts with "tf". A source is a module under `suiro._src`, written without that
prefix, and is imported only when one of its names is used. A table imports nothing but this, and
does nothing but call `export`, `module` and `borrow`.
"""

from __future__ import annotations

import marshal
import os
import zlib
from contextlib import suppress

PACKAGE = "suiro._src"
_TABLES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "api")


class Declaration:
    """What the tables say of one public module."""

    def __init__(self) -> None:
        self.doc: str | None = None
        self.exports: list[tuple[str, str]] = []  # A source, and some of its names.
        self.aliases: dict[str, tuple[str, str]] = {}  # A source, and its own name for the value.
        self.children: list[str] = []
        self.includes: list[str] = []
        self.borrows: list[str] = []
        self.same_as: str | None = None
        self.forwards_to: str | None = None


_declarations: dict[str, Declaration] = {}
_packed: dict[str, bytes] = {}  # From the index. Each is unpacked when it is first needed.
_lenders: dict[str, dict[str, tuple[str, str]]] = {}  # The members of those borrowed from.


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
    own = _declared(path)
    own.doc = doc or own.doc
    own.includes += includes.split()
    own.same_as = same_as or own.same_as
    own.forwards_to = forwards_to or own.forwards_to


def borrow(path: str, names: str) -> None:
    """Gives a module those of some public names that are supported, unless it has its own.

    `names` is like "tf: add sub=subtract; tf.nn: relu", where `sub` is `tf.subtract`.
    """
    _declared(path).borrows += filter(None, names.split("; "))


def _declared(path: str) -> Declaration:
    if path not in _declarations:
        _declarations[path] = Declaration()
        parent, _, child = path.rpartition(".")
        if parent:
            _declared(parent).children.append(child)
    return _declarations[path]


def load() -> None:
    """Reads the index that the build made, or runs the tables, which is slower, if it is stale."""
    with suppress(FileNotFoundError), open(os.path.join(_TABLES, "index.bin"), "rb") as file:
        checksum, packed = marshal.loads(file.read())
        if checksum == _checksum():
            _packed.update(packed)
            return
    for table in _table_files():
        __import__(f"{PACKAGE}.api.{table.removesuffix('.py')}")


def index() -> bytes:
    """The contents of `api/index.bin`."""
    packed = {path: marshal.dumps(vars(each)) for path, each in declarations().items()}
    return marshal.dumps((_checksum(), packed))


def _table_files() -> list[str]:
    return sorted(file for file in os.listdir(_TABLES) if file[0].isalpha() and file[-3:] == ".py")


def _checksum() -> int:
    checksum = 0
    for table in (__file__, *_table_files()):
        with open(os.path.join(_TABLES, table), "rb", buffering=0) as file:
            checksum = zlib.crc32(file.read(), checksum)
    return checksum


def declaration(path: str) -> Declaration:
    """That of a public module which exists."""
    if path not in _declarations:
        unpacked = Declaration()
        vars(unpacked).update(marshal.loads(_packed[path]))
        _declarations[path] = unpacked
    return _declarations[path]


def declarations() -> dict[str, Declaration]:
    """Every declared module, by its path."""
    return {path: declaration(path) for path in _packed or _declarations}


def members(path: str) -> dict[str, tuple[str, str]]:
    """The source of each name in a public module, and what it is called there."""
    own = declaration(path)
    found = {
        name: origin
        for included in reversed(own.includes)
        for name, origin in members(included).items()
        if not name.startswith("_")
    }
    for name, (lender, lent) in borrowed(path).items():
        if origin := _lendable(lender).get(lent):
            found[name] = origin
    for source, names in own.exports:
        found.update({name: (source, name) for name in names.split()})
    return found | own.aliases


def borrowed(path: str) -> dict[str, tuple[str, str]]:
    """The public module and name that each borrowed name stands for, supported or not."""
    found = {}
    for group in declaration(path).borrows:
        lender, _, names = group.partition(":")
        for name, _, lent in (entry.partition("=") for entry in names.split()):
            found[name] = lender, lent or name
    return found


def _lendable(path: str) -> dict[str, tuple[str, str]]:
    if path not in _lenders:
        exists = path in _packed or path in _declarations
        _lenders[path] = members(declaration(path).same_as or path) if exists else {}
    return _lenders[path]


def submodules(path: str) -> dict[str, str]:
    """The own path of each submodule of a public module."""
    own = declaration(path)
    found: dict[str, str] = {}
    for included in reversed(own.includes):
        found |= submodules(included)
    for child in own.children:
        found[child] = declaration(f"{path}.{child}").same_as or f"{path}.{child}"
    return found


def module_name(path: str) -> str:
    """The `__name__` of the public module with this path."""
    return "suiro" + path.removeprefix("tf")


def shown(path: str) -> str:
    """A path as its users write it."""
    return path.replace("tf.horovod", "horovod.tensorflow")
