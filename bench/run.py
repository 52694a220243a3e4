"""Runs the workloads on suiro and its peers in turn, and writes tables and a chart.

Exits with 1 if a result differs from the peer's, or a speed-up falls short of its target.
"""

import argparse
import dataclasses
import json
import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

import chart
import tables
from results import JAX, MODELS, SCALED, STANDARD, SUIRO, TF2, TORCH, Figures, Results, target

HERE = Path(__file__).resolve().parent
PACKAGES = {
    TF2: ["tensorflow", "tensorflow-cpu"],
    JAX: ["jax"],
    TORCH: ["torch", "onnxruntime"],
}
PRINT_VERSIONS = """
import importlib.metadata, json, sys
found = {d.name.replace("_", "-"): d.version for d in importlib.metadata.distributions()}
print(json.dumps({name: found[name] for name in sys.argv[1:] if name in found}))
"""


def output_of(command: list[str]) -> list[dict]:
    """The JSON objects that `command` prints, one a line."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]


def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    facts = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", facts)
    vectors = {"avx512f": " (AVX-512)", "avx2": " (AVX2)", "asimd": " (NEON)"}
    widest = next((label for flag, label in vectors.items() if flag in facts), "")
    return f"{os.cpu_count()} threads of {name[1] if name else platform.machine()}{widest}"


def script_for(engine: str, workload: str) -> str | None:
    if engine in (SUIRO, TF2):
        return "on_tf1.py" if workload in STANDARD else "models.py"
    return {JAX: "on_jax.py", TORCH: "on_torch.py"}[engine] if workload in STANDARD else None


class Benchmark:
    def __init__(self, launchers: dict[str, list[str]], seconds: float) -> None:
        self.launchers = launchers
        self.seconds = seconds
        self.results = Results(describe_machine())

    def time_steps(self, engine: str, workloads: list[str]) -> list[Figures]:
        """Runs `workloads` in one process for each script, and keeps each one's best time."""
        rows = []
        for script in sorted(filter(None, {script_for(engine, name) for name in workloads})):
            names = [name for name in workloads if script_for(engine, name) == script]
            print(f"{engine}: {' '.join(names)}", file=sys.stderr)
            command = [*self.launchers[engine], str(HERE / script), f"--seconds={self.seconds}"]
            rows += output_of(command + names)
        for row in rows:
            best = self.results.steps.setdefault(row.pop("workload"), {})
            best[engine] = min(best.get(engine, row), row, key=lambda figures: figures["step_us"])
        return rows

    def time_alone(self, engine: str, workload: str) -> None:
        (figures,) = self.time_steps(engine, [workload])
        self.results.alone.setdefault(workload, {})[engine] = figures

    def time_start_up(self, engine: str) -> None:
        def once() -> Figures:
            start = time.perf_counter()
            (figures,) = output_of([*self.launchers[engine], str(HERE / "minimal.py")])
            return {**figures, "first_ms": (time.perf_counter() - start) * 1e3}

        trials = [once() for _ in range(3)]
        self.results.start_up[engine] = min(trials, key=lambda figures: figures["first_ms"])

    def run(self, workloads: list[str], passes: int) -> Results:
        """suiro and TensorFlow make their first pass with a process for each workload."""
        isolated = [engine for engine in self.launchers if engine in (SUIRO, TF2)]
        for engine, launcher in self.launchers.items():
            if engine in PACKAGES:
                (versions,) = output_of([*launcher, "-c", PRINT_VERSIONS, *PACKAGES[engine]])
                self.results.versions.update(versions)
        for engine in isolated:
            self.time_start_up(engine)
        for workload in workloads:
            for engine in isolated:
                self.time_alone(engine, workload)
            for scaled in SCALED:
                if scaled.startswith(f"{workload}:"):
                    self.time_alone(SUIRO, scaled)
        for index in range(passes):
            for engine in self.launchers:
                if index > 0 or engine not in isolated:
                    self.time_steps(engine, workloads)
        return self.results


def parse_arguments() -> argparse.Namespace:
    known = [*STANDARD, *MODELS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=known, help=f"of {', '.join(known)}")
    parser.add_argument("--tf2", metavar="PYTHON", help="an interpreter that has TensorFlow 2")
    parser.add_argument("--jax", metavar="PYTHON", help="one that has JAX")
    parser.add_argument("--torch", metavar="PYTHON", help="one that has PyTorch and ONNX Runtime")
    parser.add_argument("--peak", metavar="PROGRAM", help="bench/peak.cc, compiled")
    parser.add_argument("--seconds", type=float, default=0.6, help="timing of a workload in a pass")
    parser.add_argument("--passes", type=int, default=4, help="each engine's best pass counts")
    parser.add_argument("--out", type=Path, default=Path("build/bench"), help="where results go")
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(known):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    if not (args.tf2 or args.jax or args.torch):
        parser.error("give at least one of --tf2, --jax and --torch")
    return args


def main() -> int:
    args = parse_arguments()
    peers = {TF2: args.tf2, JAX: args.jax, TORCH: args.torch}
    launchers = {SUIRO: [sys.executable, "-m", "suiro", "run"]}
    launchers |= {name: [python] for name, python in peers.items() if python}
    results = Benchmark(launchers, args.seconds).run(args.workloads, args.passes)
    if args.peak:
        results.peak_gflops = float(subprocess.check_output([args.peak]))

    report = tables.markdown(results)
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "results.json").write_text(json.dumps(dataclasses.asdict(results), indent=1))
    (args.out / "performance.md").write_text(report)
    (args.out / "performance.svg").write_text(chart.svg(results))
    print(report)
    compared = results.compared({**STANDARD, **MODELS})
    met = all(results.agrees(name) and results.speed_up(name) >= target(name) for name in compared)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
