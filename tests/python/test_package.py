"""The package's identity, and the start and end of a process."""

import subprocess
import sys

import suiro as tf


def output_of(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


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
    assert tf.__version__ == tf.VERSION == "1.15.5"
    assert tf.suiro_version != tf.VERSION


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
