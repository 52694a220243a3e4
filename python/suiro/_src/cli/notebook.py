"""Runs the code cells of a Jupyter notebook, in order and in one namespace."""

from __future__ import annotations

import ast
import io
import json
import linecache
import os
import re
import subprocess
import sys
import time
import tokenize
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType
from typing import Any

from suiro._src.old_programs import python2, survey

_MAGIC = re.compile(r"([ \t]*)(?:([\w.]+) *= *(?=[!%]))?(!|%\w+|\?|[\w.]+\?+$) *(.*)")
_FUTURE = re.compile(r"(?m)^from __future__ import +([\w, ]+|\([^)]*\))")
_HELPER = "__notebook_magic__"
# These change only what Jupyter shows, or install packages, such as TensorFlow itself.
_SKIPPED = re.compile(
    r"%(aimport|autoreload|autosave|config|conda|html|javascript|latex|load_ext|ls|markdown|"
    r"matplotlib|pdb|pip|precision|pwd|reload_ext|tensorboard|tensorflow_version|watermark|whos?|"
    r"xmode)\b|[\w.]*\?|! *(\S*python\S* -m )?(pip3?|conda) +(-\S+ +)*(un)?install\b"
)


def code_cells(contents: bytes) -> list[str]:
    """Raises ValueError unless `contents` are those of a notebook in Python."""
    return _read(contents)[0]


def _read(contents: bytes) -> tuple[list[str], bool]:
    """The code cells, and whether the notebook's kernel was Python 2."""
    try:
        notebook = json.loads(contents)
        sheets = notebook.get("worksheets", [notebook])  # Before format 4.
        cells = [cell for sheet in sheets for cell in sheet["cells"] if cell["cell_type"] == "code"]
        texts = ["".join(cell["source"] if "source" in cell else cell["input"]) for cell in cells]
        kernel, language = (
            notebook.get("metadata", {}).get(key, {}) for key in ("kernelspec", "language_info")
        )
        name = language.get("name") or kernel.get("language") or "python"
        is_old = language.get("version", "2" * (kernel.get("name") == "python2")).startswith("2")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"it is no Jupyter notebook ({type(error).__name__}: {error})") from None
    if name.lower() != "python":
        raise ValueError(f"it is written in {name}")
    return [text.replace("\r\n", "\n") for text in texts], is_old


def _call(kind: str, *arguments: str) -> str:
    return f"{_HELPER}({kind!r}, {', '.join(map(repr, arguments))})"


def _starts_statement(lines_before: list[str]) -> bool:
    """False within brackets or a string, where a line may start with an operator."""
    try:
        list(tokenize.generate_tokens(io.StringIO("\n".join([*lines_before, ""])).readline))
    except (tokenize.TokenError, SyntaxError) as error:
        return "EOF" not in str(error)
    return True


def as_python(cell: str, refuse: Callable[[str], None]) -> str:
    """The cell with Python for its magics and shell lines. It calls `refuse` with other magics."""
    lines: list[str] = []
    given = iter(cell.split("\n"))
    for line in given:
        if line.startswith("%%") and not "".join(lines).strip():
            name, _, rest = line[1:].strip().partition(" ")
            if name in ("%time", "%timeit", "%capture") and not rest.strip().isidentifier():
                lines.append(_call("skip", f"%{name}, but not its cell"))
                continue
            body, gap = "\n".join(given), "\n" * cell.count("\n")
            if name in ("%bash", "%sh", "%writefile", "%file") and not rest.startswith("-"):
                return _call(name, rest.strip(), body) + gap
            if not _SKIPPED.match(name):
                refuse(line)
            return _call("skip", line) + gap
        if not (found := _MAGIC.fullmatch(line.rstrip())) or not _starts_statement(lines):
            lines.append(line)
            continue
        indent, target, name, rest = found.groups()
        continued = 0
        while rest.endswith("\\"):
            rest, continued = rest[:-1] + next(given, ""), continued + 1
        if _SKIPPED.match(f"{name} {rest}"):
            statement = _call("skip", f"{name} {rest}".strip())
        elif name == "%time":
            statement = rest
        elif name in ("!", "%cd", "%env", "%mkdir", "%timeit") and not rest.startswith("-"):
            statement = _call("capture" if target and name == "!" else name, rest)
        else:
            refuse(line.strip())
            statement = "None"
        lines += [f"{indent}{f'{target} = ' if target else ''}{statement}", *[""] * continued]
    return "\n".join(lines)


def _magic(kind: str, words: str, body: str = "") -> Any:
    caller = sys._getframe(1)

    def value(found: re.Match[str]) -> str:
        with suppress(Exception):
            return str(eval(found[1] or found[2], caller.f_globals, caller.f_locals))
        return found[0]

    if kind == "skip":
        print(f"suiro: skipped {words}", file=sys.stderr)
    elif kind == "%timeit":
        start = time.perf_counter()
        exec(words, caller.f_globals, caller.f_locals)
        print(f"{time.perf_counter() - start:.3g} s for one run")
    else:
        return _act(kind, re.sub(r"\{([^{}]+)\}|\$([A-Za-z_]\w*)", value, words), body)
    return None


def _act(kind: str, words: str, body: str) -> Any:
    sys.stdout.flush()
    if kind == "%cd":
        os.chdir(os.path.expanduser(words.strip("'\"") or "~"))
    elif kind == "%env":
        name, *value = re.split(r" *= *| +", words, maxsplit=1)
        if not value:
            return os.environ[name] if name else dict(os.environ)
        os.environ[name] = value[0]
    elif kind in ("%writefile", "%file"):
        with open(os.path.expanduser(words.strip("'\"")), "w", encoding="utf-8") as file:
            file.write(body.removesuffix("\n") + "\n")
    elif kind in ("%bash", "%sh"):
        subprocess.run([kind[1:], "-c", body], check=True)
    else:
        command = f"mkdir {words}" if kind == "%mkdir" else words
        output = subprocess.PIPE if kind == "capture" else None
        done = subprocess.run(command, shell=True, stdout=output, text=True)
        if done.returncode:  # Jupyter goes on too.
            print(f"suiro: `{command}` ended with status {done.returncode}", file=sys.stderr)
        return None if output is None else done.stdout.splitlines()
    return None


@dataclass
class _Cell:
    """`text` has a first line of its own, for what the cells so far import from __future__."""

    name: str
    text: str

    def compiled(self, as_python2: bool) -> list[CodeType]:
        """The statements, and then the last one if it is an expression, which Jupyter shows."""
        tree = None
        if as_python2:
            from suiro._src.old_programs.translation import allow_setdefaultencoding, syntax_tree

            allow_setdefaultencoding()
            tree = syntax_tree(self.text, self.name)
        try:
            tree = tree or ast.parse(self.text, self.name)
        except SyntaxError as error:
            error.lineno, error.end_lineno = (error.lineno or 2) - 1, None
            raise
        for statement in tree.body:
            ast.increment_lineno(statement, -(statement.lineno > 1))
        is_shown = tree.body and isinstance(tree.body[-1], ast.Expr)
        shown = [tree.body.pop()] if is_shown and not self.text.rstrip().endswith(";") else []
        parts: Any = (tree, "exec"), (ast.Interactive(shown), "single")
        return [compile(part, self.name, mode, dont_inherit=True) for part, mode in parts]

    def source(self, path: str) -> survey.Source:
        with suppress(SyntaxError):
            code = compile(self.text, self.name, "exec", dont_inherit=True)
            return survey.Source(path, self.text, code)
        return survey.Source(path, self.text, None)


class Notebook:
    """Raises ValueError, before anything has run, for a notebook that cannot be run."""

    def __init__(self, path: str, contents: bytes) -> None:
        texts, self.had_python2 = _read(contents)
        if not any(map(str.strip, texts)):
            raise ValueError("it has no code cells")
        self._cells, futures = [], []
        for number, written in enumerate(texts, 1):
            name = f"{path}, code cell {number}"
            linecache.cache[name] = (len(written), None, f"{written}\n".splitlines(True), name)
            refused: list[str] = []
            text = as_python(written, refused.append)
            if refused:
                raise ValueError(f"suiro does not support `{refused[0]}`, in code cell {number}")
            futures += re.findall(r"\w+", " ".join(_FUTURE.findall(text)))
            text = _FUTURE.sub(lambda found: "pass" + "\n" * found[0].count("\n"), text)
            first = f"from __future__ import {', '.join(futures)}" if futures else ""
            self._cells.append(_Cell(name, f"{first}\n{text}\n"))
        self.sources = [cell.source(path) for cell in self._cells]
        if self.had_python2:  # A notebook may have been edited since its kernel was recorded.
            from suiro._src.old_programs.translation import fails_on_python2

            self.had_python2 = not any(s.code and fails_on_python2(s.text) for s in self.sources)

    def run(self, members: dict[str, Any], revive: bool) -> None:
        members.update({_HELPER: _magic, "display": print})
        sys.excepthook = traceback.print_exception  # The built-in hook shows lines of files only.
        for cell, source in zip(self._cells, self.sources):
            is_old = python2.version == 2 or (
                python2.version == 3 and python2.needs_python2(source.code, source.text, cell.name)
            )
            for code in cell.compiled(is_old):
                members.update(python2.lost_builtins(code) if revive else {})
                exec(code, members)
