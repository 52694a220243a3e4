"""The files in recorded/, one line of JSON a case, and comparison with them."""

import hashlib
import json
from pathlib import Path

import numpy as np

RECORDED = Path(__file__).resolve().parent.parent / "recorded"

_TOLERANCES = {
    "float16": 4e-3,
    "float32": 1e-5,
    "complex64": 1e-5,
    "float64": 1e-11,
    "complex128": 1e-11,
}
# A larger array is stored as evenly spaced elements and a checksum of the whole.
_MOST_STORED_WHOLE = 128
_SAMPLED = 48
_BLOCKS = 8


def load(area):
    path = RECORDED / f"{area}.jsonl"
    lines = path.read_text().splitlines() if path.exists() else []
    return {record["case"]: record for record in map(json.loads, lines)}


def save(area, records):
    lines = [json.dumps(record, separators=(",", ":")) + "\n" for record in records]
    (RECORDED / f"{area}.jsonl").write_text("".join(lines))


def encode(seen):
    """What `observe` saw, as JSON. Runs that all agree are stored once."""
    runs = [{path: _encode_leaf(leaf) for path, leaf in run.items()} for run in seen["runs"]]
    record = {"runs": runs[:1] if len(set(map(json.dumps, runs))) == 1 else runs}
    shapes = {p: s for p, s in seen.get("shapes", {}).items() if p not in seen["gradients"]}
    if shapes:
        record["shapes"] = shapes
    if "nodes" in seen:
        record["nodes"] = " ".join(seen["nodes"])
    return record


def compare(seen, record, tolerance=None):
    """Raises AssertionError where what `observe` saw differs from the record."""
    for index, run in enumerate(seen["runs"]):
        expected = record["runs"][index % len(record["runs"])]
        assert sorted(run) == sorted(expected), f"results {sorted(run)}, not {sorted(expected)}"
        for path, leaf in run.items():
            _compare_leaf(leaf, expected[path], tolerance, f"result '{path}' of run {index + 1}")
    if "shapes" in seen:
        for path, shape in record.get("shapes", {}).items():
            actual = seen["shapes"].get(path)
            assert actual == shape, f"result '{path}' has static shape {actual}, not {shape}"
    if "nodes" in seen:
        assert seen["nodes"] == record["nodes"].split()


def _encode_leaf(leaf):
    if not isinstance(leaf, np.ndarray):
        return leaf
    encoded = {"type": _type_of(leaf)}
    elements = _elements(leaf)
    if elements.dtype.kind == "f":
        encoded["values"] = [_shortest(value) for value in _stored(elements)]
    else:
        encoded["values"] = _stored(elements).tolist()
    if elements.size > _MOST_STORED_WHOLE:
        encoded["checksum"] = _checksum(elements)
        if _not_finite(elements):
            encoded["not_finite"] = _not_finite(elements)
    return encoded


def _compare_leaf(leaf, expected, tolerance, where):
    if not (isinstance(leaf, np.ndarray) and isinstance(expected, dict)):
        same = type(leaf) is type(expected) and leaf == expected
        assert same, f"{where} is {leaf!r}, not {expected!r}"
        return
    assert _type_of(leaf) == expected["type"], f"{where}: {_type_of(leaf)}, not {expected['type']}"
    elements = _elements(leaf)
    if elements.dtype.kind != "f":
        assert _encode_leaf(leaf) == expected, where
        return
    if tolerance is None:
        tolerance = _TOLERANCES[leaf.dtype.name]
    values = np.array(expected["values"], elements.dtype).astype(np.float64)
    # Cancellation leaves an error in proportion to the typical element, not to the result.
    magnitudes = np.abs(values[np.isfinite(values) & (values != 0)])
    typical = np.sort(magnitudes)[(magnitudes.size - 1) // 2] if magnitudes.size else 1e-2
    np.testing.assert_allclose(
        _stored(elements).astype(np.float64), values, tolerance, tolerance * typical, err_msg=where
    )
    if "checksum" in expected:
        assert _not_finite(elements) == expected.get("not_finite", 0), (
            f"{where}: NaNs or infinities"
        )
        bounds = (tolerance + 1e-14) * (_block_sums(np.abs(elements)) + typical)
        errors = np.abs(np.subtract(_checksum(elements), expected["checksum"]))
        assert np.all(errors <= bounds), f"{where}: sums of blocks are off by {errors}"


def _type_of(array):
    name = "string" if array.dtype.kind in "OSU" else array.dtype.name
    return name + str(list(array.shape)).replace(" ", "")


def _elements(array):
    """The array flattened, with complex numbers as pairs and strings as text."""
    flat = np.ascontiguousarray(array.reshape(-1))
    if flat.dtype.kind == "c":
        return flat.view(flat.real.dtype)
    if flat.dtype.kind in "OSU":
        return np.array([repr(item) for item in flat.tolist()], object)
    return flat


def _stored(elements):
    if elements.size <= _MOST_STORED_WHOLE:
        return elements
    return elements[np.arange(_SAMPLED) * (elements.size - 1) // (_SAMPLED - 1)]


def _shortest(value):
    """The float with the fewest digits that rounds to `value` in its own dtype."""
    return float(np.format_float_scientific(value, unique=True))


def _not_finite(elements):
    return int(np.sum(~np.isfinite(elements))) if elements.dtype.kind == "f" else 0


def _checksum(elements):
    if elements.dtype.kind == "f":
        return _block_sums(elements).tolist()
    return hashlib.sha256(repr(elements.tolist()).encode()).hexdigest()[:16]


def _block_sums(elements):
    """Sums under uneven weights, so that a misplaced element shows too."""
    finite = np.where(np.isfinite(elements), elements, 0).astype(np.float64)
    weighted = finite * np.random.RandomState(0).uniform(0.5, 1.5, finite.size)
    return np.array([block.sum() for block in np.array_split(weighted, _BLOCKS)])
