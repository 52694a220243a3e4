"""Incomplete gamma and beta functions, Bessel's, and the distributions that rest on them."""

import numpy as np
from harness import Fed, case, each, sample


@case(tolerance=1e-4)
@each(op=["igamma", "igammac"], dtype=["float32", "float64"])
def incomplete_gamma(tf, op, dtype):
    a, x = tf.placeholder(dtype, [None, 1]), tf.constant(sample([4], dtype, low=0.1, high=9))
    y = getattr(tf, op)(a, x)
    return Fed([y, tf.gradients(y, [a, x])], {a: sample([3, 1], dtype, low=0.2, high=6, seed=1)})


def incomplete_functions_at_their_edges(tf):
    a, x = [1.0, 0.0, -1.0, 2.0, np.nan, 2.0], [0.0, 1.0, 1.0, -1.0, 1.0, 1.0]
    return tf.igamma(a, x), tf.igammac(a, x), tf.betainc(a, 2.0, x), tf.igamma([], 1.0)


@case(tolerance=1e-4)
@each(a_shape=[[], [2, 3]], x_shape=[[], [2, 3]])
def incomplete_beta(tf, a_shape, x_shape):
    x = tf.constant(sample(x_shape, low=0.05, high=0.95))
    y = tf.betainc(sample(a_shape, low=0.3, high=5, seed=1), 2.5, x)
    return [y, tf.gradients(y, x)] if x_shape == a_shape or x_shape else y


@case(raises=True)
def incomplete_beta_shapes(tf):
    return tf.betainc(tf.ones([2, 1]), tf.ones([2, 3]), 0.5)


@each(op=["bessel_i0", "bessel_i0e", "bessel_i1", "bessel_i1e"])
def bessel(tf, op):
    x = tf.constant([-12.0, -1.5, 0.0, 0.3, 7.9, 30.0], tf.float64)
    y = getattr(tf.math, op)(x)
    return y, tf.gradients(y, x)


@case(tolerance=1e-4)
@each(shape=[[], [2, 3]])
def gradients_of_gamma_draws(tf, shape):
    alpha, beta = tf.constant([[0.4], [3.0]]), tf.constant([1.0, 2.5])
    y = tf.random_gamma(shape, alpha, beta, seed=3)
    return y, tf.gradients(y * y, [alpha, beta])


@case(nodes=False, tolerance=1e-4)
@each(kind=["Gamma", "Beta", "Dirichlet", "StudentT"])
def reparameterized_samples(tf, kind):
    count = {"Dirichlet": 1, "StudentT": 3}.get(kind, 2)
    given = [tf.constant(sample([2], low=0.7, high=4, seed=seed)) for seed in range(count)]
    tf.set_random_seed(1)
    p = getattr(tf.distributions, kind)(*given)
    draws = p.sample(3, seed=5)
    is_full = p.reparameterization_type == tf.distributions.FULLY_REPARAMETERIZED
    chances = [] if kind == "Dirichlet" else p.cdf([0.2, 0.9])
    return draws, tf.gradients(draws * draws, given), is_full, chances


@case(nodes=False, tolerance=1e-4)
def student(tf):
    p = tf.distributions.StudentT([0.5, 1.5, 2.0, 7.0], [0.0, -1.0, 1.0, -3.0], 2.0)
    statistics = p.mean(), p.variance(), p.mode(), p.entropy()
    return p.log_prob(0.3), p.cdf(-0.4), statistics, p.batch_shape


@case(raises=True)
def student_without_a_mean(tf):
    return tf.distributions.StudentT(1.0, 0.0, 1.0, allow_nan_stats=False).mean()


def _counted(tf, kind, total, **options):
    shares = sample([2, 3], low=0.5, high=3)
    return getattr(tf.distributions, kind)(total, shares, **options)


@case(nodes=False, tolerance=1e-4)
@each(
    given={
        "one_total": ("Multinomial", 5.0),
        "totals": ("Multinomial", [5.0, 3.0]),
        "dirichlet": ("DirichletMultinomial", 5.0),
    }
)
def counts(tf, given):
    kind, total = given
    p = _counted(tf, kind, total)
    seen = [[1.0, 0.0, 4.0], [2.0, 1.0, 2.0 if total == 5.0 else 0.0]]
    return p.log_prob(seen), p.mean(), p.variance(), p.covariance(), p.batch_shape, p.event_shape


@case(nodes=False)
@each(kind=["Multinomial", "DirichletMultinomial"])
def samples_of_counts(tf, kind):
    p = _counted(tf, kind, 6.0)
    draws = p.sample(4000, seed=1)
    error = tf.reduce_max(abs(tf.reduce_mean(draws, 0) - p.mean()))
    return draws.shape, tf.reduce_sum(draws[:5], -1), error < 0.15


@case(raises=True)
@each(kind=["Multinomial", "DirichletMultinomial"])
def counts_with_a_wrong_total(tf, kind):
    return _counted(tf, kind, 4.0, validate_args=True).log_prob([1.0, 1.0, 1.0])
