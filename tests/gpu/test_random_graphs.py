"""Random graphs of arithmetic, writes, branches and loops, with their gradients."""

import numpy as np
import pytest
from sides import cpu_session
from test_compile import RandomGraph

import suiro as tf


class DoubleGraph(RandomGraph):
    """In float32, rounding can tip a comparison or a tie, after which all differs."""

    dtype = property(lambda self: np.float64, lambda self, value: None)


@pytest.mark.parametrize("seed", range(150))
def test_a_card_agrees_with_the_cpu_and_with_itself(seed):
    with tf.Graph().as_default():
        graph = DoubleGraph(seed)
        fetches = graph.fetches() + [variable for variable, _ in graph.variables]
        sessions = [tf.Session(), tf.Session(), cpu_session()]
        for session in sessions:
            session.run(tf.global_variables_initializer())
        for _ in range(3):
            results = (session.run(fetches, graph.feeds) for session in sessions)
            for fetch, got, again, wanted in zip(fetches, *results):
                np.testing.assert_array_equal(got, again, fetch.name, strict=True)
                np.testing.assert_allclose(got, wanted, 1e-7, 1e-8, err_msg=fetch.name)
