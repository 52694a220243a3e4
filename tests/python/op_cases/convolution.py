"""Convolutions and greyscale morphology."""

from op_cases.declare import op_case

# The large input, the filter and the stride. The small input is one image of 8 by 8.
LAYERS = {
    "first": ((16, 64, 64, 3), (5, 5, 3, 32), 2),
    "3x3": ((8, 28, 28, 64), (3, 3, 64, 64), 1),
    "strided": ((8, 28, 28, 64), (3, 3, 64, 128), 2),
    "1x1": ((8, 28, 28, 128), (1, 1, 128, 64), 1),
    "grouped": ((8, 28, 28, 128), (3, 3, 16, 128), 1),
}


def _images(given, shape, dtype="float32"):
    return given.normal(given.size((1, 8, 8, shape[-1]), shape), dtype)


@op_case(gradient=True, layer="first 3x3 strided 1x1")
def conv2d(tf, given, layer):
    shape, filter, stride = LAYERS[layer]
    return tf.nn.conv2d(_images(given, shape), given.normal(filter), stride, "SAME")


# TensorFlow has no gradient for it on a CPU.
@op_case()
def grouped(tf, given):
    shape, filter, stride = LAYERS["grouped"]
    return tf.nn.conv2d(_images(given, shape), given.normal(filter), stride, "SAME")


@op_case(gradient=True, tolerance=3e-2, dtype="float16 float64")
def of_type(tf, given, dtype):
    images = _images(given, (4, 20, 20, 32), dtype)
    return tf.nn.conv2d(images, given.normal([3, 3, 32, 32], dtype), 1, "SAME")


@op_case(gradient=True)
def channels_first(tf, given):
    images = given.normal(given.size([1, 32, 8, 8], [8, 32, 32, 32]))
    return tf.nn.conv2d(images, given.normal([3, 3, 32, 32]), 1, "SAME", data_format="NCHW")


@op_case(gradient=True)
def dilated(tf, given):
    images = _images(given, (4, 40, 40, 32))
    return tf.nn.atrous_conv2d(images, given.normal([3, 3, 32, 32]), 2, "SAME")


@op_case(gradient=True, filters=[3, 32])
def transposed(tf, given, filters):
    images = _images(given, (16, 16, 16, 64))
    batch, side = int(images.shape[0]), 2 * int(images.shape[1])
    filter = given.normal([4, 4, filters, 64])
    return tf.nn.conv2d_transpose(images, filter, [batch, side, side, filters], [1, 2, 2, 1])


@op_case(gradient=True, taps=[3, 5])
def conv1d(tf, given, taps):
    lines = given.normal(given.size([1, 20, 64], [32, 200, 64]))
    return tf.nn.conv1d(lines, given.normal([taps, 64, 100]), 1, "SAME")


@op_case(gradient=True, layer={"plain": (96, 1, 1), "strided": (96, 1, 2), "multiplied": (3, 8, 1)})
def depthwise(tf, given, layer):
    channels, multiplier, stride = layer
    filter = given.normal([3, 3, channels, multiplier])
    images = _images(given, (8, 40, 40, channels))
    return tf.nn.depthwise_conv2d(images, filter, [1, stride, stride, 1], "SAME")


@op_case(gradient=True, layer={"first": (1, 1), "inner": (16, 1), "strided": (16, 2)})
def conv3d(tf, given, layer):
    channels, stride = layer
    volumes = given.normal([*given.size([1, 4, 4, 4], [2, 16, 24, 24]), channels])
    filter = given.normal([3, 3, 3, channels, 32])
    return tf.nn.conv3d(volumes, filter, [1, stride, stride, stride, 1], "SAME")


@op_case(gradient=True, channels=[1, 16])
def dilation(tf, given, channels):
    images = _images(given, (4, 64, 64, channels))
    return tf.nn.dilation2d(images, given.normal([3, 3, channels]), [1] * 4, [1] * 4, "SAME")
