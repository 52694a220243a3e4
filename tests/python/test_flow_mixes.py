"""The mixes of cases/flow_mixes.py against finite differences, which cover more than TensorFlow."""

import numpy as np
import pytest
from cases.flow_mixes import MIXES
from harness import sample

import suiro as tf


@pytest.mark.parametrize("resource", [False, True])
@pytest.mark.parametrize("name", sorted(MIXES.keys() - {"stopped_inside"}))
def test_gradients(name, resource):
    point, direction, step = sample([2, 3], "float64"), sample([2, 3], "float64", seed=1), 1e-6
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.placeholder(tf.float64, [None])
        v = tf.Variable(point[1], use_resource=resource)
        y = tf.reduce_sum(MIXES[name](tf, x, v))
        slopes = [tf.convert_to_tensor(slope) for slope in tf.gradients(y, [x, v])]

        def at(distance, fetches):
            moved = point + distance * direction
            v.load(moved[1], session)
            return session.run(fetches, {x: moved[0]})

        expected = (at(step, y) - at(-step, y)) / (2 * step)
        for _ in range(3):
            assert np.sum(at(0, slopes) * direction) == pytest.approx(expected, rel=1e-6)
