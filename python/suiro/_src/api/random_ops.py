"""Random ops."""

from suiro._src.importing.registry import export

export(
    "ops.random_gamma_ops",
    "random_gamma",
    to="tf tf.python.ops.random_ops",
    alias="tf.random.gamma",
)
export(
    "ops.random_gamma_ops",
    "random_poisson",
    to="tf tf.python.ops.random_ops",
    alias="tf.random.poisson",
)

export("ops.random_ops", "multinomial truncated_normal", to="tf tf.random tf.python.ops.random_ops")
export("ops.random_ops", "categorical", to="tf.random")
export("ops.random_ops", "get_seed", to="tf tf.random tf.python.framework.random_seed")
export(
    "ops.random_ops",
    "random_crop",
    to="tf tf.image tf.python.ops.image_ops tf.python.ops.random_ops",
)
export(
    "ops.random_ops",
    "random_normal",
    to="tf tf.python.ops.random_ops",
    alias="tf.random.normal",
)
export(
    "ops.random_ops",
    "random_shuffle",
    to="tf tf.python.ops.random_ops",
    alias="tf.random.shuffle",
)
export(
    "ops.random_ops",
    "random_uniform",
    to="tf tf.python.ops.random_ops",
    alias="tf.random.uniform",
)
export(
    "ops.random_ops",
    "set_random_seed",
    to="tf tf.random tf.python.framework.random_seed",
    alias="tf.random.set_seed",
)

export(
    "ops.stateless_random_ops",
    "stateless_categorical stateless_multinomial stateless_normal "
    "stateless_truncated_normal stateless_uniform",
    to="tf.random",
)
