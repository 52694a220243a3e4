"""Decides which Python a program was written for, from its files, before any of them runs.

Its files are those that its imports reach, so other scripts in its folder have no say. Imports are
found by patterns, which suit both Pythons and cost far less at every start than a syntax tree.
"""

from __future__ import annotations

import os
import re
import sys
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import product
from types import CodeType

from suiro._src.old_programs import python2

# These start with a fixed word, which makes a search quick.
_IMPORT = r"import(?:\b[ \t]*(\([^()]*\)|[^\n;#]*)|(?:_module|__)\(\s*['\"]([\w.]+)['\"]\s*[,)])"
_BEFORE_IMPORT = r"(?:[^#]*[;:])?[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?"
_PATH_CHANGE = r"sys\.path(?:\.(?:append|extend|insert)\(|(?:\[.*\])? *\+?=)(.*)"
# An `if` that asks for Python's version, with all its branches.
_VERSION_WORDS = ("sys.version", "version_info", "PY2", "PY3", "_py2", "_py3")
_VERSION_TEST = (
    rf"(?m)^([ \t]*)if\b.*(?:{'|'.join(_VERSION_WORDS)}).*\n"
    r"(?:(?:\1(?:[ \t]|else\b|elif\b).*|[ \t]*)\n)*"
)


class Source:
    """`code` is None if Python 3 cannot compile `text`."""

    def __init__(self, path: str, text: bytes | str, code: CodeType | None) -> None:
        self.path, self.text, self.code = path, text, code

    @classmethod
    def of_module(cls, path: str) -> Source:
        loader = python2.Loader("module", path)
        text = loader.get_data(path)
        try:
            code = loader.as_python3("module")
        except (SyntaxError, ValueError):
            return cls(path, text, None)
        python2.compiled_early[path] = text, code
        return cls(path, text, code)


def version_of(start: list[Source], module: str = "") -> int | None:
    """2, 3 or None, for the program that begins with these sources, or else with this module.

    Where some files need Python 2 and others Python 3, it can only have run on the latter.
    """
    sources = list(_reached(start, module))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Compiling has given them once.
        old = next((s for s in sources if python2.needs_python2(s.code, s.text, s.path)), None)
        if old is None:
            return None
        from suiro._src.old_programs.translation import fails_on_python2

        if any(source.code and fails_on_python2(source.text) for source in sources):
            return 3
    if any(source.path != old.path for source in sources):
        reason = f"as {old.path} needs it, the whole program runs as Python 2"
        print(f"suiro: {reason} (see --python3)", file=sys.stderr)
    return 2


def _reached(start: list[Source], module: str) -> Iterator[Source]:
    folders = sys.path[:1] + [folder for folder in sys.path[1:] if not _holds_libraries(folder)]
    folders = [folder for folder in folders if not python2.is_installed(folder)]
    seen = {os.path.abspath(source.path) for source in start}
    waiting = [*start]

    @cache
    def holds(folder: str, top: str) -> bool:
        return any(os.path.exists(os.path.join(folder, top + ending)) for ending in ("", ".py"))

    def add(name: str, places: list[str]) -> None:
        for path in _files(name, [place for place in places if holds(place, name.split(".")[0])]):
            if path not in seen and os.access(path, os.R_OK):
                seen.add(path)
                waiting.append(Source.of_module(path))

    if module:
        add(f"{module}.__main__".lstrip("."), folders)
    for source in waiting:
        yield source
        text = source.text if isinstance(source.text, str) else source.text.decode("latin-1")
        text = text.replace("\r\n", "\n").replace("\\\n", " ")
        home = os.path.dirname(os.path.abspath(source.path))
        folders += [folder for folder in _added_folders(text, home) if folder not in folders]
        for name in _imported(text, source.code):
            if level := len(name) - len(name.lstrip(".")):
                add(name[level:] or "__init__", [os.path.join(home, *[".."] * (level - 1))])
            elif name.partition(".")[0] in sys.stdlib_module_names:
                add(name, folders)
            else:
                add(name, [*folders, home])  # Python 2 also looks beside the file that imports.


def _holds_libraries(folder: str) -> bool:
    """Also true of a folder that `pip install --target` has filled."""
    if python2.is_installed(folder) or not os.access(folder, os.R_OK) or not os.path.isdir(folder):
        return True
    return any(entry.endswith(".dist-info") for entry in os.listdir(folder))


def _imported(text: str, code: CodeType | None) -> Iterator[str]:
    """Dotted names that may be modules. The code's own names rule out what strings hold."""
    if any(word in text for word in _VERSION_WORDS):
        text = re.sub(_VERSION_TEST, "", text)
    names = python2.names_in(code) if code else None
    for found in re.finditer(_IMPORT, text):
        listed, called = found.groups("")
        start = text.rfind("\n", 0, found.start()) + 1
        before = re.fullmatch(_BEFORE_IMPORT, text[start : found.start()])
        package, listed = (before[1], listed) if before else ("", "")
        parts = re.sub(r"#.*|[()]", "", listed).split(",")
        words = [part.split()[0] for part in parts if part.strip()]
        if called:
            yield called
        elif not package:
            yield from (word for word in words if names is None or word in names)
        elif names is None or package.lstrip(".") in names:
            yield from (f"{package}{'.' * bool(package.strip('.'))}{word}" for word in words)


def _added_folders(text: str, home: str) -> Iterator[str]:
    """Those that the file seems to put on sys.path."""
    for line in re.findall(_PATH_CHANGE, text) if "sys.path" in text else ():
        parts = re.findall(r"['\"]([^'\"]*)['\"]", line)
        names = [os.path.join("", *parts), *parts] if parts else ["", ".."]
        for base, name in product((os.getcwd(), home), names):
            folder = os.path.normpath(os.path.join(base, name))
            if os.path.isdir(folder) and not python2.is_installed(folder):
                yield folder


def _files(name: str, folders: list[str]) -> list[str]:
    """The module's file and those of the packages above it, from the first folder that has any."""
    for folder in folders:
        path, found = os.path.abspath(folder), []
        for part in name.split("."):
            path = os.path.join(path, part)
            found += [*filter(os.path.isfile, (f"{path}/__init__.py", f"{path}.py"))][:1]
            if not os.path.isdir(path):
                break
        if found:
            return found
    return []
