"""Each op's GPU form beside its CPU kernel, at sizes that take every path."""

import numpy as np
import pytest
from sides import assert_close, compare, counting, cpu_session, host_steps, normal, values_only

import suiro as tf

EDGES = [0, -0.0, 1, -1, 0.5, 2, 3, -2.5, 6, 7, 100, -100, 1e30, -1e30, np.inf, -np.inf, np.nan]
UNARY = """Neg Abs Sign Square Sqrt Rsqrt Reciprocal Exp Expm1 Log Log1p Sin Cos Tan Asin Acos Atan
Sinh Cosh Tanh Asinh Acosh Atanh Erf Erfc Lgamma Floor Ceil Rint Sigmoid Relu Relu6 Elu Selu
Softplus Softsign LeakyRelu IsNan IsInf IsFinite"""
BINARY = """Add Sub Mul RealDiv FloorDiv FloorMod Mod DivNoNan MulNoNan Pow Maximum Minimum Atan2
SquaredDifference Xlogy Xdivy SigmoidGrad TanhGrad SqrtGrad RsqrtGrad ReciprocalGrad ReluGrad
Relu6Grad EluGrad SeluGrad SoftplusGrad SoftsignGrad LeakyReluGrad Equal Less GreaterEqual"""


def ids(limit, *shape, seed=0, dtype=np.int32):
    return np.random.RandomState(seed).randint(limit, size=shape).astype(dtype)


def apply_ops(types, *inputs):
    graph = tf.get_default_graph()
    return [graph.create_op(kind, list(inputs)).outputs[0] for kind in types.split()]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_real_functions_agree_at_the_edges(dtype):
    x, y = np.meshgrid(*[np.array(EDGES, dtype)] * 2)
    with tf.Graph().as_default():
        a, b = (tf.placeholder(dtype, x.shape) for _ in range(2))
        fetches, feeds = apply_ops(UNARY, a) + apply_ops(BINARY, a, b), {a: x, b: y}
        assert host_steps(tf.Session(), fetches, feeds) == ["Gpu"]
        results = zip(tf.Session().run(fetches, feeds), cpu_session().run(fetches, feeds))
    for fetch, (got, wanted) in zip(fetches, results):
        np.testing.assert_allclose(got, wanted, 1e-5, 1e-30, err_msg=fetch.op.type)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.int32, np.int64])
def test_integer_functions_wrap_as_on_the_cpu(dtype):
    limits = np.iinfo(dtype)
    values = np.array([limits.min, -7, -1, 1, 2, 7, limits.max]).astype(dtype)
    x, y = np.meshgrid(values, values[values != 0])
    binary = "Add Sub Mul Div FloorDiv FloorMod Mod Maximum SquaredDifference Less"
    compare(lambda a, b: apply_ops(binary, a, b) + apply_ops("Neg Abs Sign Square Relu6", a), x, y)


def test_casts_round_and_overflow_as_on_the_cpu():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    between = (halves[:-1].astype(np.float32) + halves[1:].astype(np.float32)) / 2
    x = np.concatenate([between, np.array([*EDGES, 3e9, -3e9, 1e19], np.float32)])
    types = [tf.float16, tf.int32, tf.int64, tf.uint8, tf.bool, tf.float64]
    compare(lambda a: values_only([tf.cast(a, each) for each in types]), x, tolerance=0)
    compare(lambda a: values_only(tf.cast(a, tf.float32)), halves, tolerance=0)


@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        *[((5, length), [1]) for length in (1, 2, 3, 33, 64, 300, 768, 2500)],
        *[((length, 5), [0]) for length in (2, 33, 200, 5003)],
        ((40, 1100), [0]),
        ((40009,), [0]),
        ((3, 50, 7), [1]),
        ((3, 5, 7, 2), [0, 2]),
        ((4, 1, 6), [0, 1, 2]),
    ],
)
def test_reductions(shape, axes):
    def build(x):
        functions = [tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min]
        centered = x - tf.reduce_mean(x, axes, True)
        others = [tf.reduce_any(x > 1, axes), tf.argmax(x, axes[0]), tf.argmin(x, axes[-1])]
        return [function(x / 64, axes) for function in functions], centered, others

    compare(build, normal(*shape))


def test_a_long_sum_is_as_exact_as_float32_allows():
    x = np.random.RandomState(0).rand(3_000_000).astype(np.float32)
    (total,) = compare(lambda x: values_only(tf.reduce_sum(x)), x)
    assert abs(total / x.sum(dtype=np.float64) - 1) < 1e-6


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("reverse", [False, True])
def test_scans(exclusive, reverse):
    compare(lambda x: tf.cumsum(x, 1, exclusive, reverse), normal(2, 37, 3))


MOVES = {
    "views": lambda x: tf.transpose(x[::-1, 1:, ::2], [2, 0, 3, 1])[1:] * 2,
    "view_of_views": lambda x: tf.reshape(tf.transpose(tf.reshape(x, [6, -1])), [4, 9, -1])[
        :, ::-2
    ],
    "joins": lambda x: tf.concat([x, tf.tanh(x), tf.stack(tf.unstack(x, axis=2)[::-1], 2)], 1),
    "tile": lambda x: tf.tile(x, [2, 1, 3, 1]),
    "pad": lambda x: tf.pad(x, [[0, 1], [2, 0], [1, 1], [0, 0]], constant_values=3),
    "reflect": lambda x: tf.pad(x, [[0, 1], [2, 0], [3, 2], [0, 0]], "REFLECT"),
    "symmetric": lambda x: tf.pad(x, [[2, 1], [2, 0], [4, 2], [0, 0]], "SYMMETRIC"),
    "to_depth": lambda x: [tf.space_to_depth(x, 2), tf.space_to_depth(x, 2, data_format="NCHW")],
    "to_space": lambda x: tf.depth_to_space(x, 2),
    "to_batch": lambda x: tf.space_to_batch_nd(x, [2, 3], [[1, 1], [0, 3]]),
    "band": lambda x: tf.matrix_band_part(x, 2, 0),
    "stitch": lambda x: tf.dynamic_stitch([[3, 0], [1, 3]], [x, -x]),
    "bilinear": lambda x: tf.image.resize_bilinear(x, [7, 5], half_pixel_centers=True),
    "bicubic": lambda x: tf.image.resize_bicubic(x, [3, 11], align_corners=True),
    "nearest": lambda x: tf.image.resize_nearest_neighbor(x, [8, 12]),
    "response": lambda x: tf.nn.lrn(x, 2, 1.5, 0.3, 0.75),
    "softmax": lambda x: [tf.nn.softmax(x), tf.nn.log_softmax(x, 1)],
}


@pytest.mark.parametrize("name", MOVES)
def test_ops_on_images(name):
    compare(MOVES[name], normal(2, 4, 6, 12))


@pytest.mark.parametrize(("rows", "count"), [(3, 40), (50, 1), (50, 300), (500, 9000)])
def test_gathers_and_their_scattered_gradients(rows, count):
    compare(tf.gather, normal(rows, 3), ids(rows, count))


def test_other_indexing():
    x = normal(4, 20, 3)
    compare(lambda x, i: tf.gather(x, i, axis=1), x, ids(20, 2, 5, dtype=np.int64))
    compare(lambda x, i: tf.gather(x, i, axis=1, batch_dims=1), x, ids(20, 4, 5))
    compare(tf.gather_nd, x, ids(4, 6, 2))
    compare(lambda x, n: tf.reverse_sequence(x, n, 1, 0), x, ids(21, 4))
    compare(lambda x, i: [tf.one_hot(i, 5, axis=0), tf.nn.in_top_k(x[:, :, 0], i, 8)], x, ids(7, 4))
    for segments in (5, 40):
        folds = [tf.unsorted_segment_sum, tf.unsorted_segment_max, tf.unsorted_segment_prod]
        compare(
            lambda x, i, n=segments, folds=folds: values_only([fold(x, i, n) for fold in folds]),
            x,
            ids(segments + 1, 4, 20) - 1,
        )


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16])
@pytest.mark.parametrize("flips", [(False, False), (True, False), (False, True), (True, True)])
def test_products(dtype, flips):
    a, b = normal(2, 1, 5, 5, dtype=dtype), normal(3, 5, 5, seed=1, dtype=dtype)

    def build(a, b):
        pairs = [(a[0, 0], b[1]), (a, b), (a[:, 0], b[0]), (tf.transpose(b[0]), b[2])]
        return [tf.matmul(x, y, *flips) for x, y in pairs]

    compare(build, a, b, tolerance=2e-2 if dtype == np.float16 else 2e-5)


@pytest.mark.parametrize(
    ("rows", "depth", "columns", "flips"),
    [(1001, 1003, 259, (False, False)), (260, 4100, 499, (True, True))],
)
def test_large_products_are_split_and_stay_exact(rows, depth, columns, flips):
    a, b = np.abs(normal(rows, depth)), np.abs(normal(depth, columns, seed=1))
    a[3, 5], b[7, 2] = np.inf, np.finfo(np.float32).max / 8
    with tf.Graph().as_default(), counting() as counts:
        x, y = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
        feeds = {x: a.T if flips[0] else a, y: b.T if flips[1] else b}
        got = tf.Session().run(tf.matmul(x, y, *flips), feeds)
    assert counts["kernels"] > 1, "the operands were not split"
    np.testing.assert_allclose(got, a.astype(np.float64) @ b, 1e-5)


@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
@pytest.mark.parametrize(
    ("taps", "stride", "dilation", "padding"),
    [(3, 1, 1, "SAME"), (3, 2, 1, "SAME"), (4, 3, 1, "VALID"), (3, 1, 2, "SAME"), (1, 1, 1, "SAME")]
    + [(1, 2, 1, "VALID")],
)
def test_windows(data_format, taps, stride, dilation, padding):
    def spread(size):
        return [1, size, size, 1] if data_format == "NHWC" else [1, 1, size, size]

    def build(x, w):
        how = {"strides": spread(stride), "padding": padding, "data_format": data_format}
        return [
            tf.nn.conv2d(x, w, dilations=spread(dilation), **how),
            tf.nn.depthwise_conv2d_native(x, w, dilations=spread(dilation), **how),
            tf.nn.max_pool(tf.round(x) + x - tf.stop_gradient(x), spread(taps), **how),
            tf.nn.avg_pool(x, spread(taps), **how),
        ]

    compare(build, normal(2, 8, 9, 8), normal(taps, taps, 8, 3, seed=1) / 4)


@pytest.mark.parametrize("group_channels", [1, 3])
@pytest.mark.parametrize(("taps", "stride"), [(3, 1), (3, 2), (1, 1), (1, 2)])
def test_grouped_convolution(group_channels, taps, stride):
    w = normal(taps, taps, group_channels, 12, seed=1) / 4
    compare(lambda x, w: [tf.nn.conv2d(x, w, stride, "SAME")], normal(2, 7, 9, 6), w)


def test_windows_in_one_and_three_dimensions():
    def build(x, w):
        pool = ([1, 2, 3, 2, 1], [1, 2, 1, 2, 1], "SAME")
        line = tf.nn.conv1d(x[:, 0, 0], w[0, 0], 2, "SAME")
        volume = tf.nn.conv3d(x, w, [1, 2, 1, 1, 1], "SAME")
        return line, volume, tf.nn.max_pool3d(x, *pool), tf.nn.avg_pool3d(x, *pool)

    compare(build, normal(2, 4, 5, 6, 3), normal(2, 3, 3, 3, 4, seed=1) / 4)


def test_a_large_convolution_is_split_and_stays_exact():
    x, w = np.abs(normal(8, 32, 32, 64)), np.abs(normal(3, 3, 64, 64, seed=1))

    def build(x, w):
        y = tf.nn.conv2d(x, w, [1, 1, 1, 1], "SAME")
        return values_only([y, tf.nn.conv2d_transpose(x, w, [8, 32, 32, 64], [1, 1, 1, 1])])

    compare(build, x, w, tolerance=5e-6)


@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
@pytest.mark.parametrize("is_training", [True, False])
def test_batch_norm(data_format, is_training):
    def build(x, scale, offset):
        given = {} if is_training else {"mean": offset, "variance": scale * scale}
        return tf.nn.fused_batch_norm(
            x, scale, offset, data_format=data_format, is_training=is_training, **given
        )

    compare(build, normal(70, 6, 6, 6) + 3, normal(6, seed=1), normal(6, seed=2), tolerance=2e-4)


def test_losses():
    def build(x, dense, sparse):
        return [
            tf.nn.softmax_cross_entropy_with_logits_v2(tf.nn.softmax(dense), x),
            tf.nn.sparse_softmax_cross_entropy_with_logits(labels=sparse, logits=x),
        ]

    compare(build, normal(9, 1300), normal(9, 1300, seed=1), ids(1300, 9))


@pytest.mark.parametrize("dtype", [tf.float16, tf.float32, tf.float64])
def test_random_ops_follow_the_cpu_streams(dtype):
    def build():
        draws = [tf.random_uniform, tf.random_normal, tf.truncated_normal]
        return [draw([1001], dtype=dtype, seed=3) for draw in draws]

    compare(build, runs=3, tolerance=1e-3 if dtype == tf.float16 else 1e-6)


OPTIMIZERS = {
    "descent": lambda: tf.train.GradientDescentOptimizer(0.1),
    "momentum": lambda: tf.train.MomentumOptimizer(0.1, 0.9),
    "nesterov": lambda: tf.train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
    "adam": lambda: tf.train.AdamOptimizer(0.1),
    "rms": lambda: tf.train.RMSPropOptimizer(0.1, momentum=0.5),
    "centered": lambda: tf.train.RMSPropOptimizer(0.1, centered=True),
    "adagrad": lambda: tf.train.AdagradOptimizer(0.1),
    "dual": lambda: tf.train.AdagradDAOptimizer(0.1, tf.train.get_global_step(), 0.1, 0.01, 0.1),
    "adadelta": lambda: tf.train.AdadeltaOptimizer(1.0),
    "ftrl": lambda: tf.train.FtrlOptimizer(0.1, l1_regularization_strength=0.01),
    "proximal": lambda: tf.train.ProximalGradientDescentOptimizer(0.1, 0.05, 0.1),
    "proximal_adagrad": lambda: tf.train.ProximalAdagradOptimizer(0.1, 0.1, 0.05, 0.1),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_optimizers_dense_and_sparse(name):
    with tf.Graph().as_default():
        step, rows = tf.train.create_global_step(), tf.placeholder(tf.int32, [None])
        weights = [tf.Variable(normal(30, 4, seed=i), use_resource=bool(i % 2)) for i in range(4)]
        terms = [tf.gather(w, rows) for w in weights[:2]] + weights[2:]
        loss = tf.add_n([tf.reduce_sum(tf.sin(term)) for term in terms])
        train = OPTIMIZERS[name]().minimize(loss, step)
        card, cpu = tf.Session(), cpu_session()
        for session in (card, cpu):
            session.run(tf.global_variables_initializer())
            for seed in range(4):
                session.run(train, {rows: ids(20, 25, seed=seed)})
        assert host_steps(card, train, {rows: [0]}) == ["Gpu"]
        for variable in tf.global_variables():
            assert_close(card.run(variable), cpu.run(variable), 2e-5, variable.name)


KERAS_OPTIMIZERS = {
    "SGD": {"momentum": 0.9, "nesterov": True},
    "Adagrad": {"epsilon": 0.01},
    "Adam": {"beta_2": 0.5, "amsgrad": True},
    "Adamax": {"beta_2": 0.5},
}


@pytest.mark.parametrize("name", KERAS_OPTIMIZERS)
def test_keras_optimizers_dense_and_sparse(name):
    with tf.Graph().as_default():
        rows = tf.placeholder(tf.int32, [None])
        weights = [tf.Variable(normal(30, 4, seed=i), use_resource=True) for i in range(2)]
        loss = tf.reduce_sum(tf.sin(tf.gather(weights[0], rows))) + tf.nn.l2_loss(weights[1])
        optimizer = getattr(tf.keras.optimizers, name)(0.1, **KERAS_OPTIMIZERS[name])
        train = optimizer.get_updates(loss, weights)
        card, cpu = tf.Session(), cpu_session()
        for session in (card, cpu):
            session.run(tf.global_variables_initializer())
            for seed in range(4):
                session.run(train, {rows: ids(20, 25, seed=seed)})
        for variable in tf.global_variables():
            assert_close(card.run(variable), cpu.run(variable), 2e-5, variable.name)


@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.float16])
def test_scatters_fold_repeated_rows_in_order(dtype):
    def build(updates, rows, places):
        scatters = [tf.scatter_update, tf.scatter_add, tf.scatter_mul, tf.scatter_max]
        start = (3 * normal(9, 2)).astype(dtype)
        written = [scatter(tf.Variable(start), rows, updates) for scatter in scatters]
        written.append(tf.scatter_nd_sub(tf.Variable(start), places, updates[:, 0]))
        return values_only([each + 0 for each in written])

    updates = (2 * normal(12, 2, seed=1)).astype(dtype)
    tolerance = 1e-2 if dtype == np.float16 else 0
    compare(build, updates, ids(9, 12), ids(2, 12, 2), runs=3, tolerance=tolerance)
