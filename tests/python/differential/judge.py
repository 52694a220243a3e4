"""Compares suiro's results in a trial with TensorFlow's.

Both engines run each trial in float32 and in float64. An element agrees if it is near TensorFlow's
in either type. Nearness allows for rounding: by how far TensorFlow's two results lie apart, and by
how far the result moves when the inputs move by a few roundings.
"""

import functools
from collections import Counter

import numpy as np

import suiro as tf

from .excuses import excuses_for
from .records import elements, spaced
from .trials import observe

DTYPES = ("float32", "float64")


def differences(trial, theirs, counts=None):
    """A line for each result that differs. Adds what was compared to the Counter `counts`."""
    counts = Counter() if counts is None else counts
    ours = [observe(tf, trial, dtype, runs=3) for dtype in DTYPES]
    widest = "float32" if "error" in ours[1] else "float64"
    nudged = functools.cache(lambda seed: observe(tf, trial, widest, nudge=seed))
    if whole := [excuse.reason for excuse in excuses_for(trial) if excuse.applies is None]:
        counts[f"trials excused: {whole[0]}"] += 1
        return []
    counts["trials"] += 1
    counts["trials that TensorFlow refuses in part"] += "error" in theirs[0]
    found = []
    for which, dtype in enumerate(DTYPES):
        mine, expected, other = ours[which], theirs[which], theirs[1 - which]
        lines = list(_structure(trial, mine, expected))
        for name in (
            sorted(mine.keys() & expected.keys() - {"static", "error"}) if not lines else ()
        ):
            wide = ours[DTYPES.index(widest)].get(name)
            movement = functools.partial(_movement, name, wide, nudged)
            result = _Result(trial, name, mine[name], expected[name], other.get(name))
            lines += result.compare(movement, counts)
        found += [f"{trial.problem} {trial.flavour} {trial.seed} {dtype}: {line}" for line in lines]
    return found


def _structure(trial, mine, expected):
    arrays = expected.keys() - {"static", "error"}
    if "error" in mine:
        if "error" not in expected or arrays - mine.keys():
            yield "raises " + mine["error"]
        return
    if "error" in expected and trial.problem.startswith("mistake/"):
        yield "accepts what TensorFlow refuses with " + expected["error"]
    for i, (known, wanted) in enumerate(zip(mine["static"], expected.get("static", []))):
        if wanted is not None and (known is None or not all(map(_knows, known, wanted))):
            yield f"y{i} has the static shape {known}, not {wanted}"
    for name in sorted(arrays):
        dtype, shape, values = expected[name]
        if name not in mine:
            if any(value != 0 and value == value for value in values):
                yield f"there is no {name}"
        elif (mine[name].dtype.name, list(mine[name].shape)) != (dtype, shape):
            yield f"{name} is {mine[name].dtype}{list(mine[name].shape)}, not {dtype}{shape}"


def _knows(size, wanted):
    """TensorFlow also claims sizes of 0 and 1 that a run need not have, as in broadcasting."""
    return wanted in (None, size) or (size is None and wanted <= 1)


def _movement(name, result, nudged):
    moved = [nudged(seed).get(name) for seed in (1, 2, 3)]
    if result is None or any(array is None or array.shape != result.shape for array in moved):
        return None
    return np.max([np.abs(elements(a).astype(float) - elements(result)) for a in moved], 0)


class _Result:
    def __init__(self, trial, name, mine, expected, other):
        self.trial = trial
        self.name = name
        self.dtype = elements(mine).dtype
        self.positions = spaced(elements(mine).size, max(len(expected[2]), 2))
        exact = self.dtype if self.dtype.kind != "f" else float
        self.mine = elements(mine)[self.positions].astype(exact)
        self.expected = np.array(expected[2], exact)
        has_other = other is not None and other[1] == expected[1]
        self.other = np.array(other[2], exact) if has_other else self.expected

    def compare(self, movement, counts):
        counts["arrays"] += 1
        counts["elements"] += self.mine.size
        with np.errstate(all="ignore"):
            agrees = self._near(0)
            if not agrees.all() and self.dtype.kind == "f" and (moved := movement()) is not None:
                agrees = self._near(_finite(moved[self.positions]))
        for excuse in () if agrees.all() else excuses_for(self.trial):
            excused = ~agrees & excuse.applies(self)
            counts[f"elements excused: {excuse.reason}"] += int(excused.sum())
            agrees |= excused
        if agrees.all():
            return []
        wrong = np.flatnonzero(~agrees)
        i = wrong[0]
        return [
            f"{self.name}[{self.positions[i]}] is {self.mine[i]:.7g}, not {self.expected[i]:.7g}"
            f" (or {self.other[i]:.7g}); {wrong.size} of {agrees.size} differ"
        ]

    def _near(self, movement):
        if self.dtype.kind != "f":
            return (self.mine == self.expected) | (self.mine == self.other)
        is_half = self.trial.problem.startswith("half/")
        is_exact = self.dtype == "float64" and self.trial.problem.startswith(("unary/", "binary/"))
        relative = 1e-2 if is_half else 1e-4
        # Terms of ordinary size cancel to about this, whatever else the array holds.
        largest = np.abs(_finite(self.expected)).max(initial=0)
        floor = (4e-3 if is_half else 1e-5) * np.clip(largest, 1e-7 if is_exact else 0.5, 1)
        slack = floor + 4 * movement + 2 * _finite(np.abs(self.expected - self.other))
        agrees = np.zeros(self.mine.shape, bool)
        for wanted in (self.expected, self.other):
            is_close = np.abs(self.mine - wanted) <= relative * np.abs(wanted) + slack
            agrees |= is_close & np.isfinite(wanted)
            agrees |= np.isinf(self.mine) & (self.mine == wanted.astype(self.dtype))
            agrees |= np.isnan(self.mine) & np.isnan(wanted)
        return agrees


def _finite(values):
    return np.where(np.isfinite(values), values, 0)
