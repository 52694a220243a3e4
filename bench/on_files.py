"""Times one frozen graph on one engine, and keeps its outputs. model_files.py runs this."""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from timing import Step, measure

Feeds = dict[str, np.ndarray]
# Calling a loader reads the model; calling the result runs it.
Loader = Callable[[], Callable[[], list[np.ndarray]]]


def make_feeds(specs: dict[str, Any]) -> Feeds:
    random = np.random.RandomState(0)
    return {
        name: random.uniform(spec["range"][0], spec["range"][1], spec["shape"]).astype(
            spec["dtype"]
        )
        for name, spec in sorted(specs.items())
    }


def session_loader(path: Path, feeds: Feeds, fetches: list[str]) -> Loader:
    from tf1 import tf

    # Naming these finishes suiro's imports, protobuf's among them, as TensorFlow's are finished.
    graph_def, import_graph_def = tf.GraphDef, tf.import_graph_def

    def load() -> Callable[[], list[np.ndarray]]:
        with tf.Graph().as_default():
            import_graph_def(graph_def.FromString(path.read_bytes()), name="")
            session = tf.Session()
        return lambda: session.run(fetches, feeds)

    return load


def onnx_loader(path: Path, feeds: Feeds, fetches: list[str]) -> Loader:
    import onnxruntime

    def load() -> Callable[[], list[np.ndarray]]:
        session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
        return lambda: session.run(fetches, feeds)

    return load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a GraphDef, or a file named *.onnx")
    parser.add_argument("run", type=json.loads, help="its feeds and fetches, as in models.json")
    parser.add_argument("outputs", type=Path, help="the .npz file to write")
    parser.add_argument("--seconds", type=float, default=1.0)
    args = parser.parse_args()
    loader = onnx_loader if args.model.suffix == ".onnx" else session_loader
    feeds = make_feeds(args.run["feeds"])
    start = time.perf_counter()
    load = loader(args.model, feeds, args.run["fetches"])
    import_ms = (time.perf_counter() - start) * 1e3
    loaded = []

    def build() -> Step:
        run = load()
        loaded.append(run)
        return lambda: run()[0]

    figures = measure(lambda: build, args.seconds)
    print(json.dumps({**figures, "cold_ms": import_ms + figures["first_ms"]}))
    np.savez(args.outputs, *loaded[0]())


if __name__ == "__main__":
    main()
