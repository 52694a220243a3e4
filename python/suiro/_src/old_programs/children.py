"""Gives the children that multiprocessing starts afresh what their parent has been given."""

from __future__ import annotations

import sys
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

from suiro._src import old_programs
from suiro._src.importing.finder import replace_tensorflow
from suiro._src.old_programs import python2

# multiprocessing compiles a main file itself, but leaves a main module to its loader.
_MAIN = "__python2_main__"


def pass_on(data: dict[str, Any]) -> None:
    """Amends what multiprocessing sends to a child."""
    script = sys.modules[_MAIN].__file__ if _MAIN in sys.modules else None
    if python2.version == 2 and "init_main_from_path" in data:
        script, data["init_main_from_name"] = data.pop("init_main_from_path"), _MAIN
    data["suiro"] = _Inheritance(script)


class _Inheritance:
    """Takes effect when the child unpickles it, which is before any of the program is loaded."""

    def __init__(self, script: str | None) -> None:
        self._script = script

    def __reduce__(self) -> tuple[Any, ...]:
        return _inherit, (python2.version, self._script)


def _inherit(version: int | None, script: str | None) -> None:
    python2.version = version
    replace_tensorflow()
    old_programs.install()
    if script is not None:
        spec: Any = spec_from_file_location(_MAIN, script, loader=python2.Loader(_MAIN, script))
        sys.modules[_MAIN] = module_from_spec(spec)
