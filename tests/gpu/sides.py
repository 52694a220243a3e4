"""Running one graph on a card and on the CPU."""

import contextlib

import numpy as np

import suiro as tf


def cpu_session():
    return tf.Session(config=tf.ConfigProto(device_count={"GPU": 0}))


def normal(*shape, seed=0, dtype=np.float32):
    return np.asarray(np.random.RandomState(seed).randn(*shape), dtype)


@contextlib.contextmanager
def counting():
    """Gives a dict that holds, after the block, how much each counter has grown."""
    before, grown = tf.gpu_counters(), {}
    yield grown
    grown.update({name: count - before[name] for name, count in tf.gpu_counters().items()})


def host_steps(session, fetches, feeds=None):
    """The kinds of the steps of a plan, in which each region is "Gpu"."""
    lines = session.describe_plan(fetches, feeds).splitlines()
    statements = [line.split("  #")[0].split(" = ")[-1].strip() for line in lines]
    return [text.split("(")[0] for text in statements if not text.startswith(("feed", "result"))]


def assert_close(got, wanted, tolerance, name=""):
    """Reals may differ by `tolerance` of the largest."""
    got, wanted = np.asarray(got), np.asarray(wanted)
    assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), name
    if got.dtype.kind != "f":
        return np.testing.assert_array_equal(got, wanted, name)
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    np.testing.assert_allclose(got, wanted, 0, tolerance * float(scale), err_msg=name)


def compare(build, *arrays, tolerance=2e-5, runs=1):
    """Checks that one region computes what `build` makes of fed arrays, as the CPU does.

    The gradients of real results are checked too. Returns the card's results.
    """
    with tf.Graph().as_default():
        holders = [tf.placeholder(array.dtype, array.shape) for array in arrays]
        fetches = tf.nest.flatten(build(*holders))
        reals = [y for y in fetches if y.dtype.is_floating and y.op.type != "Identity"]
        xs = [x for x in holders if x.dtype.is_floating]
        if reals and xs:
            slopes = tf.gradients([tf.sin(y) for y in reals], xs)
            fetches += [tf.convert_to_tensor(slope) for slope in slopes if slope is not None]
        feeds = dict(zip(holders, arrays))
        card, cpu = tf.Session(), cpu_session()
        for session in (card, cpu):
            session.run(tf.global_variables_initializer())
        assert host_steps(card, fetches, feeds) == ["Gpu"]
        for _ in range(runs):
            got, wanted = card.run(fetches, feeds), cpu.run(fetches, feeds)
            for fetch, a, b in zip(fetches, got, wanted):
                assert_close(a, b, tolerance, fetch.name)
    return got


def values_only(y):
    """Keeps `compare` from differentiating."""
    return [tf.identity(each) for each in tf.nest.flatten(y)]
