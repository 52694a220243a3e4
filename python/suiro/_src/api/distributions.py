"""Probability distributions."""

from suiro._src.importing.registry import export

export(
    "distributions.distribution",
    "Distribution FULLY_REPARAMETERIZED NOT_REPARAMETERIZED RegisterKL "
    "ReparameterizationType kl_divergence",
    to="tf.distributions tf.contrib.distributions",
)

export(
    "distributions.gamma_family",
    "Beta Dirichlet Gamma StudentT",
    to="tf.distributions tf.contrib.distributions",
)
export("distributions.gamma_family", "lbeta", to="tf tf.math tf.python.ops.standard_ops")

export(
    "distributions.multinomials",
    "DirichletMultinomial Multinomial",
    to="tf.distributions tf.contrib.distributions",
)

export(
    "distributions.scalar_distributions",
    "Bernoulli Categorical Exponential Laplace Normal Uniform",
    to="tf.distributions tf.contrib.distributions",
)
export(
    "distributions.scalar_distributions",
    "MultivariateNormalDiag",
    to="tf.contrib.distributions",
)

export(
    "distributions.vector_distributions",
    "ExpRelaxedOneHotCategorical Independent MixtureSameFamily "
    "MultivariateNormalFullCovariance MultivariateNormalTriL OneHotCategorical "
    "RelaxedOneHotCategorical",
    to="tf.contrib.distributions",
)
