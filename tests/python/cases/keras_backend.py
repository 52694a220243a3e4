"""tf.keras.backend, activations, regularizers and constraints."""

import numpy as np
from harness import Fed, case, each, sample

LAYOUTS = ["channels_last", "channels_first"]


def _arranged(shape, data_format):
    return shape if data_format == "channels_last" else [shape[0], shape[-1], *shape[1:-1]]


@case(nodes="count")
@each(
    op=[
        "abs",
        "square",
        "sqrt",
        "exp",
        "sign",
        "round",
        "softplus",
        "softsign",
        "sigmoid",
        "hard_sigmoid",
        "tanh",
        "softmax",
        "elu",
        "flatten",
        "batch_flatten",
        "transpose",
        "argmax",
        "cumsum",
        "mean",
        "var",
        "std",
        "any",
        "all",
        "prod",
    ]
)
def unary(tf, op):
    return getattr(tf.keras.backend, op)(tf.constant(sample([2, 3, 4]) * 3))


@case(nodes="count")
@each(alpha=[0.0, 0.2], max_value=[None, 6, 0.5], threshold=[0, 0.3])
def relu(tf, alpha, max_value, threshold):
    return tf.keras.backend.relu(tf.constant(sample([3, 4]) * 8), alpha, max_value, threshold)


@case(nodes="count")
@each(name=["selu", "softmax", "elu", "exponential", "hard_sigmoid", "linear"], rank=[2, 3])
def activation(tf, name, rank):
    return tf.keras.activations.get(name)(tf.constant(sample([2, 3, 4][:rank])))


@case(nodes="count")
@each(
    shapes={"matrices": ([2, 3], [3, 4]), "left": ([2, 5, 3], [3, 4]), "both": ([2, 3], [5, 3, 4])}
)
def dot(tf, shapes):
    x = tf.placeholder("float32", [None, *shapes[0][1:]])
    return Fed(tf.keras.backend.dot(x, tf.constant(sample(shapes[1]))), {x: sample(shapes[0])})


@case(nodes="count")
@each(
    problem={
        "rows": ([4, 3], [4, 3], 1),
        "products": ([4, 2, 3], [4, 3, 5], None),
        "first_axes": ([4, 3, 2], [4, 3, 5], [1, 1]),
        "last_axes": ([4, 2, 3], [4, 5, 3], [2, 2]),
        "vector_left": ([4, 3], [4, 5, 3], [1, 2]),
        "vector_right": ([4, 5, 3], [4, 3], [2, 1]),
    }
)
def batch_dot(tf, problem):
    x, y = (tf.constant(sample(shape, seed=seed)) for seed, shape in enumerate(problem[:2]))
    return tf.keras.backend.batch_dot(x, y, problem[2])


@case(nodes="count")
@each(data_format=LAYOUTS, padding=["same", "valid"])
def windows(tf, data_format, padding):
    K = tf.keras.backend
    line, image, volume = (
        tf.constant(sample(_arranged([2, *[5] * rank, 3], data_format))) for rank in (1, 2, 3)
    )
    kernels = [tf.constant(sample([2] * rank + [3, 2], seed=1)) for rank in (1, 2, 3)]
    mixer, how = tf.constant(sample([1, 1, 6, 2])), (padding, data_format)
    grown = _arranged([2, *[10] * 2, 2], data_format)
    return [
        K.conv1d(line, kernels[0], 2, *how),
        K.conv2d(image, kernels[1], (1, 1), *how, (2, 2)),
        K.conv3d(volume, kernels[2], (2, 1, 1), *how),
        K.separable_conv2d(image, kernels[1], mixer, (2, 2), *how),
        K.conv2d_transpose(image, tf.constant(sample([2, 2, 2, 3])), grown, (2, 2), *how),
        K.pool2d(image, (2, 2), (2, 1), *how, "avg"),
        K.pool3d(volume, (2, 2, 2), (1, 2, 2), *how),
    ]


@case(nodes="count")
@each(data_format=LAYOUTS)
def spatial(tf, data_format):
    K = tf.keras.backend
    line, image, volume = (
        tf.constant(sample(_arranged([2, *[4] * rank, 3], data_format))) for rank in (1, 2, 3)
    )
    bias = tf.constant(sample([3]))
    return [
        [K.bias_add(x, bias, data_format) for x in (line, image, volume)],
        K.spatial_2d_padding(image, ((1, 0), (2, 1)), data_format),
        K.spatial_3d_padding(volume, data_format=data_format),
        K.resize_volumes(volume, 1, 2, 2, data_format),
        K.local_conv1d(line, tf.constant(sample([3, 6, 2])), (2,), (1,), data_format),
        K.local_conv2d(image, tf.constant(sample([4, 12, 2])), (2, 2), (2, 2), (2, 2), data_format),
    ]


@case(nodes=False)
@each(data_format=LAYOUTS, interpolation=["nearest", "bilinear"])
def resize_images(tf, data_format, interpolation):
    image = tf.constant(sample(_arranged([2, 3, 4, 2], data_format)))
    return tf.keras.backend.resize_images(image, 2, 3, data_format, interpolation)


@case(nodes=False)
def arrays(tf):
    K = tf.keras.backend
    x, line = tf.placeholder("float32", [None, 3]), tf.constant(sample([2, 5, 3]))
    results = [
        [K.repeat_elements(x, 2, axis) for axis in (0, 1)],
        K.repeat(x, 2),
        K.arange(-3),
        K.arange(1, 7, 2, "float32"),
        K.clip(x, 0.5, 0.1),
        K.one_hot([0, 2], 3),
        K.concatenate([x, x]),
        K.switch(x > 0, x, -x),
        K.conv1d(line, tf.constant(sample([2, 3, 2])), padding="causal", dilation_rate=2),
        K.in_train_phase(x, 2 * x),
        K.in_test_phase(lambda: x, 2 * x, training=1),
    ]
    return Fed(results, {x: sample([2, 3])})


@case(nodes=False)
@each(axes={"last": [0, 1, 2], "first": [0, 2, 3], "odd": [0, 1]})
def normalize_batch(tf, axes):
    sizes = [n for axis, n in enumerate([2, 3, 4, 5]) if axis not in axes]
    gamma, beta = tf.constant(sample(sizes, seed=1)), tf.constant(sample(sizes, seed=2))
    x = tf.constant(sample([2, 3, 4, 5]))
    return tf.keras.backend.normalize_batch_in_training(x, gamma, beta, axes)


@case(nodes="count")
@each(unroll=[False, True], backwards=[False, True], masking=["none", "carry", "zero"])
def rnn(tf, unroll, backwards, masking):
    weights, start = tf.constant(sample([3, 3], seed=1)), tf.constant(sample([2, 3], seed=2))
    mask = None if masking == "none" else tf.constant([[1, 0, 0, 1], [1, 1, 1, 1]])

    def step(x, states):
        state = tf.tanh(x + tf.matmul(*states))
        return 2 * state, [state]

    x = tf.constant(sample([2, 4, 3]))
    last, outputs, states = tf.keras.backend.rnn(
        step, x, [start], backwards, mask, [weights], unroll, 4, False, masking == "zero"
    )
    return last, outputs, list(states)


@case(nodes=False)
@each(source=["logits", "activation", "probabilities"])
def crossentropies(tf, source):
    K = tf.keras.backend
    logits, classes = tf.constant(sample([2, 3, 4]) * 20), tf.constant([[0, 3, 1], [2, 2, 0]])
    outputs = [logits] * 2 if source == "logits" else [tf.sigmoid(logits), tf.nn.softmax(logits)]
    if source == "probabilities":
        outputs = [tf.identity(tf.sigmoid(logits / 20)), tf.identity(outputs[1])]
    labels, raw = tf.one_hot(classes, 4), source == "logits"
    return [
        K.binary_crossentropy(labels, outputs[0], raw),
        K.categorical_crossentropy(labels, outputs[1], raw),
        K.sparse_categorical_crossentropy(classes, outputs[1], raw),
        K.sparse_categorical_crossentropy(classes[..., None], outputs[1], raw),
    ]


@case(nodes=False, shapes=False)
def ctc(tf):
    K = tf.keras.backend
    scores, steps = tf.nn.softmax(3 * sample([2, 6, 4])), np.array([[6], [5]])
    cost = K.ctc_batch_cost(tf.constant([[0, 1, 1], [2, 0, 0]]), scores, steps, [[3], [1]])
    return cost, K.ctc_decode(scores, steps[:, 0]), K.ctc_decode(scores, steps[:, 0], False, 5, 2)


@case(nodes="count")
def seeds_come_from_numpy(tf):
    K = tf.keras.backend
    np.random.seed(3)
    return [
        K.random_normal([3]),
        K.random_uniform([3], -1, 1),
        K.truncated_normal([3]),
        K.random_binomial([8], 0.5),
        K.dropout(tf.ones([8]), 0.25),
        K.random_uniform_variable([2], 0, 1),
        K.random_normal_variable([2], 0, 1),
    ]


@case(nodes=False)
def variables_and_functions(tf):
    K = tf.keras.backend
    total, x = K.variable([1.0, 2.0]), K.placeholder(ndim=1)
    phased = K.in_train_phase(2 * x, x)
    step = K.function([x, K.learning_phase()], [phased], updates=[(total, total + x)])
    results = [step([[1.0, 1.0] * np.ones(2), phase]) for phase in (True, False, None)]
    results.append(K.get_value(total))
    K.set_value(total, [7, 8])
    nested = K.function({"x": x}, {"sum": x + total, "rest": (total,)})
    return results, nested({"x": np.ones(2)}), K.function([x], x + 1)([total]), K.eval(K.eye(2))


@case(nodes=False)
@each(
    name=["max_norm", "non_neg", "unit_norm", "min_max_norm", "radial_constraint"], size=[3, 4, 5]
)
def constraint(tf, name, size):
    constraints = tf.keras.constraints
    config = constraints.serialize(constraints.get(name))
    if name == "radial_constraint" and size == 4:  # TensorFlow's makes a variable in a cond.
        return config
    return config, constraints.deserialize(config)(tf.constant(sample([size, size, 2, 2]) * 2))


@case(nodes="count")
@each(name=["l1", "l2", "l1_l2"])
def regularizer(tf, name):
    penalty = tf.keras.regularizers.get(name)
    return tf.keras.regularizers.serialize(penalty), penalty(tf.constant(sample([3, 2])))


@case(raises=True)
@each(
    module=["activations", "constraints", "initializers", "losses", "metrics", "optimizers"],
    name=["nothing", 3],
)
def unknown_name(tf, module, name):
    return getattr(tf.keras, module).get(name)
