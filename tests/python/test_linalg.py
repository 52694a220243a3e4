"""Linear algebra, transforms, CTC and the rarer windows, against NumPy and naive loops."""

import itertools

import numpy as np
import pytest
from harness import check_gradients, sample

import suiro as tf


def run(fetches, feeds=None):
    with tf.Session() as session:
        return session.run(fetches, feeds)


@pytest.mark.parametrize("shape", [[2, 9, 4], [2, 4, 9]])
@pytest.mark.parametrize("static", [True, False])
@pytest.mark.parametrize("fast", [True, False])
def test_least_squares(shape, static, fast):
    a, b = sample(shape, "float64"), sample([*shape[:2], 3], "float64", seed=1)
    fed = tf.placeholder(tf.float64, shape if static else None)
    found = run(tf.linalg.lstsq(fed, b, fast=fast), {fed: a})
    np.testing.assert_allclose(found, np.linalg.pinv(a) @ b, atol=1e-10)


def test_slow_least_squares_takes_any_rank():
    a, b = np.outer([1.0, 2, 3], [1, -1]), sample([3, 1], "float64")
    np.testing.assert_allclose(run(tf.linalg.lstsq(a, b, fast=False)), np.linalg.pinv(a) @ b)


def test_inverse_has_no_negative_zeros():
    inverse = run(tf.linalg.inv(np.diag([2.0, -4, 1])))
    assert np.signbit(inverse).sum() == 1


@pytest.mark.parametrize("size", [257, 300])
@pytest.mark.parametrize("given", [-20, 0, 20])
@pytest.mark.parametrize(
    ("kind", "norm"), [(1, None), (2, None), (2, "ortho"), (3, None), (3, "ortho")]
)
def test_long_dct(size, given, kind, norm):
    x = sample([2, size + given], "float64")
    j, k = np.arange(size)[:, None], np.arange(size)
    if kind == 1:
        matrix = np.cos(np.pi * j * k / (size - 1)) * np.where(j % (size - 1) == 0, 1, 2)
    elif kind == 2:
        scale = np.sqrt(np.where(k == 0, 1, 2) / size) if norm else 2
        matrix = np.cos(np.pi * (j + 0.5) * k / size) * scale
    else:
        scale = np.where(j == 0, 1, 2)
        matrix = np.cos(np.pi * j * (k + 0.5) / size) * (np.sqrt(scale / size) if norm else scale)
    expected = x[:, :size] @ matrix[: size + given]
    for dtype, tolerance in ("float64", 1e-10), ("float32", 1e-4):
        found = tf.signal.dct(tf.constant(x, dtype), kind, size, norm=norm)
        assert found.shape == expected.shape
        np.testing.assert_allclose(run(found), expected, atol=tolerance)


@pytest.mark.parametrize("lengths", [[1], [2], [5], [6], [9], [3, 4], [5, 7], [2, 3, 6]])
def test_real_transform_gradients(lengths):
    suffix = f"{len(lengths)}D" if len(lengths) > 1 else ""
    types = {"fft_length": lengths, "Tcomplex": tf.complex128}

    def forward(x):
        return getattr(tf.raw_ops, "RFFT" + suffix)(input=x, **types)

    def inverse(x):
        return getattr(tf.raw_ops, "IRFFT" + suffix)(input=x, Treal=tf.float64, **types)

    check_gradients(tf, forward, sample([2, 4, 6]))
    check_gradients(tf, inverse, sample([2, 4, 4], "complex128"))


def ctc(logits, labels, **options):
    logits = tf.constant(logits[:, None], tf.float32)
    indices = np.array([[0, i] for i in range(len(labels))], "int64").reshape(-1, 2)
    sparse = tf.SparseTensor(indices, np.array(labels, "int32"), [1, len(labels)])
    loss = tf.nn.ctc_loss(sparse, logits, [logits.shape[0].value], **options)
    loss, gradient = run([loss, tf.gradients(loss, logits)[0]])
    return loss[0], gradient[:, 0]


def collapsed(path, blank):
    return [label for label, _ in itertools.groupby(path) if label != blank]


@pytest.mark.parametrize("scale", [1, 30, 1000, 1e9, 1e29])
@pytest.mark.parametrize("labels", [[], [1], [0, 0], [1, 0, 1]])
def test_ctc_loss_sums_over_paths(scale, labels):
    logits = (sample([5, 3]) * scale).astype("float32").astype("float64")
    logs = logits - logits.max(1, keepdims=True)
    logs -= np.log(np.exp(logs).sum(1, keepdims=True))
    paths = [p for p in itertools.product(range(3), repeat=5) if collapsed(p, 2) == labels]
    scores = logs[range(5), paths].sum(1)
    weights = np.exp(scores - scores.max())
    visits = np.tensordot(weights / weights.sum(), np.eye(3)[paths], 1)
    loss, gradient = ctc(logits, labels)
    np.testing.assert_allclose(loss, -scores.max() - np.log(weights.sum()), 1e-6, 1e-6)
    np.testing.assert_allclose(gradient, np.exp(logs) - visits, atol=1e-6)


def test_ctc_loss_of_a_long_sequence():
    # With even odds, one label has as many paths as there are runs of steps.
    steps = 3000
    loss, gradient = ctc(np.zeros([steps, 50]), [7])
    np.testing.assert_allclose(loss, steps * np.log(50) - np.log(steps * (steps + 1) / 2), 1e-6)
    t = np.arange(steps)
    visits = (t + 1) * (steps - t) / (steps * (steps + 1) / 2)
    np.testing.assert_allclose(gradient[:, 7], 1 / 50 - visits, atol=1e-6)


def naive_beam(logs, width):
    beam, blank = {(): (0, -np.inf)}, logs.shape[1] - 1
    for step in logs:
        found = {}
        for prefix, (in_blank, in_label) in beam.items():
            total = np.logaddexp(in_blank, in_label)
            ways = [(prefix, total + step[blank], in_label + step[prefix[-1] if prefix else 0])]
            for label in range(blank):
                start = in_blank if prefix[-1:] == (label,) else total
                ways.append(((*prefix, label), -np.inf, start + step[label]))
            for key, *scores in ways:
                found[key] = np.logaddexp(found.get(key, -np.inf), scores)
        beam = dict(sorted(found.items(), key=lambda item: -np.logaddexp(*item[1]))[:width])
    return [(list(prefix), np.logaddexp(*scores)) for prefix, scores in beam.items()]


@pytest.mark.parametrize("width", [3, 4, 20])
def test_beam_search_keeps_the_best_prefixes(width):
    logits = 2 * sample([25, 6], "float64", seed=width)
    expected = naive_beam(logits - np.log(np.exp(logits).sum(1, keepdims=True)), width)[:3]
    paths, scores = run(
        tf.nn.ctc_beam_search_decoder(logits[:, None].astype("float32"), [25], width, 3, False)
    )
    assert [path.values.tolist() for path in paths] == [labels for labels, _ in expected]
    np.testing.assert_allclose(scores[0], [score for _, score in expected], 1e-5)


@pytest.mark.parametrize("channels", [1, 11])
@pytest.mark.parametrize(("side", "stride"), [(2, 2), (3, 2), (2, 3)])
@pytest.mark.parametrize("op", ["max", "avg"])
def test_volume_pooling(channels, side, stride, op):
    x = sample([2, 6, 4, 7, channels], "float64")

    def pool(volumes):
        sizes = [[1, n, n, n, 1] for n in (side, stride)]
        return getattr(tf.nn, f"{op}_pool3d")(volumes, *sizes, "VALID")

    windows = np.lib.stride_tricks.sliding_window_view(x, [side] * 3, (1, 2, 3))
    windows = windows[:, ::stride, ::stride, ::stride]
    expected = (np.max if op == "max" else np.mean)(windows, (-3, -2, -1))
    np.testing.assert_allclose(run(pool(x)), expected, atol=1e-14)
    check_gradients(tf, pool, x, order=1)


@pytest.mark.parametrize("channels", [1, 11])
def test_dilation(channels):
    x, taps = sample([3, 19, 8, channels], "float64"), sample([3, 2, channels], "float64", seed=1)

    def dilate(images, filter):
        return tf.nn.dilation2d(images, filter, [1, 1, 2, 1], [1, 2, 1, 1], "VALID")

    windows = np.lib.stride_tricks.sliding_window_view(x, [5, 2], (1, 2))[:, :, ::2, :, ::2]
    np.testing.assert_array_equal(
        run(dilate(x, taps)), (windows + np.moveaxis(taps, 2, 0)).max((-2, -1))
    )
    check_gradients(tf, dilate, x, taps, order=1)


@pytest.mark.parametrize("size", [3, 12, 31])
@pytest.mark.parametrize(("length", "step"), [(6, 4), (4, 8), (5, 3)])
@pytest.mark.parametrize("pad_end", [False, True])
def test_frames_of_whole_runs(size, length, step, pad_end):
    x = sample([2, size], "float32")
    starts = range(0, size if pad_end else size - length + 1, step)
    expected = np.pad(x, [(0, 0), (0, length)])[
        :, np.add.outer(np.array(starts, int), range(length))
    ]
    frames = tf.signal.frame(x, length, step, pad_end)
    assert frames.shape.as_list() == list(expected.shape)
    np.testing.assert_array_equal(run(frames), expected)
