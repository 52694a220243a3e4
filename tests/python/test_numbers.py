"""Values at the edges: masks, odd bytes, and parameters beyond TensorFlow's reach."""

import numpy as np
import pytest
from harness import sample
from scipy import special

import suiro as tf

_IMAGES = [4, 16, 16, 32]


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def _passes(session, x, weights, grad):
    """A convolution and its two gradients, from the plan that keeps its prepared filter."""
    images = tf.placeholder(tf.float32, _IMAGES)
    kernel = tf.constant(weights)
    y = tf.nn.conv2d(images, kernel, [1, 1, 1, 1], "SAME")
    fetches = [y, *tf.gradients(y, [images, kernel], tf.constant(grad))]
    return [session.run(fetches, {images: x}) for _ in range(3)][-1]


def _operands(taps):
    return sample(_IMAGES), sample([taps, taps, 32, 32], seed=1), sample(_IMAGES, seed=2)


@pytest.mark.parametrize("taps", [3, 5])
@pytest.mark.parametrize("edge", [6, 7, 8, 9])
@pytest.mark.parametrize("value", [0, -1e9])
def test_a_convolution_reads_only_its_windows(session, taps, edge, value):
    x, weights, grad = _operands(taps)
    clear = edge - taps // 2
    grad[:, :, clear:] = 0
    y, dx, dw = _passes(session, x, weights, grad)
    x[:, :, edge:] = value
    marked, _, marked_dw = _passes(session, x, weights, grad)
    np.testing.assert_array_equal(marked[:, :, :clear], y[:, :, :clear])
    np.testing.assert_array_equal(marked_dw, dw)
    assert not dx[:, :, edge:].any()
    assert value or not marked[:, :, edge + taps // 2 :].any()


@pytest.mark.parametrize("taps", [3, 5])
@pytest.mark.parametrize("column", [6, 7])
def test_a_masked_filter_is_causal(session, taps, column):
    x, weights, grad = _operands(taps)
    weights[taps // 2, taps // 2 :] = weights[taps // 2 + 1 :] = 0
    grad[:, 8, column + 1 :] = grad[:, 9:] = 0
    y, dx, _ = _passes(session, x, weights, grad)
    x[:, 8, column:] = x[:, 9:] = 1e9
    changed = _passes(session, x, weights, grad)[0]
    past = 8 * 16 + column
    np.testing.assert_array_equal(*(a.reshape(4, -1, 32)[:, : past + 1] for a in (y, changed)))
    assert not dx.reshape(4, -1, 32)[:, past:].any()


@pytest.mark.parametrize("taps", [3, 5])
@pytest.mark.parametrize("sparse", [0, 2])
def test_the_filter_gradient_where_one_operand_is_mostly_zeros(session, taps, sparse):
    operands = _operands(taps)
    operands[sparse][operands[sparse] < 1.5] = 0
    x, _, grad = operands
    padded = np.pad(x, [[0, 0], [taps // 2] * 2, [taps // 2] * 2, [0, 0]])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (16, 16), (1, 2))
    expected = np.einsum("nijcyx,nyxf->ijcf", windows, grad.astype(float), optimize=True)
    np.testing.assert_allclose(_passes(session, *operands)[2], expected, atol=2e-4)


@pytest.mark.parametrize("source", ["fed", "constant", "py_func", "variable", "raw", "proto"])
@pytest.mark.parametrize("size", [5, 67])
def test_any_byte_but_zero_is_true(session, source, size):
    raw = np.resize(np.array([0, 1, 0, 0, 255, 2], np.uint8), size)
    mask, expected = raw.view(bool), raw != 0
    fed = tf.placeholder(tf.bool, [size])
    proto = tf.make_tensor_proto(expected)
    proto.ClearField("bool_val")
    proto.tensor_content = raw.tobytes()
    flags = {
        "fed": lambda: fed,
        "constant": lambda: tf.constant(mask),
        "py_func": lambda: tf.py_func(lambda: mask, [], tf.bool),
        "variable": lambda: tf.Variable(mask),
        "raw": lambda: tf.decode_raw(raw.tobytes(), tf.bool),
        "proto": lambda: tf.parse_tensor(proto.SerializeToString(), tf.bool),
    }[source]()
    session.run(tf.global_variables_initializer())
    fetches = [tf.where(flags), tf.cast(flags, tf.int32), tf.logical_not(flags)]
    positions, numbers, opposite = session.run(fetches, {fed: mask})
    assert positions[:, 0].tolist() == np.flatnonzero(raw).tolist()
    assert numbers.tolist() == expected.astype(int).tolist()
    assert opposite.view(np.uint8).tolist() == (raw == 0).astype(int).tolist()


_DEVIATIONS = np.array([-25, -4, -1, -0.01, 0, 0.3, 2, 4, 25])


@pytest.mark.parametrize("a", [999, 1000, 3e4, 1e6, 1e9, 1e14])
def test_incomplete_gamma_of_large_parameters(session, a):
    # SciPy itself is accurate only near the middle of so narrow a bell.
    deviations = _DEVIATIONS if a < 1e5 else _DEVIATIONS[1:-1]
    x = a + deviations * np.sqrt(a)
    given = tf.constant(np.full_like(x, a))
    lower = tf.igamma(given, x)
    lower, upper, slope = session.run([lower, tf.igammac(given, x), *tf.gradients(lower, given)])
    np.testing.assert_allclose(lower, special.gammainc(a, x), 1e-9)
    np.testing.assert_allclose(upper, special.gammaincc(a, x), 1e-9)
    step = np.exp2(np.round(np.log2(1e-5 * np.sqrt(a))))
    tails = [
        np.where(x < a, special.gammainc(b, x), -special.gammaincc(b, x))
        for b in (a + step, a - step)
    ]
    np.testing.assert_allclose(slope, (tails[0] - tails[1]) / (2 * step), 1e-6)


@pytest.mark.parametrize("a", [0.01, 0.5, 7, 999, 1000, 1e6, 1e10])
@pytest.mark.parametrize("b", [1000, 2e5, 1e10])
def test_incomplete_beta_of_large_parameters(session, a, b):
    for p, q in [(a, b), (b, a)]:
        mean = p / (p + q)
        x = np.clip(mean + _DEVIATIONS * np.sqrt(mean * (1 - mean) / (p + q)), 0, 1)
        ours = session.run(tf.betainc(np.float64(p), np.float64(q), x))
        np.testing.assert_allclose(ours, special.betainc(p, q, x), 1e-8)


def test_the_densities_of_large_float32_parameters(session):
    x, share = tf.constant(1e6), tf.constant(0.5)
    slopes = tf.gradients([tf.igamma(1e6, x), tf.betainc(1e6, 1e6, share)], [x, share])
    np.testing.assert_allclose(
        session.run(slopes), [(2e6 * np.pi) ** -0.5, 2 * (1e6 / np.pi) ** 0.5], 1e-5
    )


def test_glimpses_have_fresh_noise_within_the_images_range(session):
    images = sample([2, 4, 4, 1], low=5, high=6)
    left, right = (tf.image.extract_glimpse(images, [3, 3], [[0, x]] * 2) for x in (-9.0, 9.0))
    seen = np.array([session.run([left, right]) for _ in range(4)])
    assert len({glimpse.tobytes() for glimpse in seen.reshape(-1, 9)}) == 16
    assert seen.min() >= 5 and seen.max() <= 6
