"""Trains and restores with an installed suiro.

Usage: suiro run train.py [--without-libraries-of LIBRARY]
"""

import ctypes
import os
import re
import subprocess
import sys
import tempfile

import numpy as np
import tensorflow as tf

# Every manylinux system has these.
BASE_SYSTEM = re.compile(r"lib(c|m|z|dl|rt|pthread|gcc_s|stdc\+\+)\.so")
ONE_PIXEL_GIF = b"GIF89a\1\0\1\0\x80\0\0rgbRGB,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"


def train():
    points = np.random.RandomState(0).uniform(-1, 1, [256, 2]).astype("float32")
    labels = (points[:, 0] * points[:, 1] > 0).astype("int64")
    tf.set_random_seed(1)
    x = tf.placeholder(tf.float32, [None, 2])
    logits = tf.layers.dense(tf.layers.dense(x, 32, tf.nn.tanh), 2)
    step = tf.train.AdamOptimizer(0.05).minimize(
        tf.losses.sparse_softmax_cross_entropy(labels, logits)
    )
    saver = tf.train.Saver()
    with tempfile.TemporaryDirectory() as folder:
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            for _ in range(300):
                session.run(step, {x: points})
            prefix = saver.save(session, f"{folder}/model")
        with tf.Session() as session:
            saver.restore(session, prefix)
            accuracy = np.mean(session.run(logits, {x: points}).argmax(1) == labels)
    assert accuracy > 0.95, accuracy
    assert "Tanh" in {node.op for node in tf.get_default_graph().as_graph_def().node}


def use_every_library():
    image = np.full([8, 8, 3], 7, "uint8")
    with tf.Session() as session:
        assert (session.run(tf.image.decode_png(tf.image.encode_png(image))) == 7).all()
        assert session.run(tf.image.decode_gif(ONE_PIXEL_GIF)).tobytes() == b"rgb"
        assert (session.run(tf.image.decode_jpeg(tf.image.encode_jpeg(image))) == 7).all()
        assert session.run(tf.regex_replace("abc", "b+", "x")) == b"axc"
        assert session.run(tf.string_to_hash_bucket_fast("a", 100)) == 39


def load_gpu_plugin():
    """It must load on a machine with none of NVIDIA's libraries."""
    plugin = os.path.join(os.path.dirname(tf.__file__), "libsuiro.cuda.so")
    linked = re.findall(r"(\S+) =>", subprocess.check_output(["ldd", plugin], text=True))
    assert all(BASE_SYSTEM.match(name) for name in linked), linked
    assert hasattr(ctypes.CDLL(plugin), "suiro_platform")


def check_independence(library):
    """`library` links the libraries of the build's packages."""
    linked = re.findall(r"(\S+) => (\S+)", subprocess.check_output(["ldd", library], text=True))
    of_the_build = {os.path.realpath(path) for name, path in linked if not BASE_SYSTEM.match(name)}
    assert any("libprotobuf" in path for path in of_the_build), linked
    with open("/proc/self/maps") as maps:
        loaded = {line.split(maxsplit=5)[-1].strip() for line in maps}
    assert not loaded & of_the_build, loaded & of_the_build

    # Nor could another copy take our calls, since the wheel has none of their functions' names.
    listing = subprocess.check_output(["nm", "-D", "--defined-only", *of_the_build], text=True)
    engine = ctypes.CDLL(sys.modules["suiro._engine"].__file__)
    names = re.findall(r" T ([^@\s]+)", listing)
    shared = [name for name in names if hasattr(engine, name)]
    assert names and not shared, shared[:10]


assert tf.__file__.startswith(sys.prefix), tf.__file__
train()
use_every_library()
load_gpu_plugin()
if len(sys.argv) > 1:
    check_independence(sys.argv[2])
print(f"Trained in {os.path.basename(sys.prefix)}, with NumPy {np.__version__}")
