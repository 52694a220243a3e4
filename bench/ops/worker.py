"""Times the cases that are named on standard input, on whichever engine runs this script.

It prints a JSON line for each. Usage: worker.py ENGINE. It keeps to Python 3.7, for TensorFlow 1.
"""

from __future__ import annotations

import json
import os
import statistics
import sys
import time
from pathlib import Path
from typing import Any, Callable

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "python"))

from op_cases import CASES
from op_cases.declare import ONE_CORE, TF1, TF2, TF2_EAGER

__all__ = ["CASES", "ONE_CORE", "TF1", "TF2", "TF2_EAGER"]


# A step that takes longer is timed once.
SLOW_SECONDS = 0.25

ROUNDS = 5
ROUND_SECONDS = 0.008


def api_of(engine: str) -> Any:
    if engine == ONE_CORE:
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    import tensorflow

    if engine == TF2:
        tensorflow.compat.v1.disable_v2_behavior()
    return tensorflow if engine == TF2_EAGER else tensorflow.compat.v1


def mean_sizes(result: Any) -> list[float]:
    """A number for each array in `result`, on which engines that do the same work agree."""
    if isinstance(result, dict):
        return mean_sizes([result[key] for key in sorted(result)])
    if isinstance(result, (list, tuple)):
        return [size for part in result for size in mean_sizes(part)]
    if result is None:
        return []
    array = np.ravel(result)
    if array.dtype.kind in "OSU":
        array = np.array([len(text) for text in array])
    sizes = np.abs(array if array.dtype.kind == "c" else array.astype(np.float64))
    return [float(np.sum(sizes, where=np.isfinite(sizes), dtype=np.float64)) / max(1, sizes.size)]


def seconds_each(step: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        step()
    return (time.perf_counter() - start) / count


def measure(tf: Any, name: str) -> dict[str, Any]:
    with CASES[name].prepare(tf) as (step, _):
        check = mean_sizes(step())
        estimate = seconds_each(step, 1)
        if estimate > SLOW_SECONDS:
            return {"us": estimate * 1e6, "check": check}

        estimate = min(estimate, seconds_each(step, 1))
        count = max(1, round(ROUND_SECONDS / estimate))
        rounds = [seconds_each(step, count) for _ in range(ROUNDS)]
    return {"us": statistics.median(rounds) * 1e6, "check": check}


def main() -> None:
    # Whatever a case prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    tf = api_of(sys.argv[1])
    for line in sys.stdin:
        try:
            row = measure(tf, line.strip())
        except Exception as error:
            row = {"error": f"{type(error).__name__}: {error}"[:400]}
        print(json.dumps(row), file=answers)


if __name__ == "__main__":
    main()
