"""tf.keras's losses and metrics."""

import numpy as np
from harness import case, each, sample

LOSSES = [
    "BinaryCrossentropy",
    "CategoricalCrossentropy",
    "CategoricalHinge",
    "CosineSimilarity",
    "Hinge",
    "Huber",
    "KLDivergence",
    "LogCosh",
    "MeanAbsoluteError",
    "MeanAbsolutePercentageError",
    "MeanSquaredError",
    "MeanSquaredLogarithmicError",
    "Poisson",
    "SparseCategoricalCrossentropy",
    "SquaredHinge",
]

METRICS = {
    **dict.fromkeys(
        [
            "Accuracy",
            "BinaryAccuracy",
            "BinaryCrossentropy",
            "CategoricalAccuracy",
            "CategoricalCrossentropy",
            "CategoricalHinge",
            "CosineSimilarity",
            "FalseNegatives",
            "Hinge",
            "KLDivergence",
            "LogCoshError",
            "MeanAbsoluteError",
            "MeanAbsolutePercentageError",
            "MeanSquaredError",
            "MeanSquaredLogarithmicError",
            "Poisson",
            "Precision",
            "RootMeanSquaredError",
            "SparseCategoricalAccuracy",
            "SparseCategoricalCrossentropy",
            "SquaredHinge",
            "TrueNegatives",
        ],
        (),
    ),
    "AUC": (7, "PR"),
    "FalsePositives": ([0.2, 0.6],),
    "Recall": (None, 2),
    "SensitivityAtSpecificity": (0.4, 9),
    "SparseTopKCategoricalAccuracy": (2,),
    "SpecificityAtSensitivity": (0.7, 9),
    "TopKCategoricalAccuracy": (2,),
    "TruePositives": (0.3,),
}

CLASSES = np.array([0, 2, 1, 1, 3, 0])
WEIGHTS = {"none": None, "scalar": 2.5, "each": np.arange(6, dtype="float32")}


def _problem(tf, name, seed=0):
    labels = CLASSES[:, None] if name.startswith("Sparse") else np.eye(4)[CLASSES]
    return tf.constant(labels, "float32"), tf.identity(tf.nn.softmax(3 * sample([6, 4], seed=seed)))


@case(nodes=False)
@each(name=LOSSES)
def loss(tf, name):
    labels, scores = _problem(tf, name)
    kind = getattr(tf.keras.losses, name)
    values = [kind()(labels, scores, weights) for weights in WEIGHTS.values()]
    values += [kind(reduction=how)(labels, scores) for how in ("sum", "none")]
    return tf.keras.losses.serialize(kind()), values, tf.gradients(values[2], scores)


@case(nodes=False)
@each(name=["BinaryCrossentropy", "CategoricalCrossentropy"])
def smoothed_labels(tf, name):
    return getattr(tf.keras.losses, name)(True, 0.2)(*_problem(tf, name))


@case(raises=True)
def weights_that_do_not_fit(tf):
    return tf.keras.losses.MeanSquaredError()(
        tf.ones([2, 3, 1]), tf.ones([2, 3, 1]), tf.ones([2, 2])
    )


def _accumulated(tf, metric, batches):
    K = tf.keras.backend
    values = [K.eval(metric(*batch)) for batch in batches]
    metric.reset_states()
    return values, K.eval(metric.result()), [each.name for each in metric.weights]


@case(nodes=False)
@each(name=sorted(METRICS))
def metric(tf, name):
    made = getattr(tf.keras.metrics, name)(*METRICS[name])
    batches = [(*_problem(tf, name, seed), x) for seed, x in enumerate(WEIGHTS.values())]
    return tf.keras.metrics.serialize(made), _accumulated(tf, made, batches)


@case(nodes=False)
@each(curve=["ROC", "PR"], method=["interpolation", "minoring", "majoring"])
def area_under_curve(tf, curve, method):
    return _accumulated(tf, tf.keras.metrics.AUC(20, curve, method), [_problem(tf, "AUC")])


@case(nodes=False)
@each(name=["Mean", "Sum", "MeanTensor"])
def of_values(tf, name):
    batches = [(sample([6, 2], seed=seed), x) for seed, x in enumerate(WEIGHTS.values())]
    return _accumulated(tf, getattr(tf.keras.metrics, name)(), batches)


@case(nodes=False)
def of_classes_and_ratios(tf):
    metrics, (labels, scores) = tf.keras.metrics, _problem(tf, "")
    return [
        _accumulated(tf, metrics.MeanIoU(5), [(CLASSES, CLASSES[::-1], tf.range(6.0))]),
        _accumulated(tf, metrics.MeanRelativeError(labels), [(labels, scores)]),
        _accumulated(tf, metrics.Precision([0.1, 0.4], class_id=1), [(labels, scores)]),
    ]


@case(nodes=False)
def own_metric_that_returns_no_update(tf):
    class Extremes(tf.keras.metrics.Metric):
        def __init__(self):
            super().__init__(name="extremes")
            self.total = self.add_weight("total", initializer="zeros")
            self.peaks = self.add_weight("peaks", initializer="zeros")

        def update_state(self, values):
            self.total.assign_add(tf.reduce_sum(values))
            if tf.reduce_max(values) > 2:
                self.peaks.assign_add(1.0)

        def result(self):
            return self.total + 100 * self.peaks

    return _accumulated(tf, Extremes(), [[tf.constant([1.0, x])] for x in (1.0, 3.0, 2.0)])
