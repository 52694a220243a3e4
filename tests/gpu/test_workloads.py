"""The benchmark's workloads at small sizes: their values, and what a warm step asks of the card."""

import importlib
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from sides import counting

import suiro

ROOT = Path(__file__).resolve().parents[2]
# The manual has each workload's kernels and library calls.
TABLE = (ROOT / "docs/performance.md").read_text().split("### Launches in a step")[1].split("#")[0]
COUNTS = {
    name: (int(kernels), int(calls))
    for name, kernels, calls in re.findall(r"^\| (\w+) \| (\d+) \| (\d+) \|", TABLE, re.M)
}
NAMES = "softmax word2vec mlp pinn lstm transformer cnn ptb resnet50 bert"


@pytest.fixture
def prepare(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    monkeypatch.setitem(sys.modules, "tensorflow", suiro)
    workloads, problems = (importlib.import_module(name) for name in ("on_tf1", "problems"))

    def prepare(name, use):
        monkeypatch.setenv("SUIRO_GPU", use)
        inputs, weights = problems.problem(name, "small")
        return workloads.WORKLOADS[name](inputs, weights), inputs

    return prepare


@pytest.mark.parametrize("name", NAMES.split())
def test_a_warm_step_is_one_graph_and_moves_only_feeds_and_fetches(prepare, name):
    on_cpu, _ = prepare(name, "0")
    wanted = [on_cpu() for _ in range(5)]
    step, inputs = prepare(name, "all")
    got = [step() for _ in range(4)]
    with counting() as counts:
        got.append(step())
    np.testing.assert_allclose(got, wanted, 2e-5)
    assert wanted[0] != wanted[4]

    once = ("graph_launches", "uploads", "downloads")
    assert [counts[each] for each in (*once, "compilations", "bytes_held")] == [1, 1, 1, 0, 0]
    # Each array starts at a multiple of 256 bytes, and a word reports each check of indices.
    assert counts["uploaded_bytes"] <= sum(each.nbytes + 256 for each in inputs) + 256
    assert counts["downloaded_bytes"] <= 4 + 256
    assert (counts["kernels"], counts["library_calls"]) == COUNTS.get(name)
