"""What a trial gave, as JSON. An array is [dtype, shape, elements]."""

import json
import lzma
from pathlib import Path

import numpy as np

RECORDING = Path(__file__).resolve().parent.parent / "recorded" / "differential.json.xz"


def elements(array):
    """Flattened, with complex numbers as pairs."""
    flat = np.ascontiguousarray(array.reshape(-1))
    return flat.view(flat.real.dtype) if flat.dtype.kind == "c" else flat


def spaced(count, most):
    """The positions of the elements that a shortened array keeps."""
    return np.arange(count) if count <= most else np.arange(most) * (count - 1) // (most - 1)


def encode(seen):
    return {
        name: value if name in ("static", "error") else _encode_array(value)
        for name, value in seen.items()
    }


def _encode_array(array):
    values = elements(array).tolist()
    if array.dtype.kind in "fc":
        values = [float(f"{value:.6g}") for value in values]
    return [array.dtype.name, list(array.shape), values]


def save(records, most=24):
    """Keeps at most `most` elements of each array, and only the class of each error."""

    def shortened(name, value):
        if name in ("static", "error"):
            return value.split(":")[0] if name == "error" else value
        return [*value[:2], [value[2][i] for i in spaced(len(value[2]), most)]]

    rows = [
        [trial, [{name: shortened(name, value) for name, value in seen.items()} for seen in both]]
        for trial, both in records.items()
    ]
    RECORDING.write_bytes(lzma.compress(json.dumps(rows, separators=(",", ":")).encode()))


def load():
    return {
        tuple(trial): both for trial, both in json.loads(lzma.decompress(RECORDING.read_bytes()))
    }
