"""Far tails, odd labels, generated ops and arguments that are easily passed over."""

import tempfile
from importlib import import_module

import numpy as np
from harness import Fed, case, each, sample

_PARAMETERS = {
    "Normal": [0.5, 2.0],
    "Laplace": [0.5, 2.0],
    "Uniform": [0.1, 2.0],
    "Exponential": [1.5],
    "Gamma": [2.5, 1.5],
    "Beta": [2.5, 1.5],
    "StudentT": [3.0, 0.5, 2.0],
}


@case(nodes=False, shapes=False, tolerance=1e-9)
@each(kind=list(_PARAMETERS))
def distributions_keep_float64(tf, kind):
    d = getattr(tf.distributions, kind)(*map(np.array, _PARAMETERS[kind]))
    x = np.array([0.2, 0.7])
    return [d.log_prob(x), d.log_cdf(x), d.log_survival_function(x), d.mean(), d.entropy()]


@case(nodes=False, shapes=False, tolerance=1e-5)
@each(kind=["Normal", "Laplace"], dtype=["float32", "float64"], x=[-200, -21, -15, -9, 6])
def tails(tf, kind, dtype, x):
    d = getattr(tf.distributions, kind)(np.zeros([], dtype), np.ones([], dtype))
    x = tf.constant(x, dtype)
    # TensorFlow's gradient of the normal's tail cancels in float32.
    slopes = tf.gradients(d.log_cdf(x), x) if dtype == "float64" else []
    return [d.log_cdf(x), d.log_survival_function(-x), slopes]


@case(nodes=False, shapes=False, tolerance=1e-9)
def quantiles_and_covariances(tf):
    kinds, shares = tf.contrib.distributions, np.array([1.0, 2.0, 3.0])
    normal = kinds.Normal(shares, shares)
    mixture = kinds.MixtureSameFamily(kinds.Categorical(shares), normal)
    return [
        normal.quantile(np.array([[1e-30], [0.01], [0.5], [0.9]])),
        mixture.log_cdf(np.array([-30.0, 1.0])),
        kinds.Dirichlet(shares).covariance(),
        kinds.OneHotCategorical(shares).covariance(),
        kinds.MultivariateNormalDiag(scale_diag=shares).entropy(),
        kinds.Exponential(shares).kl_divergence(kinds.Exponential(shares + 1)),
    ]


@case(nodes=False, shapes=False)
@each(form=["sparse", "sparse_rows", "padded"])
def rankings(tf, form):
    labels = {
        "sparse": tf.SparseTensor([[0], [1], [2]], np.int64([3, 2, 0]), [3]),
        "sparse_rows": tf.SparseTensor([[0, 0], [1, 0], [2, 0]], np.int64([3, 2, 9]), [3, 4]),
        "padded": np.int64([[3, -1], [2, 9], [0, 2]]),
    }[form]
    scores, weights = sample([3, 4]), [1.0, 2.0, 0.5]
    metrics = [
        tf.metrics.precision_at_k(labels, scores, 2, weights=weights),
        tf.metrics.recall_at_k(labels, scores, 2, class_id=3),
        tf.metrics.recall_at_top_k(labels, tf.constant([[3, 1], [0, 1], [0, 2]])),
        tf.metrics.average_precision_at_k(labels, scores, 3, weights),
    ]
    return [update for _, update in metrics]


@case(nodes=False, raises="maybe")
@each(result=["computed", "constant", "passed_on"], pairs=[1, 2], n=[-1, 1])
def case_with_no_default(tf, result, pairs, n):
    x = tf.placeholder(tf.int32, [])
    last = {"computed": lambda: x + 1, "constant": lambda: tf.constant(7), "passed_on": lambda: x}
    return Fed(tf.case([(x > 3, lambda: x * 100), (x > 0, last[result])][-pairs:]), {x: n})


@case(nodes=False)
def generated_ops(tf):
    math, array, nn, strings = (
        import_module(f"{tf.__name__}.python.ops.gen_{area}_ops")
        for area in ("math", "array", "nn", "string")
    )
    x, images = sample([2, 3]), sample([1, 4, 4, 1])
    return [
        math.mod(-7, 3),
        math.div(-7, 3),
        math._sum(x, axis=1, keep_dims=True),
        math.mat_mul(x, x, False, True, "product"),
        math.select([True, False], x=x, y=-x),
        array.split(1, x, 3),
        array.concat(0, [x, x]),
        array.where([False, True]),
        array.shape(x, tf.int64),
        array.squeeze(images, axis=[0]),
        nn.top_kv2(x, 2).indices,
        nn.max_pool(images, [1, 2, 2, 1], [1, 2, 2, 1], "VALID"),
        strings.as_string(1.5, 2),
    ]


@case(nodes=False)
@each(kind=["LinearRegressor", "LinearClassifier"])
def learn_gives_the_outputs_asked_for(tf, kind):
    learn, x = tf.contrib.learn, sample([4, 2])
    with tempfile.TemporaryDirectory() as folder:
        model = getattr(learn, kind)(learn.infer_real_valued_columns_from_input(x), folder)
        model.fit(x, np.arange(4) % 2, steps=1)
        row = next(model.predict(x, outputs=["scores", "classes", "logits"]))
    return {key: [str(value.dtype), *value.shape] for key, value in row.items()}


@case(nodes=False)
@each(is_fixed=[False, True])
def learn_counts_the_steps_of_both_towers(tf, is_fixed):
    learn, x = tf.contrib.learn, sample([4, 2])
    columns = learn.infer_real_valued_columns_from_input(x)
    with tempfile.TemporaryDirectory() as folder:
        model = learn.DNNLinearCombinedClassifier(
            folder,
            linear_feature_columns=columns,
            dnn_feature_columns=columns,
            dnn_hidden_units=[2],
            fix_global_step_increment_bug=is_fixed,
        )
        return model.fit(x, np.arange(4) % 2, steps=1).get_variable_value("global_step")
