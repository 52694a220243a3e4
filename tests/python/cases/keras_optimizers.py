"""tf.keras's optimizers and schedules."""

from importlib import import_module

import numpy as np
from harness import case, each, sample

OPTIMIZERS = {
    "sgd": ("SGD", {"decay": 0.1}),
    "momentum": ("SGD", {"momentum": 0.9, "clipnorm": 0.5}),
    "nesterov": ("SGD", {"momentum": 0.5, "nesterov": True, "clipvalue": 0.3}),
    "rms": ("RMSprop", {}),
    "rms_centered": ("RMSprop", {"centered": True, "epsilon": 0.01}),
    "rms_momentum": ("RMSprop", {"momentum": 0.5}),
    "rms_both": ("RMSprop", {"momentum": 0.5, "centered": True}),
    "adagrad": ("Adagrad", {"epsilon": 0.01}),
    "adadelta": ("Adadelta", {"epsilon": 0.01}),
    "adam": ("Adam", {"decay": 0.2}),
    "amsgrad": ("Adam", {"amsgrad": True, "beta_2": 0.3}),
    "adamax": ("Adamax", {"beta_2": 0.5}),
    "nadam": ("Nadam", {"beta_2": 0.9}),
    "ftrl": ("Ftrl", {"l1_regularization_strength": 0.1, "l2_regularization_strength": 0.2}),
}

SCHEDULES = {
    "ExponentialDecay": (0.1, 3, 0.5, True),
    "InverseTimeDecay": (0.1, 3, 0.5),
    "PiecewiseConstantDecay": ([1, 4], [0.3, 0.2, 0.1]),
    "PolynomialDecay": (0.1, 3, 0.01, 2.0, True),
    "CosineDecay": (0.1, 5, 0.1),
    "CosineDecayRestarts": (0.1, 2),
    "LinearCosineDecay": (0.1, 5),
}


def _trained(tf, optimizer, dtype="float32", steps=4):
    """A dense and a sparse gradient, whose rows change from step to step."""
    K = tf.keras.backend
    weights = [K.variable(sample([4, 3], dtype, seed), dtype, "w") for seed in (1, 2)]
    rows = tf.placeholder("int32", [None])
    loss = tf.reduce_sum(weights[0] ** 2) + tf.reduce_sum(tf.sin(tf.gather(weights[1], rows)))
    step = K.function([rows], [loss], optimizer.get_updates(loss, weights))
    for number in range(steps):
        step([np.array([number % 3, 0, 0])])
    return K.batch_get_value(weights)


@case(nodes=False, tolerance=1e-4)
@each(kind=OPTIMIZERS, dtype=["float32", "float64"])
def training(tf, kind, dtype):
    optimizers = tf.keras.optimizers
    config = optimizers.serialize(getattr(optimizers, kind[0])(0.1, **kind[1]))
    optimizer = optimizers.deserialize(dict(config))
    weights = _trained(tf, optimizer, dtype)
    names = [each.name for each in optimizer.weights]
    return config, weights, names, optimizer.get_weights(), optimizer.get_config()


@case(nodes=False, tolerance=1e-4)
@each(name=["SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam"])
def old_style(tf, name):
    optimizers = import_module(f"{tf.__name__}.python.keras.optimizers")
    return _trained(tf, getattr(optimizers, name)())


@case(nodes=False)
@each(name=sorted(SCHEDULES))
def schedule(tf, name):
    schedules = tf.keras.optimizers.schedules
    kind = getattr(schedules, name, None) or getattr(tf.keras.experimental, name)
    config = schedules.serialize(kind(*SCHEDULES[name]))
    rate = schedules.deserialize(config)
    return config, [rate(step) for step in range(7)], _trained(tf, tf.keras.optimizers.SGD(rate))


@case(nodes=False)
def minimize_with_a_constraint_and_a_new_rate(tf):
    K = tf.keras.backend
    weight = K.variable([1.0, -2.0], constraint=tf.keras.constraints.NonNeg())
    optimizer = tf.keras.optimizers.SGD(lr=0.5)
    step = optimizer.minimize(lambda: tf.reduce_sum(weight), [weight])
    K.get_session().run(step)
    optimizer.lr = 0.25
    K.get_session().run(step)
    return K.batch_get_value([weight, optimizer.learning_rate, optimizer.iterations])


@case(nodes=False)
def own_optimizer(tf):
    class Signs(tf.keras.optimizers.Optimizer):
        def __init__(self):
            super().__init__("Signs", decay=0.5)
            self._set_hyper("learning_rate", 0.1)
            self._set_hyper("decay", self._initial_decay)

        def _create_slots(self, var_list):
            for var in var_list:
                self.add_slot(var, "sum", "ones")

        def _resource_apply_dense(self, grad, var):
            total = self.get_slot(var, "sum").assign_add(grad)
            return var.assign_sub(self._decayed_lr(var.dtype) * tf.sign(total))

        def _resource_apply_sparse(self, grad, var, indices):
            return self._resource_scatter_add(var, indices, -self._decayed_lr(var.dtype) * grad)

        def get_config(self):
            return super().get_config()

    return _trained(tf, Signs())


@case(raises=True)
@each(options={"unknown": {"rate": 1}, "negative": {"clipnorm": -1}, "large": {"momentum": 2}})
def bad_option(tf, options):
    return tf.keras.optimizers.SGD(**options)


@case(raises=True)
def no_gradient(tf):
    weight = tf.keras.backend.variable(1.0)
    return tf.keras.optimizers.Adam().get_updates(tf.constant(1.0), [weight])


@case(nodes=False, tolerance=1e-4)
@each(scale=[8, "dynamic"])
def loss_scale(tf, scale):
    if scale == "dynamic":  # The first step overflows.
        scale = tf.train.experimental.DynamicLossScale(2.0**127, 5, 2.0**60)
    wrap = tf.keras.mixed_precision.experimental.LossScaleOptimizer
    optimizer = wrap(tf.keras.optimizers.SGD(0.1, 0.5), scale)
    optimizer.lr = 0.2
    K = tf.keras.backend
    weight = K.variable([3.0, -2.0])
    loss = tf.reduce_sum(weight**2)
    step = K.function([], [loss], optimizer.get_updates(loss, [weight]))
    return [step([]) for _ in range(4)], K.batch_get_value(
        [optimizer.iterations, optimizer.loss_scale()]
    )


@case(nodes=False, tolerance=1e-4)
def an_optimizer_for_each_half_of_a_wide_and_deep_model(tf):
    wide = tf.keras.experimental.LinearModel(kernel_initializer="ones")
    deep = tf.keras.Sequential([tf.keras.layers.Dense(1, "tanh", kernel_initializer="ones")])
    model = tf.keras.experimental.WideDeepModel(wide, deep, "sigmoid")
    model.compile([tf.keras.optimizers.SGD(0.5), tf.keras.optimizers.Adam(0.1)], "mse")
    x, y = [sample([6, 2]), sample([6, 3], seed=1)], sample([6, 1], seed=2)
    model.fit(x, y, epochs=3, verbose=0, shuffle=False)
    return model.predict(x), wide.get_config()
