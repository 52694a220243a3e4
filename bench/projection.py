"""Measures workloads on one core and on two, and projects their time on more. Linux only.

The projection starts from each step's time on one core. A step that two cores finish sooner is
taken to be shared by as many threads as the pool would give it; any other stays serial.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import Step, seconds_each

WORKLOADS = ["mlp", "pinn", "lstm", "transformer", "cnn", "mobilenet", "ptb", "resnet50", "bert"]
# As in src/core/parallel.cc, in microseconds: the least work for a thread, and what one costs.
LEAST_PART, THREAD_COST = 0.7, 0.35
SHARED_BELOW = 0.85

Event = dict[str, Any]


def trace(step: Step) -> list[Event]:
    """The kernel calls of one step."""
    import suiro

    with suiro.debugging.Profiler() as profiler:
        step()
    with tempfile.TemporaryDirectory() as folder:
        profiler.save_trace(path := os.path.join(folder, "trace.json"))
        events = json.loads(Path(path).read_text())["traceEvents"]
    return [event for event in events if "op" in event.get("args", {})]


def measure(name: str) -> dict[str, Any]:
    """A step's time and its calls, each at its quickest, on the cores that this process has."""
    from on_tf1 import WORKLOADS as BUILDS
    from problems import problem

    step = BUILDS[name](*problem(name, os.environ.get("BENCH_SIZE", "cpu")))
    step()
    rounds = max(1, min(25, int(0.5 / seconds_each(step, 1))))
    times, traces = [], []
    for _ in range(rounds):
        times.append(seconds_each(step, 1))
        traces.append(trace(step))
    calls = [min(same, key=lambda call: call["dur"]) for same in zip(*traces)]
    return {"step_us": min(times) * 1e6, "calls": calls}


def measure_on(cores: int, name: str) -> dict[str, Any]:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    command = [sys.executable, "-m", "suiro", "run", __file__, "--measure", name]
    text = subprocess.check_output(command, preexec_fn=lambda: os.sched_setaffinity(0, allowed))
    return dict(json.loads(text))


@dataclass
class Call:
    name: str
    inputs: list[str]
    on_one: float
    on_two: float

    @property
    def is_shared(self) -> bool:
        return self.on_two < SHARED_BELOW * self.on_one

    def time_on(self, cores: int, serial: float = 0) -> float:
        """With `serial` microseconds of its own that no thread can help with."""
        most = min(cores, self.on_one / LEAST_PART, math.sqrt(self.on_one / THREAD_COST))
        threads = int(most)
        if not self.is_shared or threads < 2:
            return self.on_one
        return serial + (self.on_one - serial) / threads + THREAD_COST * threads

    def cautious_time_on(self, cores: int) -> float:
        """Amdahl's law: all that two cores fell short of halving it is taken to be serial."""
        return self.time_on(cores, max(0, 2 * (self.on_two - self.time_on(2))))


def critical_path(calls: list[Call], cores: int) -> float:
    """The longest chain of calls. One that reads a loop's variable follows all earlier ones."""
    done: dict[str, float] = {}
    latest = 0.0
    for call in calls:
        start = max(
            [latest if "/Enter" in name else done.get(name, 0) for name in call.inputs] + [0]
        )
        done[call.name] = max(done.get(call.name, 0), start + call.time_on(cores))
        latest = max(latest, done[call.name])
    return latest


def row(name: str, cores: int) -> list[str]:
    one, two = measure_on(1, name), measure_on(2, name)
    calls = []
    for first, second in zip(one["calls"], two["calls"], strict=True):
        inputs = [value for key, value in first["args"].items() if key.startswith("input")]
        calls.append(Call(first["args"]["name"], inputs, first["dur"], second["dur"]))
    alone = sum(call.on_one for call in calls)
    on_two, on_many = (sum(call.time_on(count) for call in calls) for count in (2, cores))
    cautious = sum(call.cautious_time_on(cores) for call in calls)
    return [
        name,
        f"{one['step_us'] / two['step_us']:.2f}x",
        f"{sum(call.on_one for call in calls if not call.is_shared) / alone:.1%}",
        f"{sum(call.is_shared for call in calls):,}",
        f"{alone / one['step_us']:.2f}",
        f"{on_two / two['step_us']:.2f}",
        f"{alone / cautious:.1f}x to {alone / on_many:.1f}x",
        f"{critical_path(calls, cores) / on_many:.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS)
    parser.add_argument("--cores", type=int, default=16, help="how many to project to")
    parser.add_argument("--measure", metavar="WORKLOAD", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        print(json.dumps(measure(args.measure)))
        return
    if len(os.sched_getaffinity(0)) < 2:
        parser.error("this process may use only one core, and two are needed")
    titles = ["Workload", "Two cores, measured", "Serial share", "Barriers"]
    titles += ["Model / measured, one core", "Two cores"]
    titles += [f"{args.cores} cores, projected", "Critical path"]
    print("|", " | ".join(titles), "|\n| --- |" + " --: |" * (len(titles) - 1))
    for name in args.workloads:
        print("|", " | ".join(row(name, args.cores)), "|", flush=True)


if __name__ == "__main__":
    main()
