"""Python functions as Keras stores them: marshalled code, which suits one version of Python."""

from __future__ import annotations

import base64
import importlib.util
import marshal
import opcode
import sys
import types
from typing import Any

# Follows the code that we store. `marshal`, and so Keras, ignores what follows.
_STAMP = b"suiro"
_MAGIC = importlib.util.MAGIC_NUMBER


class OtherPythonError(ValueError):
    """The stored code was not compiled by this version of Python."""


def func_dump(func: Any) -> tuple[str, Any, Any]:
    """A function's code as text, its default arguments, and the values in its closure."""
    code = base64.encodebytes(marshal.dumps(func.__code__) + _STAMP + _MAGIC).decode("ascii")
    closure = func.__closure__ and tuple(cell.cell_contents for cell in func.__closure__)
    return code, func.__defaults__, closure


def func_load(code: Any, defaults: Any = None, closure: Any = None, globs: Any = None) -> Any:
    """The function that `func_dump` described, with `globs` as its global names."""
    if isinstance(code, list | tuple):
        code, defaults, closure = code
    try:
        stored = base64.b64decode(code)
        loaded = marshal.loads(stored) if _is_for_this_python(stored) else None
    except (ValueError, EOFError, TypeError, IndexError):
        loaded = None
    if not isinstance(loaded, types.CodeType):
        version = "{}.{}".format(*sys.version_info)
        raise OtherPythonError(f"its function was stored by another Python than {version}")
    cells = [
        each if isinstance(each, types.CellType) else types.CellType(each) for each in closure or ()
    ]
    defaults = defaults and tuple(defaults)
    return types.FunctionType(loaded, globs or {}, loaded.co_name, defaults, tuple(cells))


def _is_for_this_python(stored: bytes) -> bool:
    """Keras records no version, and to run another's code would crash or give wrong results."""
    if stored[: -len(_MAGIC)].endswith(_STAMP):
        return stored.endswith(_MAGIC)
    # A type byte and some integers come before the instructions, which are a string of bytes.
    start = 1 + 4 * (5 if sys.version_info >= (3, 11) else 6)
    if stored[0] & 0x7F != ord("c") or stored[start] & 0x7F != ord("s"):
        return False
    size = int.from_bytes(stored[start + 1 : start + 5], "little")
    if sys.version_info < (3, 11):
        # Only since 3.10 does the table of lines reach the last instruction.
        return sum(marshal.loads(stored).co_linetable[::2]) == size
    return _are_well_formed(stored[start + 5 : start + 5 + size : 2])


def _are_well_formed(operations: bytes) -> bool:
    """Whether each is known, and is followed by as many cache entries as this Python gives it."""
    caches: Any = vars(opcode)["_inline_cache_entries"]
    known = {number: name for name, number in opcode.opmap.items() if name != "CACHE"}
    names, place = [], 0
    while place < len(operations):
        if (name := known.get(operations[place])) is None:
            return False
        count = caches.get(name, 0) if isinstance(caches, dict) else caches[operations[place]]
        if operations[place + 1 : place + 1 + count] != bytes(count):
            return False
        names.append(name)
        place += 1 + count
    prelude = {"COPY_FREE_VARS", "MAKE_CELL", "EXTENDED_ARG"}
    return next((name for name in names if name not in prelude), None) == "RESUME"
