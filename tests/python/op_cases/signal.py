"""Fourier transforms and sound."""

from op_cases.declare import op_case

LINES = {
    "many": ((4, 64), (512, 512)),
    "long": ((256,), (1 << 18,)),
    "round": ((4, 100), (250, 1000)),
    "prime": ((4, 67), (100, 1009)),
}
VOLUMES = {"2d": ((16, 16), (4, 256, 256)), "3d": ((6, 6, 6), (64, 64, 64))}


def _transform(tf, given, op, shape):
    if op.startswith("irfft"):
        shape = (*shape[:-1], shape[-1] // 2 + 1)
    dtype = "float32" if op.startswith("rfft") else "complex64"
    return getattr(tf.signal, op)(given.normal(shape, dtype))


@op_case(op="fft ifft rfft irfft", lines=list(LINES))
def lines(tf, given, op, lines):
    return _transform(tf, given, op, given.size(*LINES[lines]))


@op_case(op="fft ifft rfft irfft", axes=list(VOLUMES))
def volumes(tf, given, op, axes):
    return _transform(tf, given, op + axes, given.size(*VOLUMES[axes]))


@op_case(gradient=True, op="fft rfft irfft fft2d rfft2d")
def differentiated(tf, given, op):
    return _transform(tf, given, op, given.size((2, 8, 16), (16, 100, 128)))


@op_case()
def of_doubles(tf, given):
    return tf.signal.fft(given.normal(given.size(*LINES["many"]), "complex128"))


def _sound(given):
    return given.normal(given.size([1, 1000], [16, 16000]))


@op_case(gradient=True)
def stft(tf, given):
    return tf.abs(tf.signal.stft(_sound(given), 400, 160))


@op_case(gradient=True)
def inverse_stft(tf, given):
    return tf.signal.inverse_stft(
        given.normal(given.size([1, 4, 257], [16, 98, 257]), "complex64"), 400, 160
    )


@op_case(gradient=True, shape={"short": ((4, 40), (5000, 40)), "long": ((2, 300), (64, 4096))})
def dct(tf, given, shape):
    return tf.signal.dct(given.normal(given.size(*shape)), norm="ortho")


@op_case()
def spectrogram(tf, given):
    audio = given.normal([given.size(1000, 160000), 1])
    return tf.raw_ops.AudioSpectrogram(input=audio, window_size=480, stride=160)


@op_case()
def mfcc(tf, given):
    power = given.uniform([1, given.size(4, 2000), 257])
    return tf.raw_ops.Mfcc(spectrogram=power, sample_rate=16000)
