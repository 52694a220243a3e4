"""Keras's progress bar."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable
from typing import Any

import numpy as np

_Values = Iterable[tuple[str, Any]] | None


class Progbar:
    """Shows a count out of `target`, with the running means of named values.

    `verbose` is 1 for a bar, 2 for a line at the end, and 0 for nothing. The `stateful_metrics`
    are shown as they are given.
    """

    def __init__(
        self,
        target: int | None,
        width: int = 30,
        verbose: int = 1,
        interval: float = 0.05,
        stateful_metrics: Iterable[str] | None = None,
        unit_name: str = "step",
    ) -> None:
        self.target, self.width, self.verbose = target, width, verbose
        self.interval, self.unit_name = interval, unit_name
        self.stateful_metrics = set(stateful_metrics or ())
        # For each name, a weighted sum and its weight.
        self._values: dict[str, tuple[Any, int]] = {}
        self._seen_so_far = self._total_width = 0
        self._start, self._last_update = time.time(), 0.0

    def add(self, n: int, values: _Values = None) -> None:
        """Counts `n` more."""
        self.update(self._seen_so_far + n, values)

    def update(self, current: int, values: _Values = None) -> None:
        """Sets the count, with the (name, value) pairs of the part since the last."""
        self._take(current, values)
        self._show(current, self.target is not None and current >= self.target)

    def finish(self, current: int, values: _Values, results: _Values) -> None:
        """A last update, which ends the line and shows `results` as they are."""
        self._take(current, values)
        self._values.update({name: (value, 1) for name, value in results or ()})
        self._show(current, True)

    def _take(self, current: int, values: _Values) -> None:
        weight, self._seen_so_far = current - self._seen_so_far, current
        for name, value in values or ():
            if name in self.stateful_metrics:
                self._values[name] = value, 1
            else:
                total, count = self._values.get(name, (0.0, 0))
                self._values[name] = total + value * weight, count + weight

    def _show(self, current: int, is_done: bool) -> None:
        now = time.time()
        if self.verbose == 1 and (is_done or now - self._last_update >= self.interval):
            line = (
                self._bar(current)
                + self._timing(current, now - self._start, is_done)
                + self._means()
            )
            text = "\b" * self._total_width + "\r" + line.ljust(self._total_width)
            self._total_width = len(line)
        elif self.verbose == 2 and is_done:
            text = f"{self._count(current)} - {now - self._start:.0f}s{self._means()}"
        else:
            return
        sys.stdout.write(text + "\n" * is_done)
        sys.stdout.flush()
        self._last_update = now

    def _count(self, current: int) -> str:
        if self.target is None:
            return f"{int(current):7d}/Unknown"
        total = str(int(self.target))
        return f"{int(current):{len(total)}d}/{total}"

    def _bar(self, current: int) -> str:
        if not self.target:
            return self._count(current)
        filled = int(self.width * (current / self.target))
        arrow = "=" * (filled - 1) + (">" if current < self.target else "=") if filled else ""
        return f"{self._count(current)} [{arrow.ljust(self.width, '.')}]"

    def _timing(self, current: int, elapsed: float, is_done: bool) -> str:
        each = elapsed / current if current else 0
        if self.target is not None and not is_done:
            left = int(each * (self.target - current))
            hours, minutes, seconds = left // 3600, left // 60 % 60, left % 60
            if hours:
                return f" - ETA: {hours}:{minutes:02d}:{seconds:02d}"
            return f" - ETA: {minutes}:{seconds:02d}" if minutes else f" - ETA: {seconds}s"
        scale, unit = (
            (1, "s") if each >= 1 or not each else (1e3, "ms") if each >= 1e-3 else (1e6, "us")
        )
        return f" - {elapsed:.0f}s {each * scale:.0f}{unit}/{self.unit_name}"

    def _means(self) -> str:
        text = ""
        for name, (total, count) in self._values.items():
            if isinstance(total, str):
                text += f" - {name}: {total}"
            else:
                mean = np.mean(total) / max(1, count)
                text += f" - {name}: {mean:{'.4f' if abs(mean) > 1e-3 else '.4e'}}"
        return text
