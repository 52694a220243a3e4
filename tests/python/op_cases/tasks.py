"""What users wait for besides ops: building graphs, first runs, checkpoints and Estimators."""

import itertools
import os
import subprocess
import sys

import numpy as np

from op_cases.declare import TF1, task


def network(tf, layers, width):
    x = tf.placeholder("float32", [None, width], name="x")
    y = x
    for i in range(layers):
        weights = tf.get_variable(f"w{i}", [width, width])
        y = tf.tanh(tf.matmul(y, weights) + tf.get_variable(f"b{i}", [width]))
    return x, tf.identity(y, "y")


@task(stage="forward gradients optimizer first_step")
def building(tf, given, stage):
    def build():
        with tf.Graph().as_default():
            x, y = network(tf, given.size(2, 30), 8)
            if stage == "gradients":
                tf.gradients(y, tf.trainable_variables())
            elif stage != "forward":
                step = tf.train.AdamOptimizer().minimize(tf.reduce_mean(y))
            if stage == "first_step":
                with tf.Session() as session:
                    session.run(tf.global_variables_initializer())
                    session.run(step, {x: np.ones((4, 8))})

    return build


@task()
def building_loops(tf, given):
    def build():
        with tf.Graph().as_default():
            x = y = tf.placeholder("float32", [None, 8])
            for _ in range(given.size(1, 5)):
                y = tf.scan(lambda a, b: tf.cond(b[0] > 0, lambda: a + b, lambda: a * b), y)
            tf.gradients(y, x)

    return build


@task(way="export import")
def graph_def(tf, given, way):
    network(tf, given.size(2, 100), 8)
    graph = tf.get_default_graph()
    saved = graph.as_graph_def()

    def load():
        with tf.Graph().as_default():
            tf.import_graph_def(saved)

    return load if way == "import" else lambda: len(graph.as_graph_def().node) > 0


@task(way="save overwrite restore", variables={"few": (4, 1000), "many": (300, 30)})
def saver(tf, given, way, variables):
    network(tf, *given.size((2, 30), variables))
    session, saver = given.session(), tf.train.Saver()
    path = saver.save(session, os.path.join(given.folder(), "model"), write_meta_graph=False)

    steps = itertools.count()

    def save():
        saver.save(session, path, next(steps) if way == "save" else None, write_meta_graph=False)

    return (lambda: saver.restore(session, path)) if way == "restore" else save


@task(way="save load")
def saved_model(tf, given, way):
    x, y = network(tf, *given.size((2, 30), (20, 300)))
    folder = given.folder()
    graph = tf.train.export_meta_graph()

    def save():
        with tf.Session(graph=tf.Graph()) as copy:
            tf.train.import_meta_graph(graph)
            copy.run(tf.global_variables_initializer())
            path = os.path.join(folder, str(len(os.listdir(folder))))
            named = copy.graph.get_tensor_by_name
            tf.saved_model.simple_save(copy, path, {"x": named(x.name)}, {"y": named(y.name)})

    def load():
        with tf.Session(graph=tf.Graph()) as copy:
            tf.saved_model.loader.load(copy, ["serve"], os.path.join(folder, "0"))

    save()
    return save if way == "save" else load


@task()
def predict_command(tf, given):
    """`suiro predict` beside `saved_model_cli run`, each a whole process."""
    rows, width = given.size((1, 30), (5000, 300))
    x, y = network(tf, given.size(2, 10), width)
    folder = given.folder()
    model, data, results = (os.path.join(folder, name) for name in ("model", "x.npy", "y.npy"))
    tf.saved_model.simple_save(given.session(), model, {"x": x}, {"y": y})
    np.save(data, given.random.random((rows, width), np.float32))
    if hasattr(tf, "suiro_version"):
        command = ["suiro", "predict", model, "--input", f"x={data}", "-o", results]
    else:
        command = [
            "tensorflow.python.tools.saved_model_cli",
            "run",
            "--dir",
            model,
            "--tag_set",
            "serve",
            "--signature_def",
            "serving_default",
            "--inputs",
            f"x={data}",
            "--outdir",
            folder,
        ]

    def predict():
        subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
        shape = np.load(results).shape
        os.remove(results)
        return shape

    return predict


@task(tolerance=None, peers=(TF1,), way="train evaluate predict")
def estimator(tf, given, way):
    rows, width = given.size((64, 8), (12800, 100))
    features = {"x": given.random.random((rows, width), np.float32)}
    labels = given.random.integers(0, 2, rows, np.int32)
    columns = [tf.feature_column.numeric_column("x", width)]
    model = tf.estimator.DNNClassifier([width, width], columns, given.folder())

    def batches():
        return tf.data.Dataset.from_tensor_slices((features, labels)).batch(64)

    def train():
        model.train(batches)

    train()
    return {
        "train": train,
        "evaluate": lambda: model.evaluate(batches)["loss"],
        "predict": lambda: len(list(model.predict(batches))),
    }[way]
