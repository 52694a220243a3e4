"""The entry point of a program with flags."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any


def run(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> None:
    """Parses the flags, calls `main` with the other arguments, and exits with its result."""
    from absl import app, flags

    main = main or _main_of(sys._getframe(1).f_globals)
    app.run(main, argv, flags_parser=lambda given: flags.FLAGS(given, known_only=True))


def _main_of(caller: dict[str, Any]) -> Any:
    main = getattr(sys.modules["__main__"], "main", None) or caller.get("main")
    if main is None:
        raise AttributeError("tf.app.run needs a function: pass one, or define main(argv)")
    return main
