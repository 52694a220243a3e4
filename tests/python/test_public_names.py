"""The public modules, which the tables in suiro/_src/api declare."""

import ast
import json
import lzma
import pickle
import shutil
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

import suiro as tf
from suiro._src.importing import registry

NAMES = Path(__file__).with_name("names")
ROOT = Path(__file__).parents[2]
PATHS = [path for path, each in registry.declarations().items() if not each.same_as]


def test_every_declared_name_exists():
    absent = []
    for path in PATHS:
        module = import_module(registry.module_name(path))
        absent += [f"{path}.{name}" for name in dir(module) if not hasattr(module, name)]
    assert absent == []


def test_a_path_has_one_meaning():
    repeated = []
    for path in PATHS:
        each = registry.declaration(path)
        exported = [name for _, names in each.exports for name in names.split()]
        counts = Counter([*exported, *each.aliases, *each.children])
        repeated += [f"{path}.{name}" for name, count in counts.items() if count > 1]
    assert repeated == []


def test_another_path_to_a_module_adds_nothing_to_it():
    for path, each in registry.declarations().items():
        if each.same_as:
            assert each.same_as in PATHS, path
            assert not (each.exports or each.aliases or each.children or each.includes), path


def test_every_path_is_one_of_tensorflows_or_listed_as_beyond_it():
    recorded = json.loads(lzma.decompress((NAMES / "tensorflow_1_15.json.xz").read_bytes()))
    known = {f"{path}.{name}" for path, names in recorded.items() for name in names.split()}
    beyond = set()
    for line in (NAMES / "beyond_tensorflow.txt").read_text().splitlines():
        path, _, names = line.partition("#")[0].partition(":")
        beyond.update(f"{path}.{name}" for name in names.split())
    served = {
        f"{path}.{name}"
        for path in PATHS
        if not path.startswith("tf.horovod")
        for name in (*registry.members(path), *registry.submodules(path))
        if not name.startswith("__")
        # Before TensorFlow 1.7, many of these had an underscore in front.
        and not (".gen_" in path and f"{path}.{name.removeprefix('_')}" in known)
    }
    assert sorted(served - known - beyond) == []
    assert sorted(beyond - served) == []


def test_import_star_gives_only_the_api():
    names = {}
    exec("from suiro import *", names)
    assert {"Session", "float32", "nn", "GraphKeys"} <= set(names)
    assert not {"np", "Any", "annotations"} & set(names)
    assert not hasattr(tf.flags, "sys") and not hasattr(tf.raw_ops, "unsupported")


def test_a_module_gains_the_names_of_those_it_includes():
    from suiro.python.ops import gen_math_ops, math_ops

    assert math_ops.mat_mul is gen_math_ops.mat_mul
    assert math_ops.add is tf.add is not gen_math_ops.add
    assert not hasattr(math_ops, "_mat_mul") and not hasattr(math_ops, "reshape")


def test_a_missing_name_offers_near_ones():
    with pytest.raises(
        AttributeError, match=r"not support tf.placeholdr \(near names: placeholder"
    ):
        _ = tf.placeholdr
    with pytest.raises(AttributeError, match=r"not support tf.errors.Nothing$"):
        _ = tf.errors.Nothing


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("from suiro import placeholdr", r"support tf.placeholdr \(near names: placeholder"),
        ("from suiro.nn import relux", r"support tf.nn.relux \(near names: relu"),
        ("from suiro.compat.v1.nn import relux", r"support tf.nn.relux \(near names: relu"),
        ("from suiro.raw_ops import Relux", r"support tf.raw_ops.Relux \(near names: Relu"),
        ("from suiro.python.ops import aray_ops", r"ops.aray_ops \(near names: array_ops"),
        ("from suiro.python.ops.nn_ops import _nothing", r"support tf.python.ops.nn_ops._nothing"),
        ("import suiro.contrib.slimm.data", r"support tf.contrib.slimm \(near names: slim"),
    ],
)
def test_a_failed_import_says_the_same(statement, message):
    with pytest.raises(ImportError, match=message):
        exec(statement, {})


def test_a_dummy_from_list_is_harmless():
    assert __import__("suiro.nn", fromlist=["", "dummy"]) is tf.nn


def test_the_stubs_name_what_the_modules_hold(tmp_path):
    writer = ROOT / "python/bindings/write_api_files.py"
    subprocess.run([sys.executable, writer, tmp_path / "stubs", tmp_path / "index"], check=True)
    for file, module in {"__init__.pyi": tf, "linalg.pyi": tf.linalg}.items():
        statements = ast.parse((tmp_path / "stubs" / file).read_text()).body
        offered = {}
        exec(compile(ast.Module(statements, []), file, "exec"), offered)
        assert all(offered[name] is getattr(module, name) for name in module.__all__)


def test_the_index_serves_until_a_table_changes(tmp_path):
    skipped = shutil.ignore_patterns("*.so", "*.bin", "__pycache__")
    shutil.copytree(ROOT / "python/suiro", tmp_path / "suiro", ignore=skipped)
    tables = tmp_path / "suiro/_src/api"
    (tables / "index.bin").write_bytes(registry.index())
    program = (
        "import sys, suiro; print(suiro.VERSION, 'suiro._src.api' in sys.modules, *dir(suiro))"
    )

    def names():
        command = [sys.executable, "-S", "-c", program]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert names() == [tf.VERSION, "False", *tf.__dir__()]
    (tables / "more.py").write_text(
        "from suiro._src.importing.registry import export\n"
        "export('version', 'VERSION', alias='tf.zzz')"
    )
    assert names() == [tf.VERSION, "True", *tf.__dir__(), "zzz"]


def test_a_pickle_of_the_first_release_opens():
    stored = pickle.loads((NAMES / "written_by_0_1_0.pickle").read_bytes())
    assert stored["dtype"] is tf.float32 and stored["shape"].as_list() == [None, 3]
    assert stored["functions"] == [tf.nn.relu, tf.nn.atrous_conv2d, tf.losses.mean_squared_error]
    assert stored["classes"] == [tf.layers.Conv2D, tf.nn.rnn_cell.GRUCell, tf.contrib.rnn.SRUCell]
    assert stored["hparams"].values() == {"depth": 3}
    assert stored["config"] == tf.ConfigProto(allow_soft_placement=True)
    assert stored["state"] == tf.nn.rnn_cell.LSTMStateTuple(1, 2)
    assert stored["column"] == tf.feature_column.numeric_column("age")
    assert next(stored["vocabulary"].transform(["b a"])).tolist() == [2, 1, 0]
    assert tf.Session().run(stored["initializer"]([2])).tolist() == [7, 7]
