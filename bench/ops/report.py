"""Speed-ups from the times of cases, and the tables that show them."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass

from worker import CASES, ONE_CORE

SUIRO = "suiro"
LEAST_SPEED_UP = 0.95
LARGE_MEAN_TARGET = 3.0
BANDS = (LEAST_SPEED_UP, 1.5, 3, 10, math.inf)

# By case, then by engine: `us` and `check`, or `error`.
Rows = dict[str, dict[str, dict]]


@dataclass
class Comparison:
    name: str
    ours: float
    theirs: float
    peer: str

    @property
    def speed_up(self) -> float:
        return self.theirs / self.ours


def same_result(name: str, ours: list[float], theirs: list[float]) -> bool:
    tolerance = CASES[name].tolerance
    if tolerance is None:
        return True
    if "float16" in name:
        tolerance = max(tolerance, 2e-2)
    return len(ours) == len(theirs) and all(
        math.isclose(a, b, rel_tol=tolerance, abs_tol=1e-6) for a, b in zip(ours, theirs)
    )


def table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def mean_of(comparisons: list[Comparison]) -> float:
    return statistics.geometric_mean(c.speed_up for c in comparisons) if comparisons else math.nan


class Report:
    def __init__(self, rows: Rows) -> None:
        self.compared: list[Comparison] = []
        self.faults: list[str] = []
        self.notes: list[str] = []
        for name, engines in rows.items():
            self._add(name, dict(engines))
        self.compared.sort(key=lambda comparison: comparison.speed_up)

    def _add(self, name: str, engines: dict[str, dict]) -> None:
        ours, alone = engines.pop(SUIRO), engines.pop(ONE_CORE, {})
        if "error" in ours:
            self.faults.append(f"{name} fails: {ours['error']!r}")
            return
        if "us" in alone:
            self.notes.append(f"{name} is {alone['us'] / ours['us']:.2f}x as fast as on one core.")
        timed = {peer: row for peer, row in engines.items() if "us" in row}
        if not timed:
            why = "".join(f" {peer}: {row['error'][:120]!r}" for peer, row in engines.items())
            self.notes.append(f"{name} takes {ours['us']:,.1f} us, and ran on no peer.{why}")
            return
        peer = min(timed, key=lambda engine: timed[engine]["us"])
        if "check" in ours and not same_result(name, ours["check"], timed[peer]["check"]):
            self.faults.append(f"{name} gives {ours['check']}, and {peer} {timed[peer]['check']}.")
        self.compared.append(Comparison(name, ours["us"], timed[peer]["us"], peer))

    def of_size(self, size: str) -> list[Comparison]:
        return [c for c in self.compared if c.name.endswith(f":{size}")]

    def meets_targets(self) -> bool:
        slow = any(c.speed_up < LEAST_SPEED_UP for c in self.compared)
        return not (self.faults or slow or mean_of(self.of_size("large")) < LARGE_MEAN_TARGET)

    def _spread(self) -> str:
        bands = list(zip((0, *BANDS), BANDS))
        labels = [f"Under {BANDS[0]}x", *(f"From {low}x" for low, _ in bands[1:])]
        rows = []
        for size in ("small", "large"):
            part = self.of_size(size)
            counts = [sum(low <= c.speed_up < high for c in part) for low, high in bands]
            rows.append([size, str(len(part)), f"{mean_of(part):.2f}x", *map(str, counts)])
        return table(["Inputs", "Cases", "Geometric mean", *labels], rows)

    def _areas(self) -> str:
        areas = defaultdict(list)
        for comparison in self.of_size("large"):
            areas[comparison.name.split(".")[0]].append(comparison)
        rows = [
            [area, str(len(part)), f"{mean_of(part):.2f}x", f"{part[0].speed_up:.2f}x"]
            for area, part in sorted(areas.items())
        ]
        return table(["Large inputs", "Cases", "Geometric mean", "Least"], rows)

    def markdown(self, worst: int) -> str:
        rows = [
            [f"`{c.name}`", f"{c.ours:,.1f}", f"{c.theirs:,.1f}", c.peer, f"{c.speed_up:.2f}x"]
            for c in self.compared[:worst]
        ]
        slowest = table(["Worst first", "suiro, us", "Peer, us", "Peer", "Speed-up"], rows)
        remarks = "".join(f"- {line}\n" for line in self.faults + self.notes)
        return "\n".join([slowest, self._spread(), self._areas(), remarks])
