"""Optimised plans give the generic plan's bits, and keep the fusions that make them fast."""

import functools
import random
import re

import numpy as np
import pytest

import suiro as tf

SHAPES = [(), (1,), (7,), (3, 7), (3, 1), (40, 7), (40, 1), (3, 260), (260,), (2, 40, 33)]


def unoptimised():
    config = tf.ConfigProto()
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    return config


class RandomGraph:
    """Values and writes, built from each other at random."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.RandomState(seed)
        self.dtype = self.random.choice([np.float32, np.float32, np.float64])
        self.feeds, self.values, self.variables, self.writes = {}, [], [], []
        shapes = self.random.sample(SHAPES, 3)
        for shape in shapes + shapes[:1]:
            holder = tf.placeholder(self.dtype, [None] * len(shape))
            self.feeds[holder] = self.array(shape)
            variable = tf.Variable(self.array(shape), use_resource=self.random.random() < 0.5)
            self.variables.append((variable, shape))
            constant = tf.constant(
                self.random.choice([self.array(shape), np.ones(shape, self.dtype)])
            )
            self.values += [(holder, shape), (variable, shape), (constant, shape)]
        for _ in range(self.random.randint(5, 40)):
            self.grow()

    def array(self, shape):
        return np.asarray(self.numbers.uniform(-2, 2, shape), self.dtype)

    def pick(self, fits=lambda shape: True):
        candidates = [entry for entry in self.values if fits(entry[1])]
        return self.random.choice(candidates[-6:] if self.random.random() < 0.7 else candidates)

    def grow(self):
        x, shape = self.pick()
        kinds = [self.unary, self.binary, self.binary, self.binary, self.move, self.reduce]
        kinds += [self.dense, self.write, self.branch, self.loop]
        self.values.append(self.random.choice(kinds)(x, shape))

    def unary(self, x, shape):
        functions = [tf.tanh, tf.negative, tf.nn.relu, tf.sigmoid, tf.identity, tf.nn.leaky_relu]
        functions += [lambda x: tf.cast(x > 0, x.dtype.base_dtype), lambda x: x * 1, tf.zeros_like]
        return self.random.choice(functions)(x), shape

    def binary(self, x, shape):
        y, other = self.pick(lambda other: broadcasts(shape, other))
        functions = [tf.add, tf.multiply, tf.subtract, tf.maximum, tf.squared_difference]
        functions.append(lambda x, y: tf.raw_ops.SelectV2(condition=y > 0, t=x, e=y))
        if other == shape:
            functions.append(lambda x, y: tf.add_n([x, y, x]))
            functions.append(lambda x, y: tf.where(x > y, -x, y))
        return self.random.choice(functions)(x, y), np.broadcast_shapes(shape, other)

    def move(self, x, shape):
        if not shape or np.prod(shape) > 5000:
            return tf.broadcast_to(tf.reduce_max(x), [3, 7]), (3, 7)
        last = shape[-1]
        moves = [
            lambda: (tf.reshape(x, [-1]), (int(np.prod(shape)),)),
            lambda: (tf.reshape(x, tf.shape(x)), shape),
            lambda: (tf.transpose(x), shape[::-1]),
            lambda: (x[..., ::-1], shape),
            lambda: (tf.tile(x[None], [2] + [1] * len(shape)), (2, *shape)),
            lambda: (tf.multiply(*tf.split(tf.concat([x, -x], -1), 2, -1)), shape),
            lambda: (tf.pad(x, [[1, 1]] * len(shape))[(slice(2, None),) * len(shape)] + x, shape),
            lambda: (x[..., last // 2 :], (*shape[:-1], last - last // 2)),
        ]
        return self.random.choice(moves)()

    def reduce(self, x, shape):
        axes = tuple(axis for axis in range(len(shape)) if self.random.random() < 0.5)
        function = self.random.choice([tf.reduce_sum, tf.reduce_mean, tf.reduce_max])
        return function(x, axes, True), np.zeros(shape).sum(axes, keepdims=True).shape

    def dense(self, x, shape):
        if len(shape) != 2:
            return self.unary(x, shape)
        y = tf.matmul(x, self.array((shape[1], 7)) / shape[1]) + self.array((7,))
        return self.random.choice([tf.nn.relu, tf.nn.relu6, tf.identity])(y), (shape[0], 7)

    def write(self, x, shape):
        variable, own = self.random.choice(self.variables)
        value = tf.tanh(x if shape == own else tf.reduce_mean(x) + variable)
        write = self.random.choice([variable.assign, variable.assign_sub])(value)
        self.writes.append(write)
        with tf.control_dependencies([write] if self.random.random() < 0.5 else []):
            return variable + 0, own

    def branch(self, x, shape):
        y, _ = self.pick(lambda other: other == shape)
        predicate = tf.reduce_sum(self.pick()[0]) > 0
        return tf.cond(predicate, lambda: tf.sin(x) * y, lambda: tf.sin(x) + 1), shape

    def loop(self, x, shape):
        y, _ = self.pick(lambda other: other == shape)
        variable, _ = self.random.choice(self.variables)
        writes = self.random.random() < 0.3

        def body(i, a, b):
            with tf.control_dependencies([variable.assign(variable * 0.5)] if writes else []):
                return i + 1, b, tf.tanh(a * y + tf.reduce_mean(variable + 0))

        shapes = [tf.TensorShape([])] + [tf.TensorShape([None] * len(shape))] * 2
        trips = self.random.randint(0, 3)
        return tf.while_loop(lambda i, *_: i < trips, body, (0, x, y), shapes)[1], shape

    def fetches(self):
        values = [value for value, _ in self.random.sample(self.values, 3) + self.values[-2:]]
        slopes = tf.gradients(values[-1], [*self.feeds, self.variables[0][0]])
        return values + [slope for slope in slopes if slope is not None] + self.writes


def broadcasts(a, b):
    return all(m == n or 1 in (m, n) for m, n in zip(a[::-1], b[::-1])) and (
        np.prod(np.broadcast_shapes(a, b)) < 20000
    )


@pytest.mark.parametrize("seed", range(300))
def test_random_graphs_give_the_same_bits(seed):
    with tf.Graph().as_default():
        graph = RandomGraph(seed)
        fetches = graph.fetches() + [variable for variable, _ in graph.variables]
        sessions = [tf.Session(), tf.Session(config=unoptimised())]
        for session in sessions:
            session.run(tf.global_variables_initializer())
        for _ in range(4):
            got, wanted = (session.run(fetches, graph.feeds) for session in sessions)
            for fetch, a, b in zip(fetches, got, wanted):
                np.testing.assert_array_equal(a, b, fetch.name, strict=True)


def plan(fetches, feeds=None, config=None):
    """The kinds of the steps that a repeated run takes, without reads of variables and results."""
    session = tf.Session(config=config)
    session.run(tf.global_variables_initializer())
    session.run(fetches, feeds)
    steps = re.findall(r"(\w+)\(", session.describe_plan(fetches, feeds))
    return [step for step in steps if step not in ("ReadVariableOp", "result")]


@pytest.fixture
def x():
    with tf.Graph().as_default():
        yield tf.placeholder(tf.float32, [None, 64])


ROWS = np.ones((8, 64), np.float32)


def test_a_layer_is_one_step(x):
    y = tf.nn.relu(tf.matmul(x, tf.Variable(tf.ones([64, 5]))) + tf.Variable(tf.ones([5])))
    assert plan(y, {x: ROWS}) == ["MatMul"]
    assert plan(y, {x: ROWS}, unoptimised()) == ["MatMul", "Add", "Relu"]


def test_a_convolution_takes_its_bias_and_activation(x):
    image = tf.placeholder(tf.float32, [None, 8, 8, 1])
    y = tf.nn.conv2d(image, tf.ones([3, 3, 1, 4]), [1, 1, 1, 1], "SAME")
    y = tf.nn.relu6(tf.nn.bias_add(y, tf.ones([4])))
    assert plan(y, {image: np.ones((2, 8, 8, 1))}) == ["Conv2D"]


def test_gates_fuse_with_their_split(x):
    i, f = tf.split(x, 2, 1)
    assert plan(tf.sigmoid(f + 1) * tf.tanh(i) - x[:, 1:33], {x: ROWS}) == ["Fused"]


def test_shape_arithmetic_leaves_a_training_step(x):
    w = tf.Variable(tf.ones([64, 3]))
    step = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean(tf.matmul(x, w) ** 2))
    assert plan(step, {x: ROWS}) == ["MatMul", "Fused", "MatMul", "ApplyGradientDescent"]


def test_twins_are_computed_once_unless_they_have_state(x):
    assert plan([tf.reduce_sum(x, 0), tf.reduce_sum(x, 0)], {x: ROWS}) == ["Sum"]
    draws = [tf.raw_ops.RandomUniform(shape=[2], dtype=tf.float32) for _ in range(2)]
    assert plan(draws) == ["RandomUniform"] * 2


def test_a_branch_that_shapes_rule_out_is_dropped(x):
    y = tf.cond(tf.shape(x)[0] > 100, lambda: tf.exp(x), lambda: tf.sin(x))
    assert plan(y, {x: ROWS}) == ["Sin"]


def test_a_gradient_loop_keeps_no_value_for_its_shape_alone(x):
    y = tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, tf.tanh(y + x)), (0, x))[1]
    steps = plan(tf.gradients(y, x), {x: ROWS})
    assert steps.count("StackPushV2") == 1
    assert not {"Shape", "BroadcastGradientArgs", "Sum", "Reshape"} & set(steps)


def run_both_ways(fetches, feeds, between=()):
    """Checks that repeated runs give the generic plan's bits, and returns the last results."""
    sessions = [tf.Session(), tf.Session(config=unoptimised())]
    for session in sessions:
        session.run(tf.global_variables_initializer())
    for write in [[], [], [], *between, []]:
        for session in sessions:
            session.run(write)
        got, wanted = (session.run(fetches, feeds) for session in sessions)
        assert [a.tobytes() for a in got] == [b.tobytes() for b in wanted]
    return got


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32, np.int64, np.bool_])
@pytest.mark.parametrize("shape", [(), (5, 1), (3, 7), (301, 67)])
def test_where_fuses_with_its_neighbours_and_its_zeros(x, dtype, shape):
    a, b = tf.placeholder(dtype), tf.placeholder(tf.float32)
    feeds = {a: np.asarray(3 * normal(*shape)).astype(dtype), b: -np.flip(normal(*shape))}
    y = tf.where(b > 0, tf.where(b > 1, a, tf.zeros_like(a)), tf.cast(b, dtype))
    assert [step for step in plan(y, feeds) if step != "Cast"] == ["Fused"]
    spread = tf.raw_ops.SelectV2(condition=b > 0, t=dtype(1), e=tf.zeros([2, 1, 1], dtype))
    by_row = tf.where(tf.reduce_max(b, -1) > 0.5, a, y) if shape else y
    got = run_both_ways([y, tf.cast(spread, tf.float32) * 2, by_row, tf.zeros_like(a)], feeds)
    inner = np.where(feeds[b] > 1, feeds[a], dtype(0))
    np.testing.assert_array_equal(got[0], np.where(feeds[b] > 0, inner, feeds[b].astype(dtype)))


def normal(*shape):
    return np.random.RandomState(sum(shape)).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("config", [None, unoptimised()])
def test_gradients_of_many_slices_are_added_in_place(x, config):
    parts = [x[:, i] for i in range(6)] + [tf.slice(x, [0, i], [-1, 2]) for i in range(4, 9)]
    (slope,) = tf.gradients([-0.0 * parts[0], *(part * 3 for part in parts[1:])], x)
    steps = plan(slope, {x: ROWS[:1]}, config or tf.ConfigProto())
    assert steps.count("StridedSliceGrad") + steps.count("Pad") <= 1
    if config is not None:
        assert steps.count("AddToSlice") + steps.count("AddPadded") == 10
    wanted = np.zeros_like(ROWS)
    wanted[:, 1:10] = [3, 3, 3, 6, 9, 6, 6, 6, 3]
    assert run_both_ways([slope], {x: ROWS})[0].tobytes() == wanted.tobytes()


@pytest.mark.parametrize("depth", [0, 3, 64, 300])
@pytest.mark.parametrize("rows", [1, 7, 20])
def test_a_long_sum_of_products_is_the_sum_in_order(x, rows, depth):
    a = tf.placeholder(tf.float32, [None, None])
    terms = [x, tf.matmul(x, normal(64, 64))]
    terms += [tf.matmul(a + i, normal(depth, 64)) for i in range(4)]
    feeds = {x: normal(rows, 64), a: normal(rows, depth)}
    total = tf.add_n(terms)
    assert plan(total, feeds).count("MatMulAdd") == 5
    wanted = sum(tf.Session().run(terms, feeds))
    np.testing.assert_array_equal(run_both_ways([total], feeds)[0], wanted)


def test_a_long_sum_checks_its_shapes(x):
    other = tf.placeholder(tf.float32, [None, 62])
    total = tf.add_n([x] * 4 + [tf.pad(other, [[0, 0], [1, 1]])])
    session = tf.Session()
    for rows in (0, 3, 3, 3):
        with pytest.raises(tf.errors.InvalidArgumentError, match=rf"\[8,64\] and \[{rows},64\]"):
            session.run(total, {x: ROWS, other: np.ones((rows, 62))})


@pytest.mark.parametrize("rows", [2, 13, 17, 300])
def test_a_loop_adds_up_a_weight_gradient_in_its_product(x, rows):
    w = tf.Variable(normal(128, 64) / 8)

    def body(i, state):
        return i + 1, tf.tanh(tf.matmul(tf.concat([x, state], 1), w))

    slopes = tf.gradients(tf.while_loop(lambda i, _: i < 3, body, (0, x))[1], [w, x])
    assert plan(slopes, {x: ROWS}).count("MatMulStack") == 1
    run_both_ways(slopes, {x: normal(rows, 64)}, [w.assign(-w), w.assign_add(w / 2)])


@pytest.mark.parametrize("form", ["loop", "nested", "unrolled"])
@pytest.mark.parametrize(("rows", "steps"), [(0, 6), (1, 6), (20, 0), (20, 30), (128, 6), (300, 6)])
def test_stacked_products_give_the_gradient_of_the_sum(x, form, rows, steps):
    first = normal(64, 64) / 8
    w = tf.Variable(first)

    def repeat(count, body, state):
        return tf.while_loop(lambda i, _: i < count, lambda i, s: (i + 1, body(s)), (0, state))[1]

    def cell(state):
        return tf.tanh(tf.matmul(state, w))

    if form == "unrolled":
        last = functools.reduce(lambda state, _: cell(state), range(steps), x + 0 * w[0])
    elif form == "nested":
        last = repeat(2, lambda state: repeat(steps // 2, cell, state), x)
    else:
        last = repeat(steps, cell, x)
    slopes = tf.gradients(last, w)
    feeds = {x: normal(rows, 64)}
    assert ("MatMulStack" in plan(slopes, {x: ROWS})) == (form != "unrolled" or steps > 0)

    states = [feeds[x].astype(np.float64)]
    for _ in range(steps):
        states.append(np.tanh(states[-1] @ first))
    slope, wanted = np.ones((rows, 64)), np.zeros((64, 64))
    for t in reversed(range(steps)):
        slope = slope * (1 - states[t + 1] ** 2)
        wanted += states[t].T @ slope
        slope = slope @ first.T
    np.testing.assert_allclose(run_both_ways(slopes, feeds)[0], wanted, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rows", [1, 2, 5, 13, 23, 300])
def test_packed_weights_are_kept_until_they_are_written(x, rows, dtype):
    w = tf.Variable(normal(84, 84).astype(dtype))
    wide = tf.cast(tf.concat([x, x[:, :20]], 1), dtype)
    ys = [tf.matmul(wide, w, transpose_b=transposed) + w[0] for transposed in (False, True)]
    image = tf.reshape(wide, [1, -1, 1, 84])
    ys.append(tf.nn.conv2d(image, normal(3, 1, 84, 37).astype(dtype), [1, 1, 1, 1], "SAME"))
    run_both_ways(ys, {x: normal(rows, 64)}, [w.assign(-w), w.assign_add(w / 2)])


@pytest.mark.parametrize("depth", [1, 70, 600, 1100])
@pytest.mark.parametrize("rows", [1, 2, 3, 8, 20])
def test_a_product_skips_the_columns_that_nothing_reads(x, rows, depth):
    a, w = tf.placeholder(tf.float32, [None, depth]), tf.Variable(normal(300, depth))
    parts = [slice(28, None), slice(0, 272), slice(5, 9), slice(100, 164), slice(0, 100, 2)]
    ys = [tf.matmul(a + i, w, transpose_b=True)[:, part] for i, part in enumerate(parts)]
    ys.append(tf.matmul(a, tf.transpose(w))[:, 30:])
    feeds = {a: normal(rows, depth)}
    if rows == 20 and depth == 70:
        assert plan(ys[0], feeds) == ["Add", "MatMul"]
    run_both_ways(ys, feeds, [w.assign(-w)])


def large_layers(x, use_resource):
    weights = [tf.Variable(normal(64, 512) / 8, use_resource=use_resource)]
    weights += [tf.Variable(normal(512, 512) / n, use_resource=use_resource) for n in (20, 21)]
    y = functools.reduce(lambda y, w: tf.tanh(tf.matmul(y, w)), weights, x)
    return weights, tf.reduce_mean(y**2)


@pytest.mark.parametrize("config", [None, unoptimised()])
@pytest.mark.parametrize("use_resource", [False, True])
def test_a_large_variable_is_updated_once_its_gradient_exists(x, use_resource, config):
    weights, loss = large_layers(x, use_resource)
    slopes, feeds = tf.gradients(loss, weights), {x: normal(8, 64)}
    rate = tf.train.exponential_decay(0.5, tf.Variable(1), 1, 0.5)
    step = tf.train.GradientDescentOptimizer(rate).apply_gradients(zip(slopes, weights))
    steps = [s for s in plan(step, feeds, config) if s == "MatMul" or "Apply" in s]
    assert "".join("p" if s == "MatMul" else "U" for s in steps) == "pppppUppUpU"
    session = tf.Session(config=config)
    session.run(tf.global_variables_initializer())
    for _ in range(3):
        before, changes = session.run([weights, slopes], feeds)
        session.run(step, feeds)
        for old, change, new in zip(before, changes, session.run(weights)):
            np.testing.assert_array_equal(new, old - 0.25 * change)


def test_no_update_passes_a_check_of_another_gradient(x):
    weights, loss = large_layers(x, False)
    slopes = tf.gradients(loss, weights)
    slopes[0] = tf.check_numerics(slopes[0] / 0, "first")
    step = tf.train.GradientDescentOptimizer(1).apply_gradients(zip(slopes, weights))
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    before = session.run(weights[2])
    for _ in range(3):
        with pytest.raises(tf.errors.InvalidArgumentError, match="first"):
            session.run(step, {x: ROWS})
    np.testing.assert_array_equal(session.run(weights[2]), before)


def test_a_first_run_keeps_no_value_for_its_shape_alone(x):
    slopes = tf.gradients(tf.sin(tf.negative(tf.cos(x) + x)), x)
    steps = plan(slopes, {x: ROWS}, unoptimised())
    assert steps[steps.index("Cos") + 1] == "Shape"


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_transformed_filter_is_kept_until_it_is_written(x, use_resource):
    image = tf.placeholder(tf.float32, [None, 16, 16, 24])
    w = tf.Variable(normal(3, 3, 24, 20), use_resource=use_resource)
    ys = [
        tf.nn.conv2d(image, f, [1, 1, 1, 1], "SAME") + normal(20) for f in (w, normal(3, 3, 24, 20))
    ]
    feeds, session = {image: normal(4, 16, 16, 24)}, tf.Session()
    session.run(w.initializer)
    session.run(ys, feeds)
    inputs = re.findall(r"Conv2D\((.*)\)", session.describe_plan(ys, feeds))
    assert [listed.count("%") for listed in inputs] == [4, 4]
    row = normal(1, 3, 24, 20)
    run_both_ways(ys, feeds, [w.assign(-w), w.assign_sub(w / 2), tf.scatter_update(w, [1], row)])
    feeds[image][0, 3, 3, 0] = np.inf
    assert np.isfinite(run_both_ways(ys, feeds)[0][0, 5:]).all()


@pytest.mark.parametrize("shape", [(2, 3, 3, 5), (3, 11, 13, 3), (3, 7, 7, 20), (1, 9, 9, 70)])
def test_batch_norm_takes_its_activation(x, shape):
    image = tf.placeholder(tf.float32, [None, *shape[1:]])
    scale, offset = 4 * normal(shape[3]), normal(shape[3])
    y, mean, _ = tf.nn.fused_batch_norm(image, scale, offset, epsilon=0.01)
    fetches, feeds = [mean + 1, tf.nn.relu6(y)], {image: normal(*shape)}
    assert plan(fetches, feeds) == ["FusedBatchNorm", "Add"]
    centered = feeds[image] - feeds[image].mean((0, 1, 2))
    wanted = centered / np.sqrt(centered.var((0, 1, 2)) + 0.01) * scale + offset
    np.testing.assert_allclose(run_both_ways(fetches, feeds)[1], wanted.clip(0, 6), atol=2e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(
    ("shape", "taps", "filters"),
    [
        ((2, 5, 7, 3), 3, 5),
        ((1, 9, 9, 7), 1, 70),
        ((1, 9, 9, 40), 3, 2),
        ((3, 20, 21, 32), 3, 37),
        ((1, 2, 2, 700), 1, 3),
        ((2, 9, 8, 21), 3, "depthwise"),
    ],
)
def test_a_convolution_takes_its_batch_norm(x, dtype, frozen, shape, taps, filters):
    def weights(*sizes):
        value = np.abs(normal(*sizes)) if len(sizes) == 1 else normal(*sizes)
        return (tf.constant if frozen else tf.Variable)(value.astype(dtype))

    image = tf.placeholder(dtype, [None, *shape[1:]])
    convolve = tf.nn.depthwise_conv2d if filters == "depthwise" else tf.nn.conv2d
    kernel = weights(taps, taps, shape[3], 1 if filters == "depthwise" else filters)
    y = convolve(image, kernel, [1, 1, 1, 1], "SAME")
    channels = y.shape[3].value

    def normalized(y):
        statistics = [weights(channels) * (i + 1) for i in range(4)]
        return tf.raw_ops.FusedBatchNormV2(
            **dict(zip(["scale", "offset", "mean", "variance"], statistics)),
            x=y,
            is_training=False,
        )

    feeds = {image: normal(*shape)}
    for fetch in [normalized(y)[0], tf.nn.relu(normalized(y + weights(channels))[0])]:
        assert "FusedBatchNormV2" not in plan(fetch, feeds)
        assert plan(fetch, feeds)[-1] == y.op.type
        run_both_ways([fetch], feeds)
    for fetches in [normalized(y)[:2], [normalized(tf.nn.relu(y))[0]]]:
        assert "FusedBatchNormV2" in plan(fetches, feeds)
        run_both_ways(list(fetches), feeds)


def test_an_activated_product_is_not_summed_in_place(x):
    rows = {x: normal(200, 64)}
    y = tf.nn.relu(tf.matmul(x, normal(64, 64))) + tf.matmul(x, normal(64, 64), name="other")
    assert "Relu" not in plan(y, rows)
    run_both_ways([y, tf.tanh(x) + tf.nn.relu(tf.matmul(x, normal(64, 64) + 1))], rows)


def test_a_fed_flag_chooses_its_branch_in_advance(x):
    flags = [tf.placeholder(tf.bool, []) for _ in range(3)]
    y = x
    for flag in flags:
        y = tf.cond(flag, lambda y=y: y + 1, lambda y=y: y * 3)
    steps = plan(y, {x: ROWS, **dict.fromkeys(flags, True)})
    assert steps.count("merge") == 1
    session = tf.Session()
    for values in np.random.RandomState(0).rand(60, 3) < 0.5:
        got, first = session.run([y, flags[0]], {x: ROWS, **dict(zip(flags, values))})
        wanted = 1
        for value in values:
            wanted = wanted + 1 if value else wanted * 3
        assert (got == wanted).all() and first == values[0]


def test_zeros_of_a_known_shape_are_a_constant(x):
    assert plan(tf.concat([x, tf.zeros_like(x)], 1), {x: ROWS}) == ["ConcatV2"]


def test_an_op_fetched_for_itself_fails_every_time(x):
    index, session = tf.placeholder(tf.int32, []), tf.Session()
    checked = tf.gather([1, 2], index).op
    for _ in range(3):
        session.run(checked, {index: 1})
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.run(checked, {index: 2})


def test_a_variable_may_change_shape_under_an_optimised_plan(x):
    v, session = tf.Variable([1.0, 2.0]), tf.Session()
    doubled = v * 2 + 1
    session.run(v.initializer)
    for value in ([1.0, 2.0], [1.0, 2.0, 3.0], [4.0, 5.0], [6.0]):
        session.run(tf.assign(v, value, validate_shape=False))
        for _ in range(3):
            assert session.run(doubled).tolist() == [2 * item + 1 for item in value]


def test_changing_batch_sizes(x):
    y, session = tf.reduce_sum(tf.tanh(x) * 2 + x, 1), tf.Session()
    for rows in np.random.RandomState(0).randint(0, 30, 300):
        got = session.run(y, {x: np.ones((rows, 64))})
        np.testing.assert_allclose(got, np.full(rows, 64 * (2 * np.tanh(1) + 1)), rtol=1e-6)


SCALAR_STEPS = [
    lambda n, a, b: (n + 1, b, a),
    lambda n, a, b: (n * 3 % 7, tf.cos(a) * 0.9, a + b),
    lambda n, a, b: (n // 2, tf.nn.leaky_relu(a - b), tf.add_n([a, b, a]) / 4),
    lambda n, a, b: (n, tf.tanh(b), tf.cast(n > 2, b.dtype)),
    lambda n, a, b: (n, a, a),
    lambda n, a, b: (n - 1, tf.atan2(a, b), tf.sigmoid(a)),
]


def scalar_block(rng, state, depth):
    """Random arithmetic, branches and loops over (int, real, real)."""
    for _ in range(rng.randint(1, 3)):
        kind = rng.choice(["step"] * 6 + (["cond", "loop", "loop"] if depth else []))
        if kind == "step":
            state = rng.choice(SCALAR_STEPS)(*state)
        elif kind == "cond":
            branch = functools.partial(scalar_block, rng, state, depth - 1)
            state = tf.cond((state[1] > state[2]) | tf.equal(state[0], 1), branch, branch)
        else:
            state = scalar_loop(rng, state, depth - 1)
    return tuple(state)


def scalar_loop(rng, state, depth):
    trips = state[0] % 4
    return tf.while_loop(
        lambda i, _: trips > i,
        lambda i, s: (i + 1, scalar_block(rng, s, depth)),
        (trips * 0, tuple(state)),
    )[1]


@pytest.mark.parametrize("seed", range(100))
def test_scalar_loops_are_one_step_with_the_same_bits(seed):
    with tf.Graph().as_default():
        real, integer = [(tf.float32, tf.int32), (tf.float64, tf.int64)][seed % 2]
        start = [tf.placeholder(dtype, []) for dtype in (integer, real, real)]
        results = scalar_loop(random.Random(seed), start, depth=2)
        fast, plain = tf.Session(), tf.Session(config=unoptimised())
        for n in range(8):
            feeds = dict(zip(start, (n, 0.3 * n - 1, 0.5)))
            assert fast.run(results, feeds) == plain.run(results, feeds)
        steps = plan(results, feeds)
        assert steps.count("ScalarLoop") == 1 and "loop" not in steps
