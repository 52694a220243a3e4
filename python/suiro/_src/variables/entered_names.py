"""Which variable scopes have been entered, to make default names unique."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class EnteredNames:
    """A set of full names. No method's time grows with the number of unrelated scopes."""

    def __init__(self) -> None:
        self._entered: set[str] = set()
        self._inside: defaultdict[str, set[str]] = defaultdict(set)
        # For a default name, a number below which every suffix is taken.
        self._first_free: dict[str, int] = {}
        # What to undo at the end of the innermost `restored` block.
        self._changes: list[tuple[str, bool]] | None = None

    def enter(self, name: str) -> None:
        self._set(name, True)

    def forget_inside(self, name: str) -> None:
        for inner in self._inside.pop(name, ()):
            self._set(inner, False)

    def unused_suffix(self, name: str) -> str:
        """The first of "", "_1", "_2"... with which `name` has not been entered."""
        if name not in self._entered:
            return ""
        number = self._first_free.get(name, 1)
        while f"{name}_{number}" in self._entered:
            number += 1
        self._first_free[name] = number
        return f"_{number}"

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Undoes what changes inside the block."""
        outer = self._changes
        changes = self._changes = []
        try:
            yield
        finally:
            self._changes = None
            for name, was_entered in reversed(changes):
                self._set(name, was_entered)
            self._changes = outer

    def _set(self, name: str, is_entered: bool) -> None:
        if (name in self._entered) == is_entered:
            return
        if self._changes is not None:
            self._changes.append((name, not is_entered))
        if is_entered:
            self._entered.add(name)
            outer = name
            while "/" in outer:
                outer = outer.rpartition("/")[0]
                self._inside[outer].add(name)
        else:
            self._entered.remove(name)
            self._first_free.pop(name.rpartition("_")[0], None)
