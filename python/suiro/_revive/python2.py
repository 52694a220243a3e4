"""Loads a program's own Python 2 files by translating them in memory."""

from __future__ import annotations

import os
import sys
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


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


class Loader(machinery.SourceFileLoader):
    """A translation is never cached, so that plain `python` is not affected."""

    # One file that needs Python 2 shows that the whole program ran on it.
    _program_is_python2 = False

    def exec_module(self, module: ModuleType) -> None:
        self.run(lambda: self.get_code(self.name), vars(module))

    def run(self, compiled: Any, members: dict[str, Any]) -> None:
        """Executes this file's translation if it is Python 2, or else what `compiled` gives."""
        try:
            code = compiled()
        except SyntaxError as error:
            code = self._translation(members)
            if code is None:
                raise error.with_traceback(None) from None
        else:
            if code.co_names and (Loader._program_is_python2 or self._needs_python2(code)):
                code = self._translation(members) or code
        members.update({name: _LOST_BUILTINS[name] for name in _names(code) & set(_LOST_BUILTINS)})
        exec(code, members)

    def _needs_python2(self, code: CodeType) -> bool:
        if _HINTS.isdisjoint(code.co_names):
            return False
        from suiro._revive.translation import fails_on_python3

        return fails_on_python3(self.get_data(self.path), _HINTS)

    def _translation(self, members: dict[str, Any]) -> CodeType | None:
        from suiro._revive.translation import translated

        code = translated(self.get_data(self.path), self.path, members)
        Loader._program_is_python2 |= code is not None
        return code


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
    """Uses Loader for the folders that are searched from now on."""
    sys.path_hooks.insert(0, _find_in)
    sys.path_importer_cache.pop(sys.path[0], None)
