"""Estimators' heads: those of tf.estimator, and the older ones of contrib."""

import tempfile

import numpy as np
from harness import case, each, sample

_WEIGHTS = np.float32([1, 2, 0.5, 1.5])
_WORDS = ["a", "b", "c"]
_SETS = [[1, 0, 1], [0, 0, 1], [1, 1, 0], [0, 0, 0]]


def _absolute(labels, logits):
    return abs(labels - logits)


# The class, the older function, their options, and labels.
_HEADS = {
    "regression": ("RegressionHead", "regression_head", {"label_dimension": 2}, sample([4, 2])),
    "linked": (
        "RegressionHead",
        "regression_head",
        {"loss_fn": _absolute, "inverse_link_fn": abs, "name": "n"},
        sample([4]),
    ),
    "poisson": ("PoissonRegressionHead", "poisson_regression_head", {}, [0.0, 3, 1, 2]),
    "logistic": ("LogisticRegressionHead", "logistic_regression_head", {}, [0.2, 1, 0, 0.7]),
    "binary": (
        "BinaryClassHead",
        "binary_classification_head",
        {"thresholds": [0.4]},
        [1, 0, 0, 1],
    ),
    "classes": (
        "MultiClassHead",
        "multi_class_head",
        {"n_classes": 3, "label_vocabulary": _WORDS},
        ["c", "a", "a", "b"],
    ),
    "labels": (
        "MultiLabelHead",
        "multi_label_head",
        {"n_classes": 3, "thresholds": [0.6], "classes_for_class_based_metrics": [2]},
        _SETS,
    ),
}


def _head(tf, kind, older, **more):
    newer_name, older_name, options, labels = _HEADS[kind]
    make = getattr(tf.contrib.estimator, older_name) if older else getattr(tf.estimator, newer_name)
    return make(**{"weight_column": "w", **options, **more}), labels


def _evaluated(tf, head, logits, labels, is_penalized=True):
    features = {"w": tf.constant(_WEIGHTS)}
    more = {"regularization_losses": [tf.constant(0.25)]} if is_penalized else {}
    spec = head.create_estimator_spec(features, "eval", logits, labels, **more)
    exported = head.create_estimator_spec(features, "infer", logits).export_outputs
    pairs = {
        key: each if isinstance(each, tuple) else (each.result(), each.updates)
        for key, each in spec.eval_metric_ops.items()
    }
    with tf.Session() as session:
        session.run([tf.local_variables_initializer(), tf.tables_initializer()])
        session.run([update for _, update in pairs.values()])
        metrics = session.run({key: value for key, (value, _) in pairs.items()})
        predictions = session.run({str(key): x for key, x in spec.predictions.items()})
        return session.run(spec.loss), metrics, predictions, sorted(exported)


@case(nodes=False, runs=1, tolerance=1e-4)
@each(kind=list(_HEADS), older=[False, True])
def evaluation(tf, kind, older):
    head, labels = _head(tf, kind, older)
    logits = tf.constant(sample([4, head.logits_dimension], seed=3))
    return _evaluated(tf, head, logits, tf.constant(labels))


@case(nodes=False, runs=1, tolerance=1e-4)
def sparse_labels(tf):
    head, _ = _head(tf, "labels", False, label_vocabulary=_WORDS)
    labels = tf.SparseTensor([[0, 0], [0, 1], [2, 0]], ["c", "a", "b"], [4, 2])
    return _evaluated(tf, head, tf.constant(sample([4, 3])), labels)


@case(nodes=False, runs=1, tolerance=1e-4)
@each(older=[False, True])
def several_heads(tf, older):
    kinds = ["regression", "classes"]
    heads, labels = zip(*(_head(tf, kind, older, name=kind) for kind in kinds))
    make = tf.contrib.estimator.multi_head if older else tf.estimator.MultiHead
    labels = dict(zip(kinds, map(tf.constant, labels)))
    return _evaluated(tf, make(heads, [1.0, 3.0]), tf.constant(sample([4, 5])), labels, not older)


@case(nodes=False, shapes=False)
def sequences(tf):
    head = tf.estimator.MultiClassHead(3, "w", loss_reduction="sum")
    features = {"w": tf.constant(_WEIGHTS.reshape(2, 2))}
    logits = tf.constant(sample([2, 2, 3]))
    return head.loss([[0, 2], [1, 1]], logits, features), head.predictions(logits, ["class_ids"])


@case(nodes=False, shapes=False)
def keras_optimizer(tf):
    logits = tf.Variable(sample([4, 1]), use_resource=True)
    optimizer, labels = tf.keras.optimizers.SGD(0.5), tf.constant(sample([4], seed=1))
    spec = tf.estimator.RegressionHead().create_estimator_spec(
        {}, "train", logits.read_value(), labels, optimizer, [logits]
    )
    with tf.control_dependencies([spec.train_op]):
        return logits.read_value()


@case(nodes=False, raises=True)
@each(shapes=[([4], [4, 2]), ([4, 2], [4, 3])])
def wrong_shapes(tf, shapes):
    labels, logits = tf.zeros(shapes[0], tf.int32), tf.zeros(shapes[1])
    return tf.estimator.MultiClassHead(3).loss(labels, logits, {})


@case(nodes=False, runs=1, tolerance=1e-4)
@each(model=["LinearEstimator", "BaselineEstimator", "DNNLinearCombinedEstimator"])
def under_a_canned_model(tf, model):
    def input_fn():
        return {"x": tf.constant(sample([4, 2])), "w": tf.constant(_WEIGHTS)}, tf.constant(labels)

    head, labels = _head(tf, "labels", True)
    columns = [tf.feature_column.numeric_column("x", [2])]
    options = {
        "LinearEstimator": {"feature_columns": columns},
        "DNNLinearCombinedEstimator": {"linear_feature_columns": columns},
    }.get(model, {})
    with tempfile.TemporaryDirectory() as folder:
        estimator = getattr(tf.estimator, model)(head, model_dir=folder, **options)
        return estimator.train(input_fn, steps=3).evaluate(input_fn, steps=1)
