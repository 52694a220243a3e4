"""Pooling and local response normalisation."""

from op_cases.declare import op_case

# The side of the window, the stride and the channels.
WINDOWS = {
    "halving": (2, 2, 32),
    "overlapping": (3, 2, 32),
    "sliding": (3, 1, 32),
    "one_channel": (2, 2, 1),
    "colours": (3, 2, 3),
}


def _images(given, channels, dtype="float32"):
    return given.normal([*given.size([1, 8, 8], [256 // channels, 56, 56]), channels], dtype)


@op_case(gradient=True, op="max avg", window=list(WINDOWS))
def pool2d(tf, given, op, window):
    side, stride, channels = WINDOWS[window]
    return getattr(tf.nn, f"{op}_pool")(_images(given, channels), side, stride, "SAME")


@op_case(tolerance=1e-2, dtype="float16 float64 uint8")
def of_type(tf, given, dtype):
    return tf.nn.max_pool(_images(given, 32, dtype), 2, 2, "SAME")


@op_case(gradient=True, op="max avg")
def channels_first(tf, given, op):
    images = given.normal(given.size([1, 32, 8, 8], [8, 32, 56, 56]))
    return getattr(tf.nn, f"{op}_pool")(images, 2, 2, "SAME", "NCHW")


@op_case(gradient=True)
def over_time(tf, given):
    shape = given.size([2, 10, 1, 16], [64, 100, 1, 128])
    return tf.nn.max_pool(given.normal(shape), [1, shape[1], 1, 1], 1, "VALID")


@op_case()
def across_channels(tf, given):
    return tf.nn.max_pool(_images(given, 32), [1, 1, 1, 4], [1, 1, 1, 4], "VALID")


@op_case()
def second_gradient(tf, given):
    images = _images(given, 32)
    pooled = tf.nn.max_pool(images, 2, 2, "SAME")
    (slopes,) = tf.gradients(pooled * pooled, images)
    return tf.gradients(slopes * slopes, images)


@op_case(gradient=True, op="max avg", window="halving overlapping one_channel")
def pool3d(tf, given, op, window):
    side, stride, channels = WINDOWS[window]
    volumes = given.normal([*given.size([1, 4, 4, 4], [64 // channels, 16, 28, 28]), channels])
    sides, strides = [1, side, side, side, 1], [1, stride, stride, stride, 1]
    return getattr(tf.nn, f"{op}_pool3d")(volumes, sides, strides, "SAME")


@op_case(gradient=True)
def local_response(tf, given):
    return tf.nn.lrn(_images(given, 64), 4, 1.0, 0.001 / 9, 0.75)
