"""Building a graph takes work in proportion to its variables."""

import random
import sys

import pytest

import suiro as tf
from suiro._src.variables.entered_names import EnteredNames


def _weights(count):
    return [tf.get_variable(f"layer{i}/w", [2]) for i in range(count)]


def _slots(count):
    tf.train.AdamOptimizer().minimize(tf.add_n([tf.reduce_sum(w) for w in _weights(count)]))


def _debiased_averages(count):
    tf.train.ExponentialMovingAverage(0.9, zero_debias=True).apply([w * 2 for w in _weights(count)])


def _unnamed_layers(count):
    for _ in range(count):
        tf.layers.dense(tf.zeros([1, 2]), 2)


def _templates(count):
    for _ in range(count):
        tf.make_template("part", lambda: tf.get_variable("w", [2]))()


def _calls(build, count):
    events = []
    with tf.Graph().as_default():
        sys.setprofile(lambda *_: events.append(None))
        try:
            build(count)
        finally:
            sys.setprofile(None)
    return len(events)


@pytest.mark.parametrize("build", [_slots, _debiased_averages, _unnamed_layers, _templates])
def test_calls_grow_linearly(build):
    _calls(build, 1)
    assert _calls(build, 160) < 4.1 * _calls(build, 40)


def test_entered_names_behave_as_a_plain_set():
    choices, names = random.Random(0), EnteredNames()

    def act(plain, depth):
        for _ in range(12):
            name = "/".join(choices.choices(["a", "a_1", "b"], k=choices.randint(1, 3)))
            action = choices.randrange(6)
            if action == 0:
                names.forget_inside(name)
                plain = {other for other in plain if not other.startswith(name + "/")}
            elif action == 1 and depth < 3:
                with names.restored():
                    act(plain, depth + 1)
            else:
                suffixes = ["", *(f"_{i}" for i in range(1, len(plain) + 2))]
                suffix = next(s for s in suffixes if name + s not in plain)
                assert names.unused_suffix(name) == suffix
                names.enter(name + suffix)
                plain = plain | {name + suffix}
        return plain

    entered = set()
    for _ in range(20):
        entered = act(entered, 0)
