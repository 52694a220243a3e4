"""TensorFlow 1's API, from whichever engine runs the script."""

from typing import Any

import tensorflow

tf = tensorflow
if not hasattr(tf, "Session"):
    tf = tensorflow.compat.v1
    tf.disable_v2_behavior()


def start_session() -> Any:
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session
