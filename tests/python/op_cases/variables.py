"""Writing variables: assignments, scatters and the optimizers' updates."""

from op_cases.declare import op_case

OPTIMIZERS = {
    "GradientDescent": {},
    "Momentum": {"momentum": 0.9},
    "Adam": {},
    "RMSProp": {},
    "CenteredRMSProp": {"centered": True},
    "Adagrad": {},
    "AdagradDA": {"global_step": 1},
    "Adadelta": {},
    "Ftrl": {},
    "ShrinkingFtrl": {"l2_shrinkage_regularization_strength": 0.1},
    "ProximalAdagrad": {"l1_regularization_strength": 0.01},
    "ProximalGradientDescent": {"l1_regularization_strength": 0.01},
}
KINDS = {"ref": False, "resource": True}


def table(tf, given, resource=False, dtype="float32"):
    shape = given.size((100, 16), (10000, 100))
    start = tf.random.stateless_uniform(shape, [1, 2], 1, 2, dtype)
    return tf.Variable(start, use_resource=resource), shape


def optimizer_named(tf, name):
    kind = name.replace("Centered", "").replace("Shrinking", "")
    options = dict(OPTIMIZERS[name])
    if "global_step" in options:
        options["global_step"] = tf.constant(1, "int64")
    return getattr(tf.train, f"{kind}Optimizer")(0.01, **options)


@op_case(name=list(OPTIMIZERS), resource=KINDS, rows="all some")
def update(tf, given, name, resource, rows):
    variable, (count, width) = table(tf, given, resource)
    if rows == "all":
        gradient = given.normal((count, width))
    else:
        gradient = tf.IndexedSlices(
            given.normal((count // 4, width)), given.integers(count // 4, count)
        )
    return optimizer_named(tf, name).apply_gradients([(gradient, variable)])


@op_case(name="GradientDescent Momentum Adam", dtype="float64 float16")
def update_of_type(tf, given, name, dtype):
    variable, shape = table(tf, given, dtype=dtype)
    return optimizer_named(tf, name).apply_gradients([(given.normal(shape, dtype), variable)])


@op_case(op="assign assign_add assign_sub", resource=KINDS)
def assign(tf, given, op, resource):
    variable, shape = table(tf, given, resource)
    return getattr(variable, op)(given.normal(shape), read_value=False)


@op_case(resource=KINDS)
def assign_slice(tf, given, resource):
    variable, (count, width) = table(tf, given, resource)
    return variable[:, 3:-3].assign(given.normal((count, width - 6))).op


@op_case(op="update add sub mul div min max", resource=KINDS)
def scatter(tf, given, op, resource):
    variable, (count, width) = table(tf, given, resource)
    updates = given.uniform((count // 2, width), 0.9999, 1.0001)
    return getattr(tf, f"scatter_{op}")(variable, given.integers(count // 2, count), updates).op


@op_case(op="update add sub", resource=KINDS)
def scatter_elements(tf, given, op, resource):
    variable, (count, width) = table(tf, given, resource)
    indices = tf.stack([given.integers(count * 10, limit) for limit in (count, width)], 1)
    return getattr(tf, f"scatter_nd_{op}")(variable, indices, given.normal(count * 10)).op


RATES = {"beta1_power": 0.9, "lr": 0.01, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-7}
# For the updates of Keras's optimizers, their slots and their other inputs.
KERAS_RULES = {
    "ApplyAdaMax": ("m v", RATES),
    "ApplyAdamWithAmsgrad": ("m v vhat", dict(RATES, beta2_power=0.999)),
    "ApplyAdagradV2": ("accum", {"lr": 0.01, "epsilon": 1e-7}),
    "SparseApplyAdagradV2": ("accum", {"lr": 0.01, "epsilon": 1e-7}),
    "ApplyKerasMomentum": ("accum", {"lr": 0.01, "momentum": 0.9}),
    "SparseApplyKerasMomentum": ("accum", {"lr": 0.01, "momentum": 0.9}),
}


@op_case(op=list(KERAS_RULES))
def keras_update(tf, given, op):
    slots, settings = KERAS_RULES[op]
    states = {name: table(tf, given, True)[0].handle for name in slots.split()}
    variable, (count, width) = table(tf, given, True)
    if op.startswith("Sparse"):
        states["indices"] = given.integers(count // 4, count)
    gradient = given.normal((count // 4 if "indices" in states else count, width))
    return getattr(tf.raw_ops, f"Resource{op}")(
        var=variable.handle, grad=gradient, **states, **settings
    )
