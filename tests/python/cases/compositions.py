"""Functions that suiro composes from other ops, so that their nodes are not TensorFlow's."""

import tempfile
from importlib import import_module
from pathlib import Path

import numpy as np
from harness import Fed, case, each, sample


@case(nodes=False)
def shapes_add(tf):
    shape = tf.TensorShape([2, None])
    sums = shape + [3], (4,) + shape, shape + shape, shape + tf.Dimension(5)
    return [str(total) for total in (*sums, shape + tf.TensorShape(None))]


@case(nodes=False, raises="maybe")
@each(
    check=["less", "less_equal", "greater", "greater_equal", "none_equal"],
    other=[[0, 1], [1, 2], [2, 3]],
)
def comparisons_of_constants_fail_at_once(tf, check, other):
    return getattr(tf, f"assert_{check}")([1, 2], other) is not None


@case(nodes=False, raises="maybe")
@each(check=["positive", "negative", "non_positive", "non_negative"], x=[-1.0, 0.0, 1.0])
def signs_of_constants_fail_at_once(tf, check, x):
    return getattr(tf, f"assert_{check}")(x) is not None


@case(nodes=False, raises="maybe")
@each(
    wanted={
        "fits": [("N", "Q"), ("Q",), ()],
        "numbers": [(2, "3"), (3,), (1,)],
        "open": [(..., "Q"), ("*", "Q"), None],
        "any": [(None, "."), ("N",), ("M",)],
        "symbol": [("N", "Q"), ("N",), ()],
        "number": [(2, 4), (3,), ()],
        "rank": [("N", "Q", "R"), (3,), ()],
    },
    known=[True, False],
)
def assert_shapes(tf, wanted, known):
    values = sample([2, 3]), sample([3]), sample([])
    tensors = [tf.placeholder(tf.float32, each.shape if known else None) for each in values]
    return Fed(tf.debugging.assert_shapes(list(zip(tensors, wanted))), dict(zip(tensors, values)))


@case(nodes=False)
@each(how=[(2, None), ([1, 0], 0), ([2, 0, 3], 1), (3, -1), (0, 1)])
def repeat(tf, how):
    x = tf.constant(sample([2, 3]))
    y = tf.repeat(x, *how)
    return tf.placeholder_with_default(y, None), tf.convert_to_tensor(tf.gradients(y * y, x)[0])


@case(nodes=False, raises=True)
def repeat_with_too_few_counts(tf):
    return tf.repeat(sample([3]), [1, 2], 0)


@case(nodes=False)
def elementwise(tf):
    x = tf.constant([2.0, 0.0, -0.3])
    with tf.variable_scope("", use_resource=True):
        rounded = tf.grad_pass_through(tf.round)(x)
    gradient = tf.gradients(rounded * x, x)
    return tf.math.reciprocal_no_nan(x), tf.guarantee_const(x), rounded, gradient


@case(nodes=False)
@each(op=["fftshift", "ifftshift"], axes=[None, 1, (0, 2)])
def shifted_spectrum(tf, op, axes):
    return getattr(tf.signal, op)(tf.constant(sample([3, 4, 5])), axes)


@case(nodes=False)
@each(shape=[[4, 3], [2, 3, 5]], cutoff=[None, 0.5])
def pseudo_inverse(tf, shape, cutoff):
    a = sample(shape, "float64")
    a[..., 0] = a[..., 1]
    return tf.linalg.pinv(a, cutoff), tf.linalg.matrix_rank(a, cutoff)


@case(nodes=False, shapes=False)
@each(axis=[(0, 1), (-1, 0), (1, 2)], keepdims=[False, True])
def spectral_norm(tf, axis, keepdims):
    return tf.norm(sample([2, 3, 4]), 2, axis, keepdims)


@case(nodes=False)
@each(how=[("euclidean", None), (1, 0), (np.inf, (0, 1))])
def normalize(tf, how):
    return tf.linalg.normalize(sample([2, 3]), *how)


@case(nodes=False)
@each(form=["compact", "sequence", "matrix"])
def tridiagonal_matmul(tf, form):
    diagonals = tf.constant(sample([2, 4 if form == "matrix" else 3, 4]))
    given = tf.unstack(diagonals, axis=1) if form == "sequence" else diagonals
    return tf.linalg.tridiagonal_matmul(given, tf.constant(sample([2, 4, 2], seed=1)), form)


@case(nodes=False)
def batch_scatter_update(tf):
    variable = tf.Variable(sample([2, 3, 2]))
    return tf.batch_scatter_update(variable, [[2, 0], [1, 2]], sample([2, 2, 2], seed=1))


@case(nodes=False)
def conv3d_backprop_filter(tf):
    x, grad = sample([1, 3, 4, 3, 2]), sample([1, 2, 2, 2, 3], seed=1)
    return tf.nn.conv3d_backprop_filter(x, [2, 2, 2, 2, 3], grad, [1, 1, 2, 1, 1], "VALID")


@case(nodes=False, tolerance=1e-4)
@each(sparse=[False, True], blank=[0, 2, -1], time_major=[True, False])
def ctc_loss_v2(tf, sparse, blank, time_major):
    labels = tf.constant([[1, 3, 3], [3, 0, 0]])
    logits = tf.constant(sample([6, 2, 5] if time_major else [2, 6, 5]))
    given = tf.sparse.from_dense(labels) if sparse else labels
    loss = tf.nn.ctc_loss_v2(given, logits, [3, 1], [6, 4], time_major, blank_index=blank)
    # With dense labels, TensorFlow gives a gradient to the steps past the second row's end.
    return loss, tf.gradients(loss if sparse else loss[0], logits)


@case(nodes=False, shapes=False)
def ctc_labels(tf):
    labels = [[1, 1, 2, 2, 1], [4, 4, 3, 5, 5]]
    decoded, scores = tf.nn.ctc_beam_search_decoder_v2(sample([6, 2, 3]), [6, 5], 4)
    collapsed = tf.nn.collapse_repeated(labels, [5, 3])
    return collapsed, tf.nn.ctc_unique_labels(labels), decoded[0].values, scores


@case(nodes=False, shapes=False)
@each(sigma=[0.0, 0.5])
def suppression_with_scores(tf, sigma):
    boxes = [[0, 0, 1, 1], [0, 0.1, 1, 1.1], [0, 2, 1, 3], [0, 0.6, 1, 1.6]]
    scores = [0.9, 0.8, 0.3, 0.7]
    return tf.image.non_max_suppression_with_scores(boxes, scores, 4, 0.9, 0.1, sigma)


@case(nodes=False)
def extract_patches(tf):
    return tf.image.extract_patches(sample([1, 3, 3, 1]), [1, 2, 2, 1], [1] * 4, [1] * 4, "VALID")


def _sparse(tf, seed, least=0.3):
    dense = sample([3, 2, 4], seed=seed)
    return tf.sparse.from_dense(dense * (abs(dense) > least))


def _parts(sparse):
    return sparse.indices, sparse.values, sparse.dense_shape


@case(nodes=False, shapes=False)
@each(op=["maximum", "minimum"], least=[0.6, 100])
def sparse_extremes(tf, op, least):
    return _parts(getattr(tf.sparse, op)(_sparse(tf, 0, least), _sparse(tf, 1, least)))


@case(nodes=False, shapes=False)
@each(op=["sum", "max"], axis=[None, 0, [-1, 1]], keepdims=[False, True])
def sparse_reductions(tf, op, axis, keepdims):
    return _parts(getattr(tf.sparse, f"reduce_{op}_sparse")(_sparse(tf, 0), axis, keepdims))


@case(nodes=False, shapes=False)
def sparse_mask_and_product(tf):
    slices = tf.IndexedSlices(tf.constant(sample([3, 2])), tf.constant([7, 2, 5]))
    masked = tf.sparse.mask(slices, [2, 9])
    return masked.indices, masked.values, _parts(tf.constant(sample([4])) * _sparse(tf, 0))


@case(nodes=False)
def distribution_methods(tf):
    normal = tf.distributions.Normal([0.0, 1.0], 2.0)
    classes = tf.distributions.Categorical(probs=[[0.2, 0.5, 0.3], [0.6, 0.1, 0.3]])
    shapes = tf.distributions.Gamma.param_static_shapes([2, 3])
    values = [
        normal.copy(scale=3.0).stddev(),
        classes.cdf([1, 3]),
        tf.distributions.Exponential([1.0, 2.0]).mode(),
        normal.is_scalar_batch(),
        normal.is_scalar_event(),
    ]
    return values, normal.param_shapes([4]), {key: str(shape) for key, shape in shapes.items()}


@case(nodes=False, raises=True)
@each(
    how={
        "bernoulli": ("Bernoulli", [0.3], 2),
        "beta": ("Beta", [1.0, 2.0], 1.5),
        "dirichlet": ("Dirichlet", [[1.0, 2.0]], [0.3, 0.3]),
        "exponential": ("Exponential", [1.0], -1.0),
        "gamma": ("Gamma", [1.0, 2.0], -1.0),
    }
)
def validated_samples(tf, how):
    kind, parameters, x = how
    return getattr(tf.distributions, kind)(*parameters, validate_args=True).prob(x)


@case(nodes=False, raises=True)
def validated_constants_fail_at_once(tf):
    return tf.distributions.Normal(0.0, -1.0, validate_args=True) is not None


@case(nodes=False)
def trainable_variables(tf):
    on_read = tf.VariableSynchronization.ON_READ
    made = [tf.Variable(1.0, each, synchronization=on_read) for each in (None, True, False)]
    template = tf.make_template("t", lambda: tf.get_variable("v", [], trainable=False))
    template()
    return [v.trainable for v in made], [v.name for v in template.non_trainable_variables]


@case(nodes=False, raises=True)
def a_layer_refuses_to_train_what_is_synchronized_on_read(tf):
    on_read = tf.VariableSynchronization.ON_READ
    return tf.layers.Layer().add_weight("v", [], trainable=True, synchronization=on_read)


@case(nodes=False)
@each(mode=["r+", "w+", "a+"], exists=[False, True])
def file_for_reading_and_writing(tf, mode, exists):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        if exists:
            path.write_text("what was there\n")
        with tf.gfile.GFile(str(path), mode) as file:
            file.write("one\ntwo\n")
            file.flush()
            seen = [file.tell(), file.readline(), file.tell(), file.read()]
        return seen, path.read_text()


@case(nodes=False, runs=1, tolerance=1e-4)
@each(kind=["conv2d", "depthwise_conv2d_native"])
def optimize_for_inference(tf, kind):
    library = import_module(f"{tf.__name__}.python.tools.optimize_for_inference_lib")
    images = sample([1, 4, 4, 2])
    x = tf.add(images, 1, "x")
    kernel = tf.identity(sample([2, 2, 2, 4 if kind == "conv2d" else 2]))
    statistics = [abs(sample([4], seed=seed)) for seed in range(4)]
    y = getattr(tf.nn, kind)(x, kernel, [1] * 4, "SAME")
    y = tf.raw_ops.FusedBatchNorm(
        x=y, **dict(zip(["scale", "offset", "mean", "variance"], statistics)), is_training=False
    )
    tf.nn.relu(y[0], "y")
    whole = tf.get_default_graph().as_graph_def()
    part = library.optimize_for_inference(whole, ["x"], ["y"], tf.float32.as_datatype_enum)
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(part, name="")
        return sorted(node.op for node in part.node), session.run("y:0", {"x:0": images})


@case(nodes=False, raises=True)
@each(place=[(-1, 0), (0, 3)])
def seek_to_no_place(tf, place):
    with tf.gfile.GFile(__file__) as file:
        file.seek(*place)


@case(nodes=False, raises="maybe", shapes=False)
@each(channels=[1, 3], known=[False, True])
def grayscale_has_one_channel(tf, channels, known):
    image = tf.placeholder(tf.float32, [2, 2, channels if known else None])
    return Fed(tf.image.grayscale_to_rgb(image), {image: sample([2, 2, channels])})


@case(nodes=False, raises="maybe")
@each(gamma=[0.5, -1.0])
def fed_gamma(tf, gamma):
    fed = tf.placeholder(tf.float32, [])
    return Fed(tf.image.adjust_gamma(abs(sample([2, 2, 1])), fed), {fed: gamma})


@case(nodes=False)
@each(op=["mul", "div", "min", "max"])
def scatter_methods(tf, op):
    variable = tf.Variable(sample([3, 2]), use_resource=True)
    rows = tf.IndexedSlices(tf.constant(sample([2, 2], seed=1)), tf.constant([2, 0]))
    return tf.identity(getattr(variable, f"scatter_{op}")(rows))


@case(nodes=False, runs=1)
def print_a_sparse_tensor(tf):
    sparse = tf.SparseTensor([[0, 1], [1, 0]], [3.0, 4.0], [2, 2])
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        session.run(tf.print(sparse, [sparse, 1], output_stream=f"file://{folder}/out"))
        return Path(folder, "out").read_text()


@case(nodes=False, tolerance=1e-9)
@each(scale=[0, 0.01, 1, 6])
def matrix_exponential(tf, scale):
    a = tf.constant(sample([2, 3, 3], "float64") * np.reshape([scale, 0.5], [2, 1, 1]))
    result = tf.linalg.expm(a)
    return result, tf.gradients(result, a) if scale else []


@case(nodes=False)
@each(dtype=["float32", "complex64"])
def matrix_exponential_types(tf, dtype):
    return tf.linalg.expm(sample([3, 3], dtype))


@case(nodes=False)
def parts_from_a_value_and_its_shape(tf):
    halves, value = tf.fixed_size_partitioner(2), tf.constant(sample([4, 2]))
    return list(tf.get_variable("v", [4, 2], initializer=value, partitioner=halves))


@case(nodes=False)
def meta_graph_into_another_graph(tf):
    tf.Variable(1.0, name="v")
    other = tf.Graph()
    tf.train.import_meta_graph(tf.train.export_meta_graph(), import_scope="in", graph=other)
    return [
        [v.name for v in graph.get_collection("variables")]
        for graph in (other, tf.get_default_graph())
    ]
