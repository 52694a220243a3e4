"""The layers of networks that are neither products nor windows."""

from op_cases.declare import op_case

REAL = "float32 float64 float16"
ROWS = {"long": ((3, 500), (100, 10000)), "short": ((150, 10), (100000, 10))}


@op_case(gradient=True, op="softmax log_softmax", rows=ROWS, dtype=REAL)
def softmax(tf, given, op, rows, dtype):
    return getattr(tf.nn, op)(given.normal(given.size(*rows), dtype))


@op_case(gradient=True)
def softmax_over_columns(tf, given):
    return tf.nn.softmax(given.normal(given.size((5, 10, 30), (32, 21, 1500))), axis=1)


@op_case(gradient=True, labels="dense sparse", rows=ROWS, dtype="float32 float64")
def cross_entropy(tf, given, labels, rows, dtype):
    count, classes = given.size(*rows)
    logits = given.normal((count, classes), dtype)
    if labels == "sparse":
        labels = given.integers(count, classes)
        return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    labels = tf.stop_gradient(given.uniform((count, classes), 0, 2 / classes, dtype))
    return tf.nn.softmax_cross_entropy_with_logits_v2(labels, logits)


def images(given, layout, dtype="float32"):
    batch, side, channels = given.size((2, 7, 16), (16, 32, 64))
    shape = (batch, side, side, channels) if layout == "NHWC" else (batch, channels, side, side)
    return given.normal(shape, dtype), channels


@op_case(gradient=True, layout="NHWC NCHW", dtype="float32 float64")
def bias_add(tf, given, layout, dtype):
    x, channels = images(given, layout, dtype)
    return tf.nn.bias_add(x, given.normal(channels, dtype), layout)


@op_case(gradient=True, layout="NHWC NCHW", training=[True, False], dtype="float32 float16")
def batch_norm(tf, given, layout, training, dtype):
    x, channels = images(given, layout, dtype)
    vectors = [given.uniform(channels, 0.5, 2) for _ in range(2 if training else 4)]
    return tf.nn.fused_batch_norm(x, *vectors, data_format=layout, is_training=training)[0]


@op_case(gradient=True)
def layer_norm(tf, given):
    x = given.normal(given.size((30, 50), (1300, 768)))
    return tf.nn.batch_normalization(x, *tf.nn.moments(x, [1], keep_dims=True), None, None, 1e-6)
