"""Writes models with one engine, and checks with another that they give the writer's numbers.

Runs on TensorFlow 1.14, on TensorFlow 2 and under `suiro run`.
"""

import argparse
import os
import sys
import traceback

import caches
import exports
import functions
import numpy as np
from models import MODELS

X = np.random.RandomState(0).uniform(-1, 1, [4, 3, 2]).astype(np.float32)
STEPS = 3


def train(session):
    losses = []
    for _ in range(STEPS):
        session.run(session.graph.get_collection("train_op"), {"x:0": X})
        losses.append(session.run("loss:0", {"x:0": X}))
    return losses


def input_gradient(tf, session):
    loss, x = map(session.graph.get_tensor_by_name, ["loss:0", "x:0"])
    return session.run(tf.gradients(loss, x)[0], {x: X})


def write(tf, model, folder):
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.placeholder(tf.float32, [None, 3, 2], "x")
        y = tf.identity(model(tf, x), "y")
        loss = tf.reduce_mean(tf.square(y - 0.3), name="loss")
        tf.train.AdamOptimizer(0.05).minimize(loss, tf.train.get_or_create_global_step())
        session.run(tf.global_variables_initializer())
        train(session)

        tf.train.Saver().save(session, os.path.join(folder, "model"), STEPS)
        tf.saved_model.simple_save(session, os.path.join(folder, "served"), {"x": x}, {"y": y})
        if model.__name__ != "recurrent_resource" or hasattr(tf, "suiro_version"):
            frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, ["y"])
            tf.train.write_graph(frozen, folder, "frozen.pb", as_text=False)
            tf.train.write_graph(frozen, folder, "frozen.pbtxt")
        numbers = {"variable " + v.op.name: session.run(v) for v in tf.global_variables()}
        numbers.update(y=session.run(y, {x: X}), gradient=input_gradient(tf, session))
        np.savez(os.path.join(folder, "numbers.npz"), losses=train(session), **numbers)


def assert_close(got, folder, key):
    with np.load(os.path.join(folder, "numbers.npz")) as numbers:
        np.testing.assert_allclose(got, numbers[key], rtol=1e-3, atol=1e-6, err_msg=key)


def reads_checkpoint(tf, session, folder):
    reader = tf.train.NewCheckpointReader(tf.train.latest_checkpoint(folder))
    assert reader.get_tensor("global_step") == STEPS
    for key in reader.get_variable_to_shape_map():
        assert_close(reader.get_tensor(key), folder, "variable " + key)


def restore(tf, session, folder):
    prefix = tf.train.latest_checkpoint(folder)
    tf.train.import_meta_graph(prefix + ".meta").restore(session, prefix)


def resumes_training(tf, session, folder):
    restore(tf, session, folder)
    assert_close(train(session), folder, "losses")
    assert session.run(tf.train.get_global_step()) == 2 * STEPS


def differentiates(tf, session, folder):
    restore(tf, session, folder)
    assert_close(input_gradient(tf, session), folder, "gradient")


def serves(tf, session, folder):
    meta_graph = tf.saved_model.loader.load(session, ["serve"], os.path.join(folder, "served"))
    signature = meta_graph.signature_def["serving_default"]
    y = session.run(signature.outputs["y"].name, {signature.inputs["x"].name: X})
    assert_close(y, folder, "y")


def runs_frozen(tf, session, folder):
    from google.protobuf import text_format

    path = os.path.join(folder, "frozen.pb")
    # TensorFlow cannot freeze a resource variable that a loop uses.
    if not os.path.exists(path):
        return
    with open(path, "rb") as binary, open(path + "txt") as text:
        forms = tf.GraphDef.FromString(binary.read()), text_format.Parse(text.read(), tf.GraphDef())
    for graph_def in forms:
        (y,) = tf.import_graph_def(graph_def, {"x:0": tf.constant(X)}, ["y:0"])
        assert_close(session.run(y), folder, "y")


CHECKS = [reads_checkpoint, resumes_training, differentiates, serves, runs_frozen]


def run_check(check, tf, folder):
    with tf.Graph().as_default(), tf.Session() as session:
        check(tf, session, folder)


def passes(label, function, *arguments):
    try:
        function(*arguments)
    except Exception:
        print("FAIL", label, traceback.format_exc(limit=-1)[-1500:], sep="\n")
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", metavar="FOLDER", help="holds another engine's models")
    parser.add_argument("--write", metavar="FOLDER", help="is to hold this engine's")
    args = parser.parse_args()

    import tensorflow

    tf = tensorflow.compat.v1
    if not tensorflow.__version__.startswith("1."):
        if args.write:
            functions.write(tensorflow, os.path.join(args.write, "functions"))
        tf.disable_v2_behavior()
    tf.logging.set_verbosity(tf.logging.ERROR)
    for name, model in MODELS.items() if args.write else ():
        os.makedirs(os.path.join(args.write, name))
        write(tf, model, os.path.join(args.write, name))
    if args.write:
        caches.write(tf, os.path.join(args.write, "caches"))
    # TensorFlow 2 has no Estimators to write with.
    if args.write and hasattr(tensorflow, "contrib"):
        exports.write(tensorflow, os.path.join(args.write, "exports"))
    if not args.check:
        return 0
    results = [
        passes(f"{name}: {check.__name__}", run_check, check, tf, os.path.join(args.check, name))
        for name in MODELS
        for check in CHECKS
    ]
    results.append(passes("caches", caches.check, tf, os.path.join(args.check, "caches")))
    if os.path.isdir(os.path.join(args.check, "functions")):
        results.append(passes("functions", functions.check, tf, args.check + "/functions"))
    if os.path.isdir(os.path.join(args.check, "exports")):
        results.append(passes("exports", exports.check, tf, args.check + "/exports"))
    engine = "suiro" if hasattr(tf, "suiro_version") else "TensorFlow " + tensorflow.__version__
    print(f"{engine} passed {sum(results)} of {len(results)} checks")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
