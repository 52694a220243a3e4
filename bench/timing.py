"""The timing loop that every engine shares. An engine's script prints a JSON line a workload."""

import argparse
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable, Mapping

import numpy as np

Step = Callable[[], object]
# Making a workload prepares its data, which is not timed; calling the result builds the model.
Workload = Callable[[], Callable[[], Step]]

CHECKED_STEP = 5
ROUNDS = 9


def peak_mib() -> float:
    """The most memory that this process has held."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, getrusage also counts what the parent held when it forked.
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 2**10


def seconds_each(step: Step, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        step()
    return (time.perf_counter() - start) / count


def measure(workload: Workload, seconds: float) -> dict[str, float]:
    """`check` is an early step's result, on which engines that do the same work agree."""
    build = workload()
    start = time.perf_counter()
    step = build()
    step()
    first = time.perf_counter() - start
    estimate = min(seconds_each(step, 1) for _ in range(CHECKED_STEP - 2))
    check = float(np.abs(np.asarray(step())).mean())
    per_round = max(1, int(seconds / ROUNDS / estimate))
    median = statistics.median(seconds_each(step, per_round) for _ in range(ROUNDS))
    return {"step_us": median * 1e6, "first_ms": first * 1e3, "mib": peak_mib(), "check": check}


def main(workloads: Mapping[str, Workload]) -> None:
    parser = argparse.ArgumentParser(description="Times workloads on one engine.")
    parser.add_argument("workloads", nargs="*", default=list(workloads))
    parser.add_argument("--seconds", type=float, default=1.0, help="timing for each workload")
    args = parser.parse_args()
    for name in args.workloads:
        if name in workloads:
            row = measure(workloads[name], args.seconds)
            print(json.dumps({"workload": name, **row}), flush=True)
