"""The tails of distributions, where TensorFlow's own results round to 0 or 1."""

import numpy as np
import pytest
from scipy import stats

import suiro as tf

FAR = [-40.0, -12.0, 0.5, 12.0, 30.0]


@pytest.mark.parametrize(
    "kind, parameters, reference, x",
    [
        ("Normal", [0.5, 2.0], stats.norm(0.5, 2), FAR),
        ("Laplace", [0.5, 0.5], stats.laplace(0.5, 0.5), FAR),
        ("StudentT", [20.0, 0.5, 1.0], stats.t(20, 0.5), FAR),
        ("Exponential", [2.0], stats.expon(0, 0.5), [1e-20, 1.0, 40.0]),
        ("Gamma", [2.5, 2.0], stats.gamma(2.5, 0, 0.5), [1e-9, 1.0, 40.0]),
        ("Beta", [2.5, 9.0], stats.beta(2.5, 9), [1e-9, 0.3, 0.999]),
    ],
)
def test_both_tails_keep_their_digits(kind, parameters, reference, x):
    with tf.Graph().as_default(), tf.Session() as session:
        d, x = getattr(tf.distributions, kind)(*np.array(parameters)), np.array(x)
        tensors = [d.cdf(x), d.survival_function(x), d.log_cdf(x), d.log_survival_function(x)]
        results = session.run(tensors)
    below, above = reference.cdf(x), reference.sf(x)
    with np.errstate(divide="ignore"):
        logs = [
            np.where(a < b, np.log(a), np.log1p(-b)) for a, b in [(below, above), (above, below)]
        ]
    np.testing.assert_allclose(results, [below, above, *logs], rtol=1e-9)


def test_the_normals_tail_has_a_gradient():
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.constant([-1e4, -15.0, -10.0, 0.0, 5.0, 50.0])
        (slopes,) = session.run(tf.gradients(tf.distributions.Normal(0.0, 1.0).log_cdf(x), x))
        x = session.run(x).astype(float)
    np.testing.assert_allclose(slopes, np.exp(stats.norm.logpdf(x) - stats.norm.logcdf(x)), 1e-4)
