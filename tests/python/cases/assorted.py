"""Small areas: bits, places, spectrograms, boxes, linear operators, and parts of tf.contrib."""

import tempfile

import numpy as np
from harness import case, each, sample


@each(
    op=["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"],
    dtype=["int8", "uint16", "int64"],
)
def bitwise(tf, op, dtype):
    x = tf.constant(sample([2, 1], dtype, -100, 100))
    return getattr(tf.bitwise, op)(x, np.array([0, 3, 99, -1]).astype(dtype)), tf.bitwise.invert(x)


def bitcast(tf):
    x = tf.constant(sample([2, 2]))
    return [tf.bitcast(x, dtype) for dtype in (tf.int32, tf.uint8, tf.int64)]


def base64(tf):
    texts = [b"", b"a", b"\xff\xfe", b"abc\xfb\xff\xff"]
    coded = [tf.encode_base64(texts, pad) for pad in (False, True)]
    return coded, [tf.decode_base64(each) for each in coded]


@case(raises=True)
@each(text=["a", "ab+d"])
def bad_base64(tf, text):
    return tf.decode_base64(text)


@case(nodes=False)
def places(tf):
    values = tf.constant([[-9.0, 0.0, 1.0, 2.0], [4.9, 5.0, 2.0, 77.0]])
    rising = tf.constant([[0.0, 1.0, 1.0], [2.0, 2.0, 5.0]])
    return (
        [tf.searchsorted(rising, values, side, tf.int64) for side in ("left", "right")],
        tf.histogram_fixed_width(values, [0.0, 5.0], 5),
        tf.histogram_fixed_width_bins(values, [0.0, 5.0], 5),
    )


@case(nodes=False, shapes=False)
def unravel_index(tf):
    return tf.unravel_index([5, 23], [2, 3, 4]), tf.unravel_index(7, [3, 4])


@case(nodes=False)
@each(op=["add", "sub", "update"])
def tensor_scatter(tf, op):
    x, updates = tf.constant(sample([3, 2])), tf.constant(sample([2, 2], seed=1))
    y = getattr(tf, "tensor_scatter_" + op)(x, [[2], [0]], updates)
    return y, tf.gradients(y * y, [x, updates])


@case(nodes="count")
@each(dtype=["float32", "float64"])
def gamma_and_poisson(tf, dtype):
    tf.set_random_seed(3)
    rates = tf.constant([0.5, 4, 40], dtype)
    gamma = tf.random_gamma([4], [0.3, 1, 5], [[1], [2]], tf.as_dtype(dtype))
    return gamma, tf.random_poisson(rates, [5], tf.int32)


@case(nodes=False)
def statistics(tf):
    x, weights = tf.constant(sample([2, 3, 4])), sample([3, 1], low=0)
    sums = tf.nn.sufficient_statistics(x, [0, 2], 0.5)
    counts = sample([2, 3, 4], "int32", 0, 5).astype("float32")
    losses = [tf.nn.log_poisson_loss(counts, x, is_full) for is_full in (False, True)]
    moments = tf.nn.normalize_moments(*sums), tf.nn.weighted_moments(x, [0, 1], weights)
    return sums, moments, losses, tf.nn.swish(x)


@case(nodes=False)
@each(padding=["SAME", "VALID"])
def windows(tf, padding):
    images = tf.constant(sample([2, 5, 4, 2], "int32", -5, -1).astype("float32"))
    pools = [
        tuple(
            tf.nn.max_pool_with_argmax(
                images, [1, 3, 2, 1], [1, 2, 2, 1], padding, include_batch_in_index=whole
            )
        )
        for whole in (False, True)
    ]
    rows = tf.constant(sample([2, 5, 2]))
    length = 10 if padding == "SAME" else 11
    wider = tf.nn.conv1d_transpose(rows, sample([3, 1, 2]), [2, length, 1], 2, padding)
    wider = tf.reshape(wider, [2, length])
    volumes = tf.reshape(rows, [1, 2, 5, 1, 2])
    ones = tf.ones_initializer()
    return (
        pools,
        wider,
        tf.layers.conv3d_transpose(volumes, 1, 2, 2, padding, kernel_initializer=ones),
    )


@case(nodes=False)
@each(index=[0, 1, 7])
def switch_case(tf, index):
    branches = [lambda: tf.constant(10), lambda: tf.constant(11)]
    chosen = tf.constant(index)
    return tf.switch_case(chosen, branches), tf.switch_case(
        chosen, dict(enumerate(branches)), lambda: tf.constant(-1)
    )


@case(nodes=False)
@each(length=[1, 4, 5], periodic=[False, True])
def cosine_windows(tf, length, periodic):
    return tf.signal.hann_window(length, periodic) + 1, tf.signal.hamming_window(length, periodic)


@case(nodes=False)
@each(pad_end=[False, True], axis=[0, -1])
def frames(tf, pad_end, axis):
    return tf.signal.frame(tf.constant(sample([2, 7])), 3, 2, pad_end, 9, axis)


@case(nodes=False, tolerance=2e-4)
def spectrograms(tf):
    signal, x = tf.signal, tf.constant(sample([2, 30]))
    spectra = signal.stft(x, 12, 4, pad_end=True)
    back = signal.inverse_stft(spectra, 12, 4, window_fn=signal.inverse_stft_window_fn(4))
    bands = signal.linear_to_mel_weight_matrix(4, 9)
    cepstra = signal.mfccs_from_log_mel_spectrograms(
        tf.log1p(tf.tensordot(tf.abs(spectra), bands, 1))
    )
    return spectra, back, bands, cepstra, tf.gradients(cepstra, x)


@case(nodes=False, shapes=False, tolerance=1e-4)
@each(kind={"1": (1, None), "2": (2, None), "3": (3, None), "2o": (2, "ortho"), "3o": (3, "ortho")})
def dct(tf, kind):
    x = tf.constant(sample([2, 5]))
    return [each(x, kind[0], norm=kind[1]) for each in (tf.signal.dct, tf.signal.idct)]


@case(nodes=False, tolerance=2e-4)
def image_measures(tf):
    image = tf.image
    x = tf.constant(sample([2, 25, 23, 3], low=0, high=1))
    y = x * tf.constant(sample([25, 23, 3], low=0.5, high=1, seed=1))
    as_bytes = [image.convert_image_dtype(each[0], tf.uint8) for each in (x, y)]
    alike = (
        image.ssim(x, y, 1.0),
        image.ssim(*as_bytes, 255),
        image.ssim_multiscale(x, y, 1, [0.4, 0.6]),
    )
    colors = image.rgb_to_yuv(x), image.yuv_to_rgb(x), image.rgb_to_yiq(x), image.yiq_to_rgb(x)
    return (
        [tf.reshape(each, [-1]) * np.ones(2, "float32") for each in alike],
        image.sobel_edges(x),
        image.image_gradients(x),
        colors,
    )


@each(boxes={"none": np.zeros([1, 0, 4]), "two": [[[0.1, 0.1, 0.4, 0.3], [0.5, 0.2, 1, 1]]]})
@case(runs=6)
def distorted_boxes(tf, boxes):
    boxes = tf.constant(boxes, tf.float32)
    return tuple(
        tf.image.sample_distorted_bounding_box(
            [60, 45, 3], boxes, 1, 2, 0.7, use_image_if_no_bounding_boxes=True
        )
    )


@each(depth=[1, 3])
def drawn_boxes(tf, depth):
    boxes = [[[0.2, 0.2, 0.8, 0.9], [-0.5, 0.5, 0.5, 2], [0.9, 0.1, 0.1, 0.9]]]
    return tf.image.draw_bounding_boxes(tf.fill([1, 6, 7, depth], 0.25), boxes)


def _matrices(tf):
    return tf.constant(sample([2, 3, 3], "float64") + 4 * np.eye(3))


@case(nodes=False, tolerance=1e-9)
@each(
    make={
        "full": lambda tf: tf.linalg.LinearOperatorFullMatrix(_matrices(tf)),
        "triangular": lambda tf: tf.linalg.LinearOperatorLowerTriangular(_matrices(tf)),
        "diagonal": lambda tf: tf.linalg.LinearOperatorDiag(_matrices(tf)[:, 0]),
        "scaled": lambda tf: tf.linalg.LinearOperatorScaledIdentity(3, _matrices(tf)[:, 0, 1]),
        "identity": lambda tf: tf.linalg.LinearOperatorIdentity(3, [2], tf.float64),
        "composed": lambda tf: tf.linalg.LinearOperatorComposition(
            [
                tf.linalg.LinearOperatorDiag(_matrices(tf)[0, 0]),
                tf.linalg.LinearOperatorFullMatrix(_matrices(tf)),
            ]
        ),
    }
)
def operators(tf, make):
    a, x = make(tf), tf.constant(sample([3, 2], "float64", seed=1))
    products = a.matmul(x), a.matmul(x, adjoint=True), a.matvec(x[:, 0]), a.solve(x, adjoint=True)
    numbers = a.determinant(), a.log_abs_determinant(), a.trace(), a.diag_part()
    return a.to_dense(), products, numbers, a.shape, a.is_square


@case(nodes=False)
def matrix_helpers(tf):
    a = tf.constant(sample([2, 3, 3], "complex64"))
    return tf.trace(a), tf.linalg.adjoint(a), tf.linalg.matvec(a, a[:, 0], adjoint_a=True)


@case(nodes=False, shapes=False)
@each(weights={"one": 2.0, "rows": [1.0, 0.0, 3.0]})
def contrib_losses(tf, weights):
    losses, logits = tf.contrib.losses, tf.constant(sample([3, 2]))
    labels = tf.constant([[0.0, 1.0], [1.0, 0.0], [1.0, 0.0]])
    names = "absolute_difference mean_squared_error sigmoid_cross_entropy softmax_cross_entropy"
    return (
        [getattr(losses, name)(logits, labels, weights) for name in names.split()],
        losses.log_loss(tf.sigmoid(logits), labels, weights),
        losses.sparse_softmax_cross_entropy(logits, [1, 0, 0], weights),
        losses.hinge_loss(logits, labels),
        losses.get_total_loss(),
    )


@case(nodes=False)
@each(kind=["AdamW", "MomentumW"])
def weight_decay(tf, kind):
    dense, table, kept = (tf.Variable(sample([3, 2], seed=seed)) for seed in range(3))
    loss = tf.reduce_sum(dense + kept) + tf.reduce_sum(tf.gather(table, [2, 0, 2]))
    optimizer = getattr(tf.contrib.opt, kind + "Optimizer")(0.1, 0.01, 0.9)
    step = optimizer.apply_gradients(optimizer.compute_gradients(loss), None, None, [dense, table])
    with tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=1)) as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        return session.run([dense, table, kept])


@case(nodes=False, tolerance=1e-4)
@each(kind=["Gamma", "Beta", "Dirichlet"])
def gamma_family(tf, kind):
    def make(seed):
        both = sample([2, 2, 3], low=0.5, high=4, seed=seed)
        return getattr(tf.distributions, kind)(*both[: 1 if kind == "Dirichlet" else 2])

    p, x = make(0), [0.2, 0.3, 0.5]
    with tf.Session() as session:
        error = session.run(tf.reduce_mean(p.sample(4000, 1), 0) / p.mean() - 1)
    moments = p.mean(), p.variance(), p.mode(), p.entropy()
    return (
        p.log_prob(x),
        moments,
        p.kl_divergence(make(1)),
        p.event_shape,
        bool(abs(error).max() < 0.1),
    )


@case(nodes=False)
@each(class_id=[None, 2], is_sparse=[False, True])
def rankings(tf, class_id, is_sparse):
    scores, labels = sample([3, 4]), tf.constant([[2, 2], [0, 3], [9, 2]], tf.int64)
    if is_sparse:
        labels = tf.SparseTensor([[0, 0], [2, 0], [2, 1]], labels[:, 1], [3, 2])
    metrics = tf.metrics.precision_at_k, tf.metrics.recall_at_k
    return [metric(labels, scores, 2, class_id, [1.0, 2.0, 4.0])[1] for metric in metrics]


@case(nodes=False, tolerance=1e-4)
@each(interpolation=["NEAREST", "BILINEAR"])
def warps(tf, interpolation):
    warp, images = tf.contrib.image, tf.constant(sample([2, 5, 4, 2]))
    slant = warp.compose_transforms([1, 0.2, 0, 0, 1, 0.1, 0.02, 0], [0.9, 0, 0.3, 0, 1, 0, 0, 0])
    return (
        warp.rotate(images, [0.3, -2.0], interpolation),
        warp.translate(images[0], [1.25, -1], interpolation),
        warp.transform(images[0, :, :, 0], slant, interpolation),
    )


@case(nodes=False, tolerance=1e-4)
@each(interpolation=["NEAREST", "BILINEAR"])
def warp_of_bytes_and_gradient(tf, interpolation):
    images = tf.constant(sample([2, 6, 5, 3]))
    slant = [0.9, 0.2, -0.3, -0.1, 1.1, 0.2, 0.02, 0]
    levels = tf.cast(tf.abs(images) * 50, tf.uint8)
    warped = tf.contrib.image.transform(images, slant, interpolation, [4, 7])
    return (
        tf.contrib.image.transform(levels, slant, interpolation),
        tf.gradients(warped, images, sample([2, 4, 7, 3], seed=1)),
    )


@case(nodes=False, tolerance=1e-4)
@each(axes={"last": (-1, (-3, -2)), "first": (1, (2, 3))})
def group_norm(tf, axes):
    starts = {"gamma": tf.constant_initializer([1, 2, 3, 4])}
    y = tf.contrib.layers.group_norm(sample([2, 4, 3, 4]), 2, *axes, param_initializers=starts)
    return y, [each.name for each in tf.model_variables()]


@case(nodes=False)
def summaries_named_after_tensors(tf):
    layers, x = tf.contrib.layers, tf.constant([-1.0, 2.0], name="x")
    layers.summarize_activation(tf.nn.relu(x))
    layers.summarize_tensors([x, tf.constant(1.0, name="y")])
    with tf.Session() as session:
        summary = tf.Summary.FromString(session.run(tf.summary.merge_all()))
    return {value.tag: value.simple_value for value in summary.value}


@case(nodes=False)
def printing(tf):
    with tempfile.NamedTemporaryFile("r") as file, tf.Session() as session:
        stream = "file://" + file.name
        cube = tf.reshape(tf.range(28), [2, 2, 7])
        others = {"a": tf.constant([0.1, 2.0])}, tf.constant("b"), tf.constant(["c"]), 3
        session.run(tf.print("cube:", cube, *others, output_stream=stream))
        session.run(tf.print(tf.range(9) > 4, output_stream=stream, summarize=-1))
        return file.read()


@case(nodes=False)
def slim_data_provider(tf):
    slim, example = tf.contrib.slim, tf.train.Example()
    decoders, features = slim.tfexample_decoder, example.features.feature
    with tf.Session() as session:
        png = session.run(tf.image.encode_png(sample([2, 3, 3], "uint8", 0, 255)))
    features["image/encoded"].bytes_list.value.append(png)
    spec = {
        key: tf.FixedLenFeature([], tf.string, "png") for key in ("image/encoded", "image/format")
    }
    for number, key in enumerate(["ymin", "xmin", "ymax", "xmax"]):
        features[key].float_list.value.extend([number, 9])
        spec[key] = tf.VarLenFeature(tf.float32)
    handlers = {
        "image": decoders.Image(),
        "boxes": decoders.BoundingBox(),
        "tops": decoders.Tensor("ymin", shape=[2, 1]),
    }
    with tempfile.NamedTemporaryFile() as file:
        with tf.python_io.TFRecordWriter(file.name) as writer:
            writer.write(example.SerializeToString())
        dataset = slim.dataset.Dataset(
            file.name, tf.TFRecordReader, decoders.TFExampleDecoder(spec, handlers), 1, {}
        )
        items = slim.dataset_data_provider.DatasetDataProvider(dataset).get(sorted(handlers))
        ahead = slim.prefetch_queue.prefetch_queue(items, dynamic_pad=True).dequeue()
        with tf.train.MonitoredSession() as session:
            return session.run(ahead)
