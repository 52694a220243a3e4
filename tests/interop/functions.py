"""SavedModels as only TensorFlow 2 writes them: functions, If, While, Case and TensorLists."""

import json
import os

import numpy as np

INPUTS = [[0.5, -1.0, 2.0], [-3.0, 0.25, 1.0], [4.0, 1.0, 1.5]]


def write(tf, folder):
    """`tf` is TensorFlow 2 itself."""
    module = tf.Module()
    module.scale, module.calls = tf.Variable([1.5, 0.5, -1.0]), tf.Variable(0.0)

    @tf.function
    def scaled(x):
        module.calls.assign_add(1.0)
        return tf.tanh(x * module.scale)

    def branch(x):
        return tf.cond(x[0] > 0, lambda: scaled(scaled(x)), lambda: -x)

    def case(x):
        options = [lambda: x + 1, lambda: scaled(x), lambda: x * module.calls]
        return tf.switch_case(tf.cast(x[0], tf.int32), options)

    def loop(x):
        return tf.while_loop(lambda i, y: i < x[2], lambda i, y: (i + 1, branch(y)), [0.0, x])[1]

    def lists(x):
        return tf.map_fn(lambda item: tf.reduce_sum(loop(x * item)), x)

    def gradient(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.while_loop(lambda i, y: i < x[2], lambda i, y: (i + 1, tf.sin(y * x)), [0.0, x])[
                1
            ]
        return tape.gradient(y, x)

    def serving(body):
        def signature(x):
            y = body(x)
            return {"y": y, "calls": module.calls.read_value()}

        return tf.function(signature).get_concrete_function(tf.TensorSpec([3]))

    signatures = {body.__name__: serving(body) for body in (branch, case, loop, lists, gradient)}
    tf.saved_model.save(module, folder, signatures)
    expected = [
        [name, x, {key: value.numpy().tolist() for key, value in function(tf.constant(x)).items()}]
        for name, function in signatures.items()
        for x in INPUTS
    ]
    with open(os.path.join(folder, "expected.json"), "w") as file:
        json.dump(expected, file)


def check(tf, folder):
    with open(os.path.join(folder, "expected.json")) as file:
        expected = json.load(file)
    with tf.Graph().as_default(), tf.Session() as session:
        signatures = tf.saved_model.loader.load(session, ["serve"], folder).signature_def
        for name, x, outputs in expected:
            signature = signatures[name]
            fetches = {key: info.name for key, info in signature.outputs.items()}
            got = session.run(fetches, {signature.inputs["x"].name: x})
            for key, value in outputs.items():
                np.testing.assert_allclose(got[key], value, 1e-4, 1e-5, err_msg=f"{name} {key}")
