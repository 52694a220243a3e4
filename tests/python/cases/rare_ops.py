"""Ops and functions that few programs use."""

import numpy as np
from harness import Fed, case, each, sample


@each(
    op=["dilation2d", "erosion2d"],
    padding=["SAME", "VALID"],
    step={"dense": (1, 1), "strided": (2, 1), "dilated": (1, 2)},
)
def morphology(tf, op, padding, step):
    x, kernel = tf.placeholder("float32", [None, 5, 6, 2]), tf.constant(sample([2, 3, 2], seed=1))
    y = getattr(tf.nn, op)(x, kernel, [1, step[0], step[0], 1], [1, step[1], step[1], 1], padding)
    return Fed([y, tf.gradients(y * y, [x, kernel])], {x: sample([2, 5, 6, 2])})


def morphology_ties(tf):
    x, kernel = tf.ones([1, 3, 3, 1]), tf.zeros([2, 2, 1])
    y = tf.nn.dilation2d(x, kernel, [1] * 4, [1] * 4, "SAME")
    return y, tf.gradients(y, [x, kernel])


@case(raises=True)
def morphology_channels(tf):
    return tf.nn.dilation2d(tf.ones([1, 3, 3, 2]), tf.ones([2, 2, 3]), [1] * 4, [1] * 4, "SAME")


@each(bounds=[(-1.0, 0.7), (0.2, 1.5), (-2.0, -0.5)], bits={"2": (2, False), "narrow_8": (8, True)})
def fake_quantization(tf, bounds, bits):
    x = tf.constant(sample([4, 3], low=-2, high=2))
    low, high = tf.constant(bounds[0]), tf.constant(bounds[1])
    lows, highs = low * [1, 0.5, 2], high * [1, 0.5, 2]
    ys = [
        tf.fake_quant_with_min_max_args(x, *bounds, *bits),
        tf.fake_quant_with_min_max_vars(x, low, high, *bits),
        tf.quantization.fake_quant_with_min_max_vars_per_channel(x, lows, highs, *bits),
    ]
    sources = [x], [x, low, high], [x, lows, highs]
    return ys, [tf.gradients(y, each, x) for y, each in zip(ys, sources)]


def fake_quantization_with_no_range(tf):
    x, zero = tf.constant([-1.0, 2.0]), tf.constant(0.0)
    y = tf.fake_quant_with_min_max_vars(x, zero, zero)
    return y, tf.gradients(y, [x, zero])


@case(raises=True)
@each(options=[{"num_bits": 1}, {"min": 1, "max": 1}])
def bad_fake_quantization(tf, options):
    with tf.Session() as session:
        try:
            session.run(tf.fake_quant_with_min_max_args([1.0], **options))
        except tf.errors.InvalidArgumentError as error:  # suiro finds it while building.
            raise ValueError from error


def _parts(sparse):
    return sparse.indices, sparse.values, sparse.dense_shape


@case(nodes=False, shapes=False)
@each(sparse=["", "b", "ab"], dtype=["int32", "string"])
def sets(tf, sparse, dtype):
    def tensor(name, values):
        dense = tf.constant(values)
        if name not in sparse:
            return tf.as_string(dense) if dtype == "string" else dense
        given = tf.contrib.layers.dense_to_sparse(dense)
        members = tf.as_string(given.values) if dtype == "string" else given.values
        return tf.SparseTensor(given.indices, members, given.dense_shape)

    a = tensor("a", [[[3, 1, 3], [0, 0, 0]], [[10, 2, 0], [7, 8, 9]]])
    b = tensor("b", [[[1, 4], [5, 0]], [[0, 0], [9, 7]]])
    results = [tf.sets.intersection(a, b), tf.sets.union(a, b)]
    results += [tf.sets.set_difference(a, b, aminusb) for aminusb in (True, False)]
    return [_parts(each) for each in results], tf.sets.size(results[1])


@case(nodes=False, shapes=False)
def empty_sets(tf):
    return _parts(tf.sets.intersection([[1, 2]], [[3]]))


@case(nodes=False)
@each(dtype=["float32", "float64"], seed=[[1, 2], [-5, 2**40]])
def stateless(tf, dtype, seed):
    seed = tf.constant(seed, tf.int64)
    return [
        tf.random.stateless_uniform([2, 3], seed, -1, 3, dtype),
        tf.random.stateless_uniform([], tf.constant([-3, 4])),
        tf.random.stateless_uniform([5], seed, 2, 90, tf.int32),
        tf.random.stateless_normal([7], seed, 1, 2, dtype),
        tf.random.stateless_truncated_normal([7], seed, dtype=dtype),
        tf.random.stateless_categorical(sample([2, 4], dtype), 6, seed, tf.int32),
    ]


@case(raises=True)
def stateless_seed_of_one_number(tf):
    return tf.random.stateless_normal([2], seed=[1])


@each(
    form={
        "centered": ([[0.1, -0.3], [0.0, 0.4]], True, True),
        "shares": ([[0.5, 0.3], [0.4, 0.7]], False, True),
        "pixels": ([[3, 2.6], [4, 5]], False, False),
        "centered_pixels": ([[-2, 2], [0, 3]], True, False),
    }
)
def glimpses(tf, form):
    return tf.image.extract_glimpse(sample([2, 8, 9, 2]), [3, 2], *form)


@case(nodes=False)
@each(uniform=[True, False])
def glimpses_past_the_edge(tf, uniform):
    images = sample([1, 4, 4, 1], low=2, high=3)
    seen = tf.image.extract_glimpse(images, [4, 4], [[0.0, 4.0]], False, False, uniform)
    return seen[:, 2:, :2], tf.reduce_all((seen >= images.min()) & (seen <= images.max()))


@case(nodes=False)
def jpeg_headers(tf):
    ramp = np.add.outer(np.arange(16), np.arange(24)).astype("uint8")[..., None]
    contents = tf.image.encode_jpeg(ramp)
    return [
        tf.image.extract_jpeg_shape(contents),
        tf.image.decode_and_crop_jpeg(contents, [2, 3, 4, 5], channels=1),
        [tf.image.is_jpeg(each) for each in (contents, tf.image.encode_png(ramp), "")],
    ]


@case(raises=True)
@each(window=[[2, 2, -1, 1], [2, 2, 5, 1]])
def jpeg_windows_that_do_not_fit(tf, window):
    contents = tf.image.encode_jpeg(np.zeros([4, 4, 3], "uint8"))
    return tf.image.decode_and_crop_jpeg(contents, window)


@case(nodes=False)
@each(rank=[2, 3])
def windows_of_any_rank(tf, rank):
    x = sample([1, *[4] * rank, 2])
    kernel = sample([*[2] * rank, 3, 2], seed=1)
    grown = tf.nn.conv_transpose(x, kernel, tf.constant([1, *[8] * rank, 3]), 2)
    return tf.nn.max_pool_v2(x, 2, 2, "VALID"), tf.nn.avg_pool_v2(x, 3, 1, "SAME"), grown + 0


@case(nodes=False)
def timestamps(tf):
    before = tf.timestamp()
    with tf.control_dependencies([before]):
        return tf.timestamp() >= before, before > 1.5e9, before.dtype


@each(kind=["MAX", "AVG"], rates=[[2], [2, 3], [1, 2, 2]])
def dilated_pool(tf, kind, rates):
    x = tf.constant(sample([2, *[7] * len(rates), 2]))
    y = tf.nn.pool(x, [2] * len(rates), kind, "VALID", rates)
    return y, tf.gradients(y * y, x)


@case(raises=True)
@each(padding=["SAME", "VALID"])
def dilated_pool_that_pads_or_strides(tf, padding):
    strides = [1, 1] if padding == "SAME" else [2, 2]
    return tf.nn.pool(tf.ones([1, 6, 6, 1]), [2, 2], "MAX", padding, [2, 2], strides)


@each(padding=["SAME", "VALID"], rate=[1, 2])
def with_space_to_batch(tf, padding, rate):
    def convolve(x, axes, padding):
        return tf.nn.conv2d(x, sample([3, 2, 2, axes], seed=1), [1] * 4, padding)

    x = tf.constant(sample([1, 7, 6, 2]))
    return tf.nn.with_space_to_batch(x, [rate, rate], padding, convolve, [3, 2])


@case(nodes=False)
def string_format(tf):
    inputs = [tf.reshape(tf.range(24), [2, 12]), tf.constant(0.1), tf.constant(["a", "b"])]
    return tf.strings.format("{} and {}: {}", inputs), tf.strings.format("<%>", inputs[0], "%", 1)


@case(raises=True)
def string_format_with_an_input_too_few(tf):
    return tf.strings.format("{} {}", tf.constant(1))


@case(nodes=False)
@each(is_sparse=[False, True], weights=[None, [1.0, 2.0, 4.0]])
def rankings(tf, is_sparse, weights):
    scores, labels = sample([3, 4]), tf.constant([[2, 2], [0, 3], [9, 2]], tf.int64)
    if is_sparse:
        labels = tf.SparseTensor([[0, 0], [1, 0], [2, 0], [2, 1]], np.int64([2, 3, 2, 1]), [3, 2])
    chosen = tf.constant([[2, 1], [3, 3], [0, 1]])
    metrics = [
        tf.metrics.average_precision_at_k(labels, scores, 3, weights),
        tf.metrics.precision_at_top_k(labels, chosen, weights=weights),
        tf.metrics.recall_at_top_k(labels, chosen, 2, 2, weights),
    ]
    return [update for _, update in metrics], sorted(v.name for v in tf.local_variables())


@case(nodes=False)
def state_saving_rnn(tf):
    kept = {name: tf.Variable(sample([2, 3], seed=len(name))) for name in ("c", "hh")}

    class Saver:
        batch_size = 2

        def state(self, name):
            return tf.identity(kept[name])

        def save_state(self, name, state):
            return kept[name].assign(state)

    cell = tf.nn.rnn_cell.LSTMCell(3, initializer=tf.constant_initializer(0.2))
    inputs = tf.unstack(sample([2, 2, 4]))
    return tf.nn.static_state_saving_rnn(cell, inputs, Saver(), ("c", "hh"))[0][-1]
