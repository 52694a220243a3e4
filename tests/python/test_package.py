"""The public modules, and the start and end of a process."""

import importlib
import pkgutil
import subprocess
import sys

import pytest

import suiro as tf


def public_modules(name):
    """Unlike pkgutil.walk_packages, this imports no private package."""
    yield name
    module = importlib.import_module(name)
    is_alias = module.__name__ != name
    for child in pkgutil.iter_modules(() if is_alias else getattr(module, "__path__", ())):
        if not child.name.startswith("_"):
            yield from public_modules(f"{name}.{child.name}")


PUBLIC = list(public_modules("suiro"))


def output_of(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("name", PUBLIC)
def test_every_listed_name_exists(name):
    module = importlib.import_module(name)
    assert [member for member in dir(module) if not hasattr(module, member)] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_no_two_modules_give_a_name_different_meanings(name):
    module = importlib.import_module(name)
    namespace = getattr(vars(module).get("__getattr__"), "__self__", None)
    for source in map(importlib.import_module, getattr(namespace, "_starred", ())):
        offered = set(source.__all__) - set(namespace._named)
        assert {n for n in offered if getattr(module, n) is not getattr(source, n)} == set()


def test_import_star_gives_only_the_api():
    names = {}
    exec("from suiro import *", names)
    assert {"Session", "float32", "nn", "GraphKeys"} <= set(names)
    assert not {"np", "Any", "annotations"} & set(names)


def test_compat_v1_is_the_same_api():
    from suiro.compat.v1 import constant

    assert tf.compat.v1 is tf
    assert constant is tf.constant


def test_other_paths_to_a_module_do_not_load_it_again():
    program = """
import suiro.compat.v1.nn as nn, suiro.compat.v1.train.queue_runner as runners, suiro
suiro.replace_tensorflow()
import tensorflow.compat.v1.layers as layers, suiro.compat.v1.losses as losses
print([module.__name__ for module in (nn, runners, layers, losses)], suiro.nn is nn)
"""
    names = [f"suiro.{name}" for name in ("nn", "train.queue_runner", "layers", "losses")]
    assert output_of(program) == f"{names} True\n"


def test_versions():
    assert tf.__version__ == tf.VERSION == "1.14.0"
    assert tf.suiro_version != tf.VERSION


def test_a_missing_name_offers_near_ones():
    with pytest.raises(
        AttributeError, match=r"not support tf.placeholdr \(near names: placeholder"
    ):
        _ = tf.placeholdr
    with pytest.raises(AttributeError, match=r"not support tf.errors.Nothing$"):
        _ = tf.errors.Nothing


def test_logging_counts_calls_by_line(caplog):
    for step in range(5):
        tf.logging.log_every_n(tf.logging.ERROR, "every %d", 3, step)
        tf.logging.log_first_n(tf.logging.ERROR, "first %d", 1, step)
    assert caplog.messages == ["every 0", "first 0", "every 3"]


def test_a_small_program_imports_only_what_it_uses():
    program = """
import sys, numpy
before = set(sys.modules)
import suiro as tf
tf.Session().run(tf.constant(1) + 1)
try:
    tf.Session().run(tf.placeholder(tf.int32))
except tf.errors.InvalidArgumentError:
    pass
tf.random_uniform
slow = {"dataclasses", "difflib", "inspect", "logging", "re", "google"}
slow.add("suiro._src.ops.segment_ops")
print(slow & set(sys.modules) - before)
"""
    assert output_of(program) == "set()\n"


def test_exit_is_clean_with_scopes_open_and_daemons_running():
    program = """
import threading, time
import suiro as tf
session = tf.InteractiveSession(graph=tf.Graph())
tf.name_scope("open").__enter__()
x = tf.placeholder(tf.float32)
y = x * x
def work():
    while True:
        session.run(y, {x: [1.0] * 100})
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
"""
    assert output_of(program) == ""
