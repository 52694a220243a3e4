"""Canned estimators, exports, early stopping, and the older kinds of estimator."""

import os
import tempfile

import numpy as np
from harness import case, each, sample

_X = {
    "x": sample([12, 2]),
    "word": np.array(list("abcabcabcabd")),
    "weight": sample([12], low=0.5, seed=1),
}
_LABELS = {
    "binary": (np.arange(12) % 3 > 0).astype(np.int64),
    "named": np.array(["no", "yes", "maybe"] * 4),
    "real": sample([12, 2], seed=2),
}
_HEADS = {
    "binary": ("Classifier", {"weight_column": "weight"}),
    "named": ("Classifier", {"n_classes": 3, "label_vocabulary": ["maybe", "no", "yes"]}),
    "real": ("Regressor", {"label_dimension": 2, "loss_reduction": "weighted_sum_over_batch_size"}),
}


def _input(tf, labels):
    def input_fn():
        return tf.data.Dataset.from_tensor_slices((_X, labels)).batch(5)

    return input_fn


def _columns(tf):
    fc = tf.feature_column
    word = fc.categorical_column_with_vocabulary_list("word", list("abc"))
    numbers = fc.numeric_column("x", 2)
    return [word, numbers], [fc.embedding_column(word, 2), numbers]


def _first_weights(tf, folder, units):
    """Random starts differ between the engines, so both start from this checkpoint."""
    shapes = {
        "input_from_feature_columns/input_layer/word_embedding/embedding_weights": [3, 2],
        "hiddenlayer_0/kernel": [4, 3],
        "logits/kernel": [3, units],
    }
    with tf.Graph().as_default(), tf.Session() as session:
        for name, shape in shapes.items():
            session.run(tf.Variable(sample(shape, seed=3), name="dnn/" + name).initializer)
        path = tf.train.Saver().save(session, os.path.join(folder, "start"))
    return tf.estimator.WarmStartSettings(path, "dnn.*(kernel|embedding_weights)")


@case(nodes=False, tolerance=1e-4)
@each(model=["Linear", "DNN", "DNNLinearCombined", "Baseline"], head=list(_HEADS))
def canned(tf, model, head):
    wide, deep = _columns(tf)
    kind, options = _HEADS[head]
    with tempfile.TemporaryDirectory() as folder:
        start = _first_weights(tf, folder, {"binary": 1, "named": 3, "real": 2}[head])
        own = {
            "Linear": {"feature_columns": wide},
            "DNN": {"feature_columns": deep, "hidden_units": [3], "batch_norm": head == "real"},
            "DNNLinearCombined": {
                "linear_feature_columns": wide,
                "dnn_feature_columns": deep,
                "dnn_hidden_units": [3],
            },
            "Baseline": {},
        }[model]
        if model.startswith("DNN"):
            own["warm_start_from"] = start
        estimator = getattr(tf.estimator, model + kind)(
            model_dir=folder + "/model", **own, **options
        )
        source = _input(tf, _LABELS[head])
        results = estimator.train(source).evaluate(source)
        return results, list(estimator.predict(source))[-1], estimator.get_variable_names()


@case(raises=True)
@each(labels={"too_large": np.arange(12), "real": sample([12]), "text": _LABELS["named"]})
def bad_labels(tf, labels):
    with tempfile.TemporaryDirectory() as folder:
        tf.estimator.LinearClassifier(_columns(tf)[0], folder, 3).train(_input(tf, labels))


@case(nodes=False)
def exported_and_served(tf):
    columns, source = _columns(tf)[0], _input(tf, _LABELS["binary"])
    export = tf.estimator.export
    parsing = export.build_parsing_serving_input_receiver_fn(
        tf.feature_column.make_parse_example_spec(columns)
    )
    raw = export.build_raw_serving_input_receiver_fn(
        {key: tf.constant(_X[key]) for key in ("x", "word")}
    )
    example = tf.train.Example()
    example.features.feature["x"].float_list.value.extend([1, 2])
    with tempfile.TemporaryDirectory() as folder:
        estimator = tf.estimator.add_metrics(
            tf.estimator.LinearClassifier(columns, folder),
            lambda predictions: {"logit": tf.metrics.mean(predictions["logits"])},
        )
        exporters = [
            tf.estimator.FinalExporter("final", parsing),
            tf.estimator.LatestExporter("last", raw),
        ]
        results, (final, _) = tf.estimator.train_and_evaluate(
            estimator,
            tf.estimator.TrainSpec(source, 3),
            tf.estimator.EvalSpec(source, exporters=exporters),
        )
        signatures = []
        for path in final, estimator.export_saved_model(folder + "/raw", raw):
            with tf.Session(graph=tf.Graph()) as session:
                signatures.append(
                    sorted(tf.saved_model.load(session, ["serve"], path).signature_def)
                )
        predictor = tf.contrib.predictor
        served = predictor.from_saved_model(final)({"inputs": [example.SerializeToString()]})
        direct = predictor.from_estimator(estimator, raw, "predict")({"x": [[1, 2]], "word": ["b"]})
        return results["logit"], signatures, served, direct


def _counting_model(tf, spec_of):
    def model_fn(features, mode, params):
        step = tf.train.get_global_step()
        loss = tf.abs(tf.cast(step, tf.float32) - 4) + tf.reduce_sum(features)
        return spec_of(mode, loss, tf.assign_add(step, 1), params)

    return model_fn


@case(nodes=False)
@each(hook={"no_decrease": ("stop_if_no_decrease_hook", 3), "lower": ("stop_if_lower_hook", 1.5)})
def early_stopping(tf, hook):
    def source():
        return tf.data.Dataset.from_tensors(0.0).repeat()

    model_fn = _counting_model(
        tf, lambda mode, loss, step, _: tf.estimator.EstimatorSpec(mode, None, loss, step)
    )
    with tempfile.TemporaryDirectory() as folder:
        estimator = tf.estimator.Estimator(model_fn, folder)
        stopping = tf.estimator.experimental
        patient = stopping.stop_if_higher_hook(estimator, "loss", 9)
        for _ in range(4):
            estimator.train(source, [patient], 2).evaluate(source, 1)
        stop = getattr(stopping, hook[0])(estimator, "loss", hook[1], None, 0, None, 1)
        steps = [
            estimator.train(source, [each], 5).get_variable_value("global_step")
            for each in (patient, stop)
        ]
        return steps[0], bool(steps[1] < steps[0] + 5)


@case(nodes=False)
def tpu_estimator_on_a_cpu(tf):
    tpu = tf.contrib.tpu

    def source(params):
        return tf.data.Dataset.from_tensors(1.0).repeat().batch(params["batch_size"])

    def spec_of(mode, loss, step, params):
        metrics = (
            (lambda size: {"size": tf.metrics.mean(size)}),
            [tf.constant(params["batch_size"])],
        )
        weight = tf.get_variable("weight", initializer=1.0)
        optimizer = tf.train.GradientDescentOptimizer(0.5)
        optimizer = tpu.CrossShardOptimizer(optimizer) if params["use_tpu"] else optimizer
        return tpu.TPUEstimatorSpec(
            mode, None, loss, tf.group(step, optimizer.minimize(weight * 1)), metrics
        )

    with tempfile.TemporaryDirectory() as folder:
        hosts = tpu.InputPipelineConfig.PER_HOST_V2
        config = tpu.RunConfig(tpu.TPUConfig(5, 8, None, hosts), model_dir=folder, master=None)
        estimator = tpu.TPUEstimator(_counting_model(tf, spec_of), None, config, {}, False, 2, 3)
        return estimator.train(source, steps=2).evaluate(source, 1), estimator.get_variable_value(
            "weight"
        )


@case(nodes=False, tolerance=1e-4)
@each(classes=[0, 2, 3])
def learn_linear(tf, classes):
    learn, x = tf.contrib.learn, _X["x"]
    y = np.arange(12) % classes if classes else _LABELS["real"][:, 0]
    columns = learn.infer_real_valued_columns_from_input(x)
    with tempfile.TemporaryDirectory() as folder:
        if classes:
            model = learn.LinearClassifier(columns, folder, classes, gradient_clip_norm=0.2)
        else:
            model = learn.LinearRegressor(columns, folder)
        results = model.fit(x, y, steps=3).evaluate(x, y)
        keys = ["loss", "global_step", *["accuracy"][:classes]]
        if classes == 2:
            keys += ["auc", "labels/actual_label_mean", "recall/positive_threshold_0.500000_mean"]
        constant = np.array(list(model.predict(input_fn=lambda: {"": tf.constant(x[:2])})))
        return {key: results[key] for key in keys}, np.array(list(model.predict(x))), constant


@case(nodes=False)
def learn_dnn_separates_classes(tf):
    layers, y = tf.contrib.layers, np.arange(12) % 3
    word = layers.sparse_column_with_keys("word", list("abcd"))

    def source():
        return {"x": tf.constant(_X["x"]), "word": tf.constant(_X["word"][:, None])}, tf.constant(y)

    columns = [layers.real_valued_column("x", 2), layers.one_hot_column(word)]
    with tempfile.TemporaryDirectory() as folder:
        config = tf.contrib.learn.RunConfig(tf_random_seed=1)
        optimizer = tf.train.AdamOptimizer(0.05)
        model = tf.contrib.learn.DNNClassifier(
            [16], columns, folder, 3, None, optimizer, config=config
        )
        results = model.fit(input_fn=source, steps=100).evaluate(input_fn=source, steps=1)
        return results["accuracy"], results["global_step"], list(model.predict(input_fn=source))


@case(nodes=False)
def slim_loops(tf):
    slim = tf.contrib.slim

    def model():
        guess = slim.fully_connected(
            tf.constant(_X["x"]), 2, None, weights_initializer=tf.zeros_initializer()
        )
        return slim.losses.mean_squared_error(guess, tf.constant(_LABELS["real"]), _X["weight"])

    with tempfile.TemporaryDirectory() as folder:
        with tf.Graph().as_default():
            model()
            step = slim.learning.create_train_op(
                slim.losses.get_total_loss(), tf.train.GradientDescentOptimizer(0.1)
            )
            loss = slim.learning.train(step, None, number_of_steps=3)
        with tf.Graph().as_default():
            step = slim.learning.create_train_op(model(), tf.train.GradientDescentOptimizer(0.1))
            slim.learning.train(step, folder, number_of_steps=3, save_interval_secs=0)
        with tf.Graph().as_default():
            value, update = tf.metrics.mean(model())
            path = tf.train.latest_checkpoint(folder)
            return loss, slim.evaluation.evaluate_once(
                "", path, folder, 2, eval_op=update, final_op=value
            )
