"""For mypy, which must see the installed types: it reports an `ignore` that is not needed."""

import suiro as tf

x = tf.placeholder(tf.float32, [None], name="x")
w = tf.Variable(1.0)
y = tf.reduce_sum(-w * w + 2 * x[1:] ** 2)
with tf.Session() as session:
    total: float = session.run([y], {x: [1, 2]})[0] + x.shape.ndims

name: int = x.name  # type: ignore[assignment]
tf.placeholder(tf.float32, shap=[])  # type: ignore[call-arg]
tf.compat.v1.nn.relu(x, nam="y")  # type: ignore[call-arg]
tf.linalg.inv(x, adjoin=True)  # type: ignore[call-arg]
_ = tf.nn.nothing  # type: ignore[attr-defined]
