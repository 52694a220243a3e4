"""Times the training workloads on a GPU: suiro beside JAX, PyTorch, and PyTorch as a CUDA graph.

Exits with 1 if a run fails, a result differs from the peer's, or a speed-up is short of its target.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from problems import SIZES
from results import GPU_MEAN_TARGET, GPU_TARGETS, JAX, SUIRO, TORCH, Figures, Results
from tables import number, step_time, table

HERE = Path(__file__).resolve().parent
GRAPH, CACHED = "PyTorch as a graph", "suiro, kernels cached"
NAME_CARDS = "from suiro import _engine; print(*(gpu.name for gpu in _engine.list_gpus()[:1]))"

# A command, and what it needs in its environment.
Engine = tuple[list[str], dict[str, str]]


def peers_of(args: argparse.Namespace) -> dict[str, Engine]:
    peers = {}
    if args.jax:
        peers[JAX] = [args.jax, str(HERE / "on_jax.py")], {"JAX_PLATFORMS": "cuda"}
    if args.torch:
        command = [args.torch, str(HERE / "on_torch.py")]
        peers[TORCH] = command, {"BENCH_TORCH": "cuda"}
        peers[GRAPH] = command, {"BENCH_TORCH": "graph"}
    return peers


def measure(engine: Engine, workload: str, seconds: float) -> Figures | None:
    """In a process of its own. A failure is printed, so that it hides no other figure."""
    command, settings = engine
    command = [*command, f"--seconds={seconds}", workload]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    if done.returncode:
        print(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}", file=sys.stderr)
        return None
    return json.loads(done.stdout.splitlines()[-1])


def compared(results: Results) -> list[str]:
    return [name for name in results.compared(GPU_TARGETS) if SUIRO in results.steps[name]]


def is_met(results: Results, workload: str) -> bool:
    return results.agrees(workload) and results.speed_up(workload) >= GPU_TARGETS[workload]


def mean_speed_up(results: Results) -> float:
    return statistics.geometric_mean(map(results.speed_up, compared(results)))


def markdown(results: Results, engines: list[str]) -> str:
    def verdict(name: str) -> str:
        if name not in compared(results):
            return ""
        if not results.agrees(name):
            return "**wrong result**"
        return f"{results.speed_up(name):.2f}x{'' if is_met(results, name) else ' **short**'}"

    steps = [
        [name, *(step_time(results, name, engine) for engine in engines)]
        + [verdict(name), f"{GPU_TARGETS[name]:g}x"]
        for name in results.steps
    ]
    note = ""
    if compared(results):
        note = f"The geometric mean is {mean_speed_up(results):.2f}x, of {GPU_MEAN_TARGET}x wanted."
    starters = [SUIRO, CACHED, *engines[1:]]
    firsts = [
        [name, *(number(row[each]["first_ms"]) if each in row else "" for each in starters)]
        for name, row in results.alone.items()
    ]
    header = ["Microseconds a step", *engines, "Over the fastest peer", "Target"]
    parts = [
        f"Measured on one {results.machine}, in float32 with TF32 off.",
        table("Training on a GPU", header, steps, note),
        table("Time to the first result", ["Milliseconds", *starters], firsts),
    ]
    return "\n\n".join(parts) + "\n"


def parse_arguments() -> argparse.Namespace:
    known = list(GPU_TARGETS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=known, help=f"of {', '.join(known)}")
    parser.add_argument("--jax", metavar="PYTHON", help="an interpreter that has JAX for CUDA")
    parser.add_argument("--torch", metavar="PYTHON", help="one that has PyTorch for CUDA")
    parser.add_argument("--size", choices=SIZES, default="gpu", help="the targets are for gpu")
    parser.add_argument("--seconds", type=float, default=1.0, help="timing of each workload")
    parser.add_argument("--out", type=Path, default=Path("build/bench"), help="where results go")
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(known):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    return args


def main() -> int:
    args = parse_arguments()
    os.environ["BENCH_SIZE"] = args.size
    os.environ.setdefault("SUIRO_GPU", "1")
    card = subprocess.check_output([sys.executable, "-c", NAME_CARDS], text=True).strip()
    if not card:
        sys.exit("suiro finds no GPU; `make bench` times it on the CPU")

    results, peers, has_failed = Results(card), peers_of(args), False
    suiro = [sys.executable, "-m", "suiro", "run", str(HERE / "on_tf1.py")]
    for workload in args.workloads:
        row = results.alone[workload] = {}
        with tempfile.TemporaryDirectory() as cache:
            ours = suiro, {"SUIRO_CACHE_DIR": cache}
            for name, engine in {SUIRO: ours, CACHED: ours, **peers}.items():
                print(f"{name}: {workload}", file=sys.stderr)
                if figures := measure(engine, workload, args.seconds):
                    row[name] = figures
                else:
                    has_failed = True
        results.steps[workload] = {name: row[name] for name in row if name != CACHED}

    report = markdown(results, [SUIRO, *peers])
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "gpu.json").write_text(json.dumps(results.alone, indent=1))
    (args.out / "gpu.md").write_text(report)
    print(report)
    is_short = not all(is_met(results, name) for name in compared(results))
    if len(compared(results)) == len(GPU_TARGETS):
        is_short |= mean_speed_up(results) < GPU_MEAN_TARGET
    return 1 if has_failed or is_short else 0


if __name__ == "__main__":
    sys.exit(main())
