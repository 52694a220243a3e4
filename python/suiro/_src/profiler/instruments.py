"""Scopes in which every run of the process, on any thread, is watched."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from suiro import _engine


class Profiler:
    """Measures the runs in a `with` block. Afterwards, print it for its tables."""

    _running: Any = None
    _finished: Any = None

    def __enter__(self) -> Profiler:
        self._running, self._finished = _engine.Profiler(), None
        return self

    def __exit__(self, *exception: object) -> None:
        self._finished, self._running = self._running.stop(), None

    @property
    def _profile(self) -> Any:
        if self._finished is None:
            raise RuntimeError("a Profiler has results only after its `with` block")
        return self._finished

    def __str__(self) -> str:
        return self.to_string()

    def to_string(self, rows: int = 12) -> str:
        """Time and memory by fetches, op, source line and step, with `rows` rows of each."""
        return self._profile.to_string(rows)

    def to_json(self) -> str:
        """All rows of those tables, as one line of JSON."""
        return self._profile.to_json()

    def save_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes a trace that Perfetto opens."""
        text = self._profile.trace.to_json(True, True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)


@contextmanager
def find_nan(harmful_only: bool = False) -> Iterator[None]:
    """A scope in which a run raises InvalidArgumentError at the op that makes a NaN or infinity.

    With `harmful_only`, it does so only if that reaches a result or a variable.
    """
    finder = _engine.NanFinder(bool(harmful_only))
    try:
        yield
    finally:
        del finder


@contextmanager
def print_plans() -> Iterator[None]:
    """A scope in which each new set of fetches and feeds writes its plan to standard error."""
    printer = _engine.PlanPrinter()
    try:
        yield
    finally:
        del printer
