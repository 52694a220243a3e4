"""Loads a Python 2 program's own files by translating them in memory."""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Callable
from importlib import machinery
from types import CodeType, ModuleType
from typing import Any

_LOST_BUILTINS = {"xrange": range, "raw_input": input}

# A file that has none of these names is not searched for statements that only Python 2 can run.
_HINTS = frozenset(
    [
        "BaseHTTPServer",
        "ConfigParser",
        "HTMLParser",
        "Queue",
        "SocketServer",
        "StringIO",
        "Tkinter",
        "__builtin__",
        "cPickle",
        "cStringIO",
        "httplib",
        "ifilter",
        "imap",
        "izip",
        "izip_longest",
        "setdefaultencoding",
        "urllib2",
        "urlparse",
    ]
)

# The program's Python, set before it starts: 2, 3, or None if nothing showed which.
version: int | None = None
# The source and code of each file that was read to find that out, so that none is compiled twice.
compiled_early: dict[str, tuple[bytes, CodeType]] = {}


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def lost_builtins(code: CodeType) -> dict[str, Any]:
    return {name: _LOST_BUILTINS[name] for name in names_in(code) & set(_LOST_BUILTINS)}


def needs_python2(code: CodeType | None, source: bytes | str, path: str) -> bool:
    """Whether only Python 2 can run a source. `code` is None if Python 3 cannot compile it."""
    if code is not None and _HINTS.isdisjoint(code.co_names):
        return False
    from suiro._src.old_programs import translation

    if code is None:
        return translation.translated(source, path) is not None
    return translation.fails_on_python3(source, _HINTS)


class Loader(machinery.SourceFileLoader):
    """A translation is never cached, so that plain `python` is not affected."""

    def exec_module(self, module: ModuleType) -> None:
        code = self.chosen(lambda: self.as_python3(self.name))
        vars(module).update(lost_builtins(code))
        exec(code, vars(module))

    def get_code(self, fullname: str) -> CodeType:
        """For runpy, which makes the globals of a main module itself."""
        code = self.chosen(lambda: self.as_python3(fullname))
        vars(builtins).update(lost_builtins(code))
        return code

    def as_python3(self, fullname: str) -> Any:
        source, code = compiled_early.pop(self.path, (None, None))
        return code if code and source == self.get_data(self.path) else super().get_code(fullname)

    def chosen(self, as_python3: Callable[[], CodeType]) -> CodeType:
        """This file's translation if it is due one, or else what `as_python3` gives."""
        try:
            code = as_python3()
        except SyntaxError as error:
            if translation := self._translation(None):
                return translation
            raise error.with_traceback(None) from None
        return self._translation(code) or code

    def _translation(self, code: CodeType | None) -> CodeType | None:
        if code is not None and not code.co_names:
            return None
        if version != 2 and not needs_python2(code, self.get_data(self.path), self.path):
            return None
        if version is None:
            print(
                f"suiro: {self.path} needs Python 2, but the program has started as Python 3. Run "
                "it with --python2, or with --python3 to translate only such files",
                file=sys.stderr,
            )
            return None
        from suiro._src.old_programs.translation import allow_setdefaultencoding, translated

        allow_setdefaultencoding()
        translation = translated(self.get_data(self.path), self.path)
        if translation:
            print(f"suiro: {self.path} is Python 2; running a translation of it", file=sys.stderr)
        return translation


def is_installed(path: str) -> bool:
    """Whether a file or folder belongs to Python, suiro or a library, and not to the program."""
    homes = tuple(
        os.path.dirname(sys.modules[name].__file__ or "") + os.sep for name in ("os", "suiro")
    )
    path = os.path.abspath(path) + os.sep
    return path.startswith(homes) or not {"site-packages", "dist-packages"}.isdisjoint(
        path.split(os.sep)
    )


def _find_in(folder: str) -> Any:
    if is_installed(folder) or not os.path.isdir(folder or "."):
        raise ImportError("only the program's own folders are translated")
    return machinery.FileFinder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (Loader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )


def install() -> None:
    """Uses Loader for the program's own folders from now on."""
    sys.path_hooks.insert(0, _find_in)
    for folder in [folder for folder in sys.path_importer_cache if not is_installed(folder)]:
        del sys.path_importer_cache[folder]
