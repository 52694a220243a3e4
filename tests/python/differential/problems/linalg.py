import numpy as np

from .declare import problem


def _definite(d, batch, size):
    root = d.uniform([batch, size, size], -1, 1)
    if d.flavour in ("zeros", "masked"):
        root = np.where(d.chance(root.shape, 0.5), 0, root)
    scale = d.pick(1e-6, 1e6) if d.flavour == "huge" else 1
    return d.feed(scale * (root @ root.transpose(0, 2, 1) + np.diag(np.arange(size) + 1.0)))


@problem(order=2)
def matmul(tf, d):
    batch, rows, inner, columns = d.pick([], [d.size(1, 2)]), d.size(), d.size(1, 9), d.size()
    flips = [d.pick(1, -1), d.pick(1, -1)]
    a = d.x(batch + [rows, inner][:: flips[0]])
    b = d.x(d.pick(batch, batch, []) + [inner, columns][:: flips[1]])
    return tf.matmul(a, b, flips[0] < 0, flips[1] < 0)


@problem()
def matvec(tf, d):
    inner = d.size(1, 20)
    return tf.linalg.matvec(d.x([d.size(), inner]), d.x([inner]))


@problem()
def einsum(tf, d):
    sizes = {letter: d.size(1, 3) for letter in "ijkb"}
    equation = d.pick("ij,jk->ik", "bij,bjk->bik", "i,j->ij", "bi,bi->b", "ijk->ki", "bij,jk->bk")
    terms = equation.split("->")[0].split(",")
    return tf.einsum(equation, *[d.x([sizes[letter] for letter in term]) for term in terms])


@problem()
def tensordot(tf, d):
    inner = d.size()
    return tf.tensordot(d.x([d.size(), inner, 2]), d.x([2, inner]), d.pick([[1], [1]], 1, 0))


@problem()
def cross(tf, d):
    shape = [d.size(), 3]
    return tf.cross(d.x(shape), d.x(shape))


@problem("cholesky matrix_inverse matrix_determinant linalg.logdet linalg.eigvalsh")
@problem("linalg.slogdet", order=0)
def definite(tf, d, f):
    return f(_definite(d, d.size(1, 2), d.size()))


@problem("matrix_inverse matrix_determinant cholesky")
@problem("linalg.slogdet", order=0)
def diagonal(tf, d, f):
    """It may be singular, or hold infinities."""
    return f(tf.matrix_diag(d.x([d.size(1, 2), d.size()], 0)))


@problem("matrix_solve matrix_triangular_solve cholesky_solve")
def solve(tf, d, f):
    batch, size = d.size(1, 2), d.size()
    return f(_definite(d, batch, size), d.x([batch, size, d.size(1, 2)]))


@problem()
def least_squares(tf, d):
    batch, rows = d.size(1, 2), d.number(1, 4)
    matrices = d.uniform([batch, rows, 3], -1, 1) + 4 * np.eye(rows, 3)
    return tf.matrix_solve_ls(d.feed(matrices, False), d.tame([batch, rows, 2]), d.pick(0.0, 0.5))


@problem()
def singular_values(tf, d):
    shape = [d.size(1, 2), d.size(), d.size()]
    scale = d.pick(1e-15, 1e15) if d.flavour == "huge" else 1
    return tf.svd(d.feed(d.uniform(shape) * scale, False), compute_uv=False)


@problem()
def qr(tf, d):
    return tf.qr(d.tame([d.size(1, 2), 4, d.size(1, 3)]))


def _signal(d, shape):
    """A transform spreads an infinity in a way that depends on its factors."""
    return d.x(shape) if d.flavour in ("zeros", "masked") else d.tame(shape)


@problem("signal.fft signal.ifft signal.fft2d")
def fourier(tf, d, f):
    shape = [d.size(1, 3), d.number(1, 8)]
    spectrum = f(tf.complex(_signal(d, shape), _signal(d, shape)))
    return [tf.real(spectrum), tf.imag(spectrum)]


@problem()
def spectrogram(tf, d):
    spectra = tf.signal.stft(tf.cast(_signal(d, [d.size(1, 2), 12]), "float32"), 4, 3)
    return [tf.abs(spectra), tf.signal.irfft(spectra)]


@problem()
def whitening(tf, d):
    """Eigenvectors and singular vectors, in forms that their signs do not change."""
    matrices = _definite(d, d.size(1, 2), d.size())
    values, vectors = tf.linalg.eigh(matrices)
    _, u, v = tf.svd(d.tame([3, d.number(1, 4)]))
    root = tf.matmul(vectors * tf.rsqrt(values)[:, None], vectors, transpose_b=True)
    return [root, tf.matmul(u, v, transpose_b=True)]
