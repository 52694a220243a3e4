"""An Estimator's export, which strips default attrs, and a SavedModel that holds a table."""

import glob
import os

import numpy as np

ROWS = {"x": [[0.5, 1.0], [2.0, -1.0]], "a": [[b"p"], [b"q"]], "b": [[b"r"], [b"s"]]}


def _examples(tf):
    def feature(values):
        kind = "bytes_list" if isinstance(values[0], bytes) else "float_list"
        return tf.train.Feature(**{kind: {"value": values}})

    rows = [{key: feature(values[i]) for key, values in ROWS.items()} for i in range(2)]
    return [tf.train.Example(features={"feature": row}).SerializeToString() for row in rows]


def _write_estimator(tf, folder, name, column):
    model = tf.estimator.LinearRegressor([column], os.path.join(folder, "training", name))
    model.train(lambda: ({k: tf.constant(v) for k, v in ROWS.items()}, [[1.0], [2.0]]), steps=2)
    receiver = tf.estimator.export.build_parsing_serving_input_receiver_fn(
        tf.feature_column.make_parse_example_spec([column])
    )
    model.export_saved_model(os.path.join(folder, "served", name), receiver)


def _write_table(tf, folder):
    with tf.Graph().as_default(), tf.Session() as session:
        table = tf.contrib.lookup.MutableHashTable(tf.string, tf.float32, 0.0)
        session.run(table.insert(["p", "q"], [3.0, 4.0]))
        examples = tf.placeholder(tf.string, [None])
        found = table.lookup(
            tf.parse_example(examples, {"a": tf.FixedLenFeature([], tf.string)})["a"]
        )
        path = os.path.join(folder, "served", "table", "1")
        tf.saved_model.simple_save(session, path, {"inputs": examples}, {"outputs": found})


def _serve(tf, path):
    with tf.Graph().as_default(), tf.Session() as session:
        signature = tf.saved_model.loader.load(session, ["serve"], path).signature_def
        ends = signature["serving_default"]
        return session.run(
            ends.outputs["outputs"].name, {ends.inputs["inputs"].name: _examples(tf)}
        )


def _results(tf, folder):
    paths = sorted(glob.glob(os.path.join(folder, "served", "*", "*")))
    return np.array([np.ravel(_serve(tf, path)) for path in paths])


def write(tf, folder):
    _write_estimator(tf, folder, "dense", tf.feature_column.numeric_column("x", [2]))
    _write_estimator(tf, folder, "crossed", tf.feature_column.crossed_column(["a", "b"], 50))
    _write_table(tf, folder)
    np.save(os.path.join(folder, "results.npy"), _results(tf, folder))


def check(tf, folder):
    wanted = np.load(os.path.join(folder, "results.npy"))
    assert wanted.shape == (3, 2) and wanted.all()
    np.testing.assert_allclose(_results(tf, folder), wanted, rtol=1e-5)
