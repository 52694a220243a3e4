"""Times trained models from a folder on suiro, TensorFlow 2 and ONNX Runtime.

Exits with 1 if the engines' outputs differ, or a target is missed.
"""

import argparse
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from results import SUIRO, TF2, Figures
from run import describe_machine, output_of
from tables import number, table

ONNX = "ONNX Runtime"
ENGINES = [SUIRO, TF2, ONNX]
MODELS = ["keras_gru_unrolled", "kws_ds_cnn", "face_mask_ssd", "pose_mobilenet_v2"]
# The speed-up wanted over each peer, for each figure.
TARGETS = {"step_us": {TF2: 1.5, ONNX: 1.0}, "first_ms": {TF2: 5.0}, "cold_ms": {TF2: 5.0}}
WORKER = Path(__file__).resolve().with_name("on_files.py")

Measured = dict[str, dict[str, Figures]]


def to_onnx(python: str, graph: Path, run: dict[str, Any], out: Path) -> Path:
    """Converts `graph` for the shapes that `run` feeds, unless `out` has the result already."""
    digest = hashlib.sha256(graph.read_bytes() + json.dumps(run).encode()).hexdigest()
    converted = out / f"{digest[:16]}.onnx"
    if not converted.exists():
        print(f"converting {graph}", file=sys.stderr)
        inputs = [f"{name}{spec['shape']}".replace(" ", "") for name, spec in run["feeds"].items()]
        partial = converted.with_suffix(".partial")
        output_of(
            [python, "-m", "tf2onnx.convert", f"--graphdef={graph}", f"--output={partial}"]
            + [f"--inputs={','.join(inputs)}", f"--outputs={','.join(run['fetches'])}"]
        )
        partial.rename(converted)
    return converted


def agree(got_file: Path, wanted_file: Path) -> bool:
    got, wanted = np.load(got_file), np.load(wanted_file)
    return all(
        got[key].shape == value.shape
        and np.allclose(got[key], value, rtol=1e-3, atol=1e-4 * np.abs(value).max())
        for key, value in wanted.items()
    )


def time_model(model: dict[str, Any], args: argparse.Namespace) -> dict[str, Figures]:
    """Each engine's best figures over the passes, each of which is a new process."""
    graph, run = args.folder / model["file"], model["runs"][0]
    commands = {
        SUIRO: [sys.executable, "-m", "suiro", "run", WORKER, graph],
        TF2: [args.tf2, WORKER, graph],
        ONNX: [args.onnx, WORKER, to_onnx(args.onnx, graph, run, args.out)],
    }
    passes: dict[str, list[Figures]] = {engine: [] for engine in ENGINES}
    for _ in range(args.passes):
        for engine, command in commands.items():
            print(f"{engine}: {model['name']}", file=sys.stderr)
            options = [json.dumps(run), args.out / f"{engine}.npz", f"--seconds={args.seconds}"]
            passes[engine] += output_of([str(word) for word in command + options])
    return {
        engine: {key: min(row[key] for row in rows) for key in TARGETS}
        for engine, rows in passes.items()
    }


def speed_up(engines: dict[str, Figures], key: str, peer: str) -> float:
    return engines[peer][key] / engines[SUIRO][key]


def section(title: str, unit: str, key: str, measured: Measured) -> str:
    def verdict(engines: dict[str, Figures], peer: str) -> str:
        ratio = speed_up(engines, key, peer)
        return f"{ratio:.2f}x" + (" **short**" if ratio < TARGETS[key][peer] else "")

    rows = [
        [name]
        + [number(engines[engine][key]) for engine in ENGINES]
        + [verdict(engines, peer) for peer in TARGETS[key]]
        for name, engines in measured.items()
    ]
    ratios = [f"Over {peer} (target {target:g}x)" for peer, target in TARGETS[key].items()]
    return table(title, [unit, *ENGINES, *ratios], rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds models.json and the files that it names")
    parser.add_argument("models", nargs="*", default=MODELS, help="frozen graphs in models.json")
    parser.add_argument("--tf2", metavar="PYTHON", required=True, help="has TensorFlow 2")
    parser.add_argument("--onnx", metavar="PYTHON", required=True, help="has tf2onnx, onnxruntime")
    parser.add_argument("--seconds", type=float, default=0.5, help="timing of a model in a pass")
    parser.add_argument("--passes", type=int, default=4, help="each engine's best pass counts")
    parser.add_argument("--out", type=Path, default=Path("build/bench/files"), help="for results")
    args = parser.parse_args()
    manifest = args.folder / "models.json"
    if not manifest.is_file():
        parser.error(f"{args.folder} has no models.json")
    listed = {model["name"]: model for model in json.loads(manifest.read_text())["models"]}
    if unknown := set(args.models) - set(listed):
        parser.error(f"{manifest} does not list {', '.join(sorted(unknown))}")
    args.models = [listed[name] for name in args.models]
    return args


def main() -> int:
    args = parse_arguments()
    args.out.mkdir(parents=True, exist_ok=True)
    measured: Measured = {}
    wrong = []
    for model in args.models:
        measured[model["name"]] = time_model(model, args)
        wrong += [
            f"{model['name']} on {engine}"
            for engine in (SUIRO, ONNX)
            if not agree(args.out / f"{engine}.npz", args.out / f"{TF2}.npz")
        ]
    parts = [
        f"Measured on {describe_machine()}.",
        section("Steady time", "Microseconds a run", "step_us", measured),
        section("Load and first run", "Milliseconds", "first_ms", measured),
        section("Import, load and first run", "Milliseconds", "cold_ms", measured),
        f"**Outputs differ from {TF2}'s: {', '.join(wrong)}.**" if wrong else "All outputs agree.",
    ]
    report = "\n\n".join(parts) + "\n"
    (args.out / "model_files.md").write_text(report)
    print(report)
    met = all(
        speed_up(engines, key, peer) >= target
        for engines in measured.values()
        for key, peers in TARGETS.items()
        for peer, target in peers.items()
    )
    return 0 if met and not wrong else 1


if __name__ == "__main__":
    sys.exit(main())
