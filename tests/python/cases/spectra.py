"""Linear solvers, Fourier transforms and sound."""

import numpy as np
from harness import case, each, sample

SQUARE = sample([2, 4, 4]) + 3 * np.eye(4)
POSITIVE = SQUARE @ SQUARE.swapaxes(1, 2)


@case(tolerance=1e-9)
def solvers(tf):
    a, positive, b = (
        tf.constant(SQUARE),
        tf.constant(POSITIVE),
        tf.constant(sample([2, 4, 3], "float64")),
    )
    factor = tf.cholesky(positive)
    values, vectors = tf.self_adjoint_eig(positive)
    results = [factor, tf.matrix_inverse(a), tf.matrix_determinant(a), values, tf.abs(vectors)]
    results += [tf.cholesky_solve(factor, b), tf.cross(b, b * b)]
    for adjoint in (False, True):
        results += [
            tf.matrix_solve(a, b, adjoint),
            tf.matrix_triangular_solve(a, b, False, adjoint),
        ]
    total = tf.add_n([tf.reduce_sum(tf.sin(each)) for each in results])
    return [results, list(tf.linalg.slogdet(-a[:, :3, :3])), tf.gradients(total, [a, positive, b])]


@case(nodes=False, tolerance=1e-8)
@each(shape={"tall": [5, 3], "wide": [2, 3, 5], "large": [20, 18]})
def svd(tf, shape):
    x = tf.constant(sample(shape, "float64"))
    s, u, v = tf.svd(x)
    total = tf.reduce_sum(s * s * s) + tf.reduce_sum(tf.cos(u)) + tf.reduce_sum(tf.cos(v))
    fit = tf.matrix_solve_ls(x, sample(shape[:-1] + [2], "float64", seed=1), 0.5)
    return [s, tf.abs(u), tf.abs(v), tf.svd(x, compute_uv=False), fit, tf.gradients(total, x)]


@case(tolerance=1e-8)
@each(shape={"square": [9, 3, 3], "tall": [3, 7, 4], "wide": [3, 5, 12], "large": [15, 15]})
def signs_of_singular_vectors(tf, shape):
    return list(tf.svd(sample(shape, "float64")))


@case(tolerance=1e-8)
@each(side=[2, 3, 10, 40])
def signs_of_eigenvectors(tf, side):
    return list(tf.self_adjoint_eig(sample([3, side, side], "float64")))


@each(index=["int32", "int64"])
def lu(tf, index):
    return list(tf.linalg.lu(sample([2, 5, 5], "float64"), index))


@case(raises=True)
@each(op=["cholesky", "matrix_inverse"], shape={"singular": [2, 2], "oblong": [2, 3], "flat": [2]})
def bad_matrix(tf, op, shape):
    return getattr(tf, op)(tf.zeros(shape))


def empty_matrices(tf):
    x = tf.zeros([2, 0, 0])
    return [tf.matrix_determinant(x), tf.matrix_inverse(x), tf.cholesky(x)]


@case(nodes=False, tolerance=1e-3)
@each(axes=["", "2d", "3d"], length=[1, 8, 37])
def complex_transforms(tf, axes, length):
    x = tf.constant(sample([2, 3, 4, length], "complex64"))
    results = [getattr(tf, op + axes)(x) for op in ("fft", "ifft")]
    return [results, [tf.gradients(tf.abs(each), x) for each in results]]


@case(nodes=False, tolerance=1e-3)
@each(lengths={"cut": [6], "odd": [7], "padded": [16], "plane": [4, 8]})
def real_transforms(tf, lengths):
    axes = "2d" if len(lengths) == 2 else ""
    spectrum = getattr(tf.signal, "rfft" + axes)(sample([2, 3, 8], "float32"), lengths)
    return [spectrum, getattr(tf.signal, "irfft" + axes)(spectrum, lengths)]


@case(tolerance=1e-4)
def sound(tf):
    wav = tf.audio.encode_wav(sample([300, 2], "float32") / 2, 8000)
    audio, rate = tf.audio.decode_wav(wav, desired_channels=3, desired_samples=320)
    power = tf.raw_ops.AudioSpectrogram(
        input=audio[:, 1:2], window_size=100, stride=70, magnitude_squared=True
    )
    return [
        wav,
        audio,
        power,
        tf.raw_ops.Mfcc(spectrogram=power, sample_rate=rate, filterbank_channel_count=20),
    ]


@case(raises=True)
@each(length=[0, 20, 50])
def cut_wav(tf, length):
    return tf.audio.decode_wav(tf.substr(tf.audio.encode_wav(tf.zeros([9, 1]), 8000), 0, length))[0]
