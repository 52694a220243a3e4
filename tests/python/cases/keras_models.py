"""tf.keras's models: how they are built, named, described, copied and trained.

With a graph seed alone, a weight's first value follows from the number of nodes before it.
"""

import json
import os
import tempfile

import numpy as np
from harness import case, each

X = np.random.RandomState(0).uniform(-1, 1, (12, 4)).astype("float32")
Y = X.sum(1, keepdims=True)
WORDS = np.array([[1, 2, 0], [3, 0, 0], [2, 2, 1], [1, 3, 0]] * 3)
fitted = case(nodes=False, runs=1, tolerance=2e-4)


def _seeded(tf):
    tf.set_random_seed(1)
    np.random.seed(1)
    return tf.keras, tf.keras.layers


def _trained(model, x=X, y=Y, loss="mse", **options):
    model.compile("sgd", loss, **options)
    history = model.fit(x, y, batch_size=5, epochs=2, verbose=0).history
    return [history, model.metrics_names, model.predict(x), [each.name for each in model.weights]]


def _stack(keras, layers):
    return keras.Sequential(
        [
            layers.Dense(5, "relu", input_shape=(4,), kernel_regularizer="l2"),
            layers.Dropout(0.25),
            layers.BatchNormalization(),
            layers.Dense(1),
        ]
    )


def _late_stack(keras, layers):
    return keras.Sequential([layers.Dense(5), layers.Dropout(0.25), layers.Dense(1)])


def _shared(keras, layers):
    x, shared = keras.Input((4,)), layers.Dense(4, "tanh", activity_regularizer="l1")
    joined = layers.concatenate([shared(shared(x)), layers.Dense(2)(x)])
    return keras.Model(x, layers.Dense(1)(joined))


def _nested(keras, layers):
    inner_input = keras.Input((4,))
    inner = keras.Model(inner_input, layers.BatchNormalization()(layers.Dense(4)(inner_input)))
    x = keras.Input((4,))
    return keras.Model(x, _stack(keras, layers)(inner(x)))


def _with_ops(keras, layers):
    x = keras.Input((4,))
    scaled = keras.backend.tanh(layers.Dense(4)(x)) * 2 + x
    sliced = keras.backend.concatenate([scaled[:, :2], -scaled], 1)
    return keras.Model(x, layers.Dense(1)(sliced) - 1)


def _with_added_loss(keras, layers):
    x = keras.Input((4,))
    hidden = layers.Dense(3)(x)
    model = keras.Model(x, layers.Dense(1)(hidden))
    model.add_loss(keras.backend.mean(keras.backend.square(hidden)))
    model.add_metric(keras.backend.abs(hidden), "mean", "magnitude")
    return model


MODELS = {
    "stack": _stack,
    "late_stack": _late_stack,
    "shared": _shared,
    "nested": _nested,
    "with_ops": _with_ops,
    "with_added_loss": _with_added_loss,
}


@fitted
@each(make=MODELS)
def seeded_training(tf, make):
    return _trained(make(*_seeded(tf)), metrics=["mae"])


@fitted
@each(make=MODELS)
def summary(tf, make):
    model, lines = make(*_seeded(tf)), []
    model.build((None, 4))
    model.summary(print_fn=lines.append)
    return lines


@fitted
@each(make={name: make for name, make in MODELS.items() if "stack" not in name})
def connections(tf, make):
    config = json.loads(make(*_seeded(tf)).to_json())["config"]
    layers = [[each["name"], each["inbound_nodes"]] for each in config["layers"]]
    return json.dumps([layers, config["input_layers"], config["output_layers"]])


@fitted
@each(make=MODELS, way=["clone", "json", "hdf5", "checkpoint"])
def copy_predicts_alike(tf, make, way):
    keras, layers = _seeded(tf)
    model = make(keras, layers)
    _trained(model)
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model")
        if way == "hdf5":
            model.save(path)
            copy = keras.models.load_model(path)
        elif way == "json":
            copy = keras.models.model_from_json(model.to_json())
        else:
            copy = keras.models.clone_model(model)
        copy.predict(X)
        if way == "checkpoint":
            model.save_weights(path)
            copy.load_weights(path)
        elif way != "hdf5":
            copy.set_weights(model.get_weights())
        return copy.predict(X), [layer.name for layer in copy.layers]


@fitted
def subclass_that_tests_training(tf):
    keras, layers = _seeded(tf)

    class Classifier(keras.Model):
        def __init__(self):
            super().__init__()
            self.last = None
            self.hidden = [layers.Dense(3), layers.Dense(3)]
            self.last = layers.Dense(1)

        def call(self, x, training=False):
            for layer in self.hidden:
                x = layer(x)
            self.add_metric(tf.reduce_max(x), "mean", "largest")
            self.add_loss(tf.reduce_mean(tf.square(x)))
            return self.last(x)

    return _trained(Classifier())


@fitted
def a_second_model_is_seeded_after_a_compiled_one(tf):
    keras, layers = _seeded(tf)
    critic = _stack(keras, layers)
    critic.compile(keras.optimizers.Adam(0.01), "binary_crossentropy", ["accuracy"])
    critic.trainable = False
    noise = keras.Input((4,))
    both = keras.Model(noise, critic(layers.Dense(4)(noise)))
    both.compile(keras.optimizers.Adam(0.01), "mse")
    steps = [[critic.train_on_batch(X, Y > 0), both.train_on_batch(X, Y)] for _ in range(2)]
    return steps, both.get_weights()


@fitted
def several_inputs_and_outputs_by_name(tf):
    keras, layers = _seeded(tf)
    words, numbers = keras.Input((3,), name="words"), keras.Input((4,), name="numbers")
    read = layers.GRU(2)(layers.Embedding(4, 3, mask_zero=True)(words))
    joined = layers.concatenate([read, numbers])
    outputs = [layers.Dense(1, name="a")(joined), layers.Dense(4, "softmax", name="b")(joined)]
    model = keras.Model([words, numbers], outputs)
    x, y = {"words": WORDS, "numbers": X}, {"a": Y, "b": WORDS[:, 0]}
    losses = {"a": "mse", "b": "sparse_categorical_crossentropy"}
    results = _trained(model, x, y, losses, metrics={"b": "acc"}, loss_weights={"a": 0.5})
    data = tf.data.Dataset.from_tensor_slices((x, y)).batch(5)
    weights = {"b": np.arange(12.0)}
    return results, model.evaluate(data, verbose=0), model.test_on_batch(x, y, weights)


@fitted
def stateful_model(tf):
    keras, layers = _seeded(tf)
    model = keras.Sequential([layers.SimpleRNN(1, stateful=True, batch_input_shape=(3, 2, 2))])
    model.compile("sgd", "mse")
    steps = X.reshape(12, 2, 2)
    history = model.fit(steps, Y, epochs=2, shuffle=False, verbose=0).history
    carried = model.predict(steps)
    model.reset_states()
    return history, carried, model.predict(steps)


@fitted
def inputs_and_targets_that_are_tensors(tf):
    keras, layers = _seeded(tf)
    x = keras.Input(tensor=tf.constant(X))
    model = keras.Model(x, layers.Dense(1)(x))
    model.compile("sgd", "mse", ["mae"], target_tensors=[tf.constant(Y)])
    history = model.fit(epochs=2, steps_per_epoch=2, verbose=0).history
    return history, model.evaluate(steps=1, verbose=0), model.predict(None, steps=2)


@fitted
def a_dataset_of_unknown_length(tf):
    keras, layers = _seeded(tf)
    model = keras.Sequential([layers.Dense(1, input_shape=(4,))])
    model.compile("sgd", "mse")
    data = tf.data.Dataset.from_tensor_slices((X, Y)).filter(lambda x, y: x[0] > -0.5).batch(4)
    return model.fit(data, epochs=2, verbose=0).history, model.predict(data)


@fitted
def layers_are_added_and_popped(tf):
    keras, layers = _seeded(tf)
    model = _stack(keras, layers)
    model.pop()
    model.add(layers.Dense(2, name="new"))
    shapes = model.input_shape, model.output_shape, model.compute_output_shape((7, 4)).as_list()
    return [each.name for each in model.layers], repr(shapes), model.count_params()


@fitted
def weights_follow_trainable(tf):
    model = _nested(*_seeded(tf))
    model.layers[1].trainable = False
    kinds = model.weights, model.trainable_weights, model.non_trainable_weights
    return [[each.name for each in some] for some in kinds], len(model.updates), len(model.losses)


@fitted
def checkpoint_keys(tf):
    model = _nested(*_seeded(tf))
    _trained(model)
    with tempfile.TemporaryDirectory() as folder:
        model.save_weights(os.path.join(folder, "weights"))
        return [key for key, _ in tf.train.list_variables(folder) if "JSON" not in key]


@fitted
def estimator_starts_from_the_weights(tf):
    keras, layers = _seeded(tf)
    x = keras.Input((4,), name="x")
    model = keras.Model(x, layers.Dense(1, name="y")(layers.Dense(3)(x)))
    model.compile(keras.optimizers.Adam(0.1), "mse", ["mae"])
    model.predict(X)

    def input_fn():
        return tf.data.Dataset.from_tensor_slices(({"x": X}, Y)).batch(4)

    with tempfile.TemporaryDirectory() as folder:
        estimator = keras.estimator.model_to_estimator(model, model_dir=folder).train(input_fn)
        return estimator.evaluate(input_fn), [each["y"] for each in estimator.predict(input_fn)]


@fitted
def exported_model_is_served_and_loaded(tf):
    keras, layers = _seeded(tf)
    model = _stack(keras, layers)
    _trained(model, metrics=["mae"])
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "export")
        keras.experimental.export_saved_model(model, path)
        results.append(keras.experimental.load_from_saved_model(path).predict(X))
        for tag, key in (("train", "train"), ("eval", "eval"), ("serve", "serving_default")):
            with tf.Session(graph=tf.Graph()) as session:
                signature = tf.saved_model.load(session, [tag], path).signature_def[key]
                results.append([sorted(signature.inputs), sorted(signature.outputs)])
                if tag == "serve":
                    (given,), (wanted,) = signature.inputs.values(), signature.outputs.values()
                    results.append(session.run(wanted.name, {given.name: X}))
    return results


def _compiled(keras, layers, loss="mse"):
    model = keras.Sequential([layers.Dense(2, input_shape=(4,))])
    model.compile("sgd", loss)
    return model


def _two_named_alike(keras, layers):
    x = keras.Input((4,))
    return keras.Model(x, layers.Dense(1, name="a")(layers.Dense(1, name="a")(x)))


MISTAKES = {
    "fit_before_compile": lambda k, n: _stack(k, n).fit(X, Y),
    "input_shape": lambda k, n: _compiled(k, n).predict(X[:, :3]),
    "target_shape": lambda k, n: _compiled(k, n).fit(X, X),
    "labels_not_one_hot": lambda k, n: _compiled(k, n, "categorical_crossentropy").fit(X, Y),
    "lengths": lambda k, n: _compiled(k, n).fit(X, X[:5, :2]),
    "missing_key": lambda k, n: _compiled(k, n).predict({"other": X}),
    "missing_class": lambda k, n: _compiled(k, n).fit(X, X[:, :2], class_weight={0: 1.0}),
    "weights_rank": lambda k, n: _compiled(k, n).fit(X, X[:, :2], sample_weight=X),
    "generator_steps": lambda k, n: _compiled(k, n).fit(each for each in [(X, X[:, :2])]),
    "no_loss": lambda k, n: _compiled(k, n, None),
    "losses_count": lambda k, n: _compiled(k, n, ["mse", "mse"]),
    "unknown_output": lambda k, n: _compiled(k, n, {"other": "mse"}),
    "metrics_type": lambda k, n: _stack(k, n).compile("sgd", "mse", "acc"),
    "disconnected": lambda k, n: k.Model(k.Input((1,)), n.Dense(1)(k.Input((1,)))),
    "same_name": _two_named_alike,
    "not_a_layer": lambda k, n: k.Sequential([abs]),
    "unknown_keyword": lambda k, n: n.Dense(1, colour="red"),
    "summary_unbuilt": lambda k, n: _late_stack(k, n).summary(),
    "output_uncalled": lambda k, n: n.Dense(1).output,
    "no_such_layer": lambda k, n: _stack(k, n).get_layer("other"),
    "weights_count": lambda k, n: _stack(k, n).set_weights([X]),
}


@case(raises=True)
@each(mistake=MISTAKES)
def refused(tf, mistake):
    return mistake(*_seeded(tf))


@fitted
def batches_unlike_the_placeholders(tf):
    keras, layers = _seeded(tf)
    tagger = keras.Sequential([layers.Embedding(4, 3), layers.Dense(4, "softmax")])
    fixed = keras.Sequential([layers.Dense(1, batch_input_shape=(5, 4))])
    fixed.compile("sgd", "mse")
    late = keras.Sequential([layers.Dense(1), layers.GlobalMaxPooling1D()])
    late.build((None, None, 2))
    steps = X.reshape(12, 2, 2)
    return [
        _trained(tagger, WORDS, WORDS[::-1], "sparse_categorical_crossentropy"),
        fixed.predict(X),
        _trained(late, steps),
        late.train_on_batch(steps[:, :1], Y),
        late.predict(X.reshape(4, 6, 2)),
    ]


@fitted
def a_dataset_builds_a_seeded_stack(tf):
    model = _late_stack(*_seeded(tf))
    model.compile("sgd", "mse")
    return model.fit(tf.data.Dataset.from_tensor_slices((X, Y)).batch(4), verbose=0).history


@case(nodes=False, runs=1)
def steps_in_a_dataset(tf):
    data, numbers = tf.data.Dataset.from_tensor_slices(X), tf.data.Dataset.range(2, 30, 3)
    datasets = [
        data.map(tf.abs).shuffle(3).batch(5).prefetch(1),
        data.repeat(2).batch(5, drop_remainder=True),
        data.padded_batch(5, [4]).cache(),
        data.repeat().batch(2),
        data.repeat().take(7).skip(2),
        data.filter(lambda x: True).take(3),
        tf.data.Dataset.zip((data, numbers.repeat())),
        numbers.skip(30),
        numbers.concatenate(numbers),
    ]
    return [tf.data.experimental.cardinality(each) for each in datasets]


@fitted
@each(way=["distributed", "twice", "side_by_side"])
def moving_averages_of_a_model_called_twice(tf, way):
    """TensorFlow's updates race in a step of training, so here they are run one at a time."""
    keras, layers = _seeded(tf)
    inner = keras.Sequential(
        [layers.Dense(4, input_shape=(4,)), layers.BatchNormalization(momentum=0.5)]
    )
    data = X.reshape(4, 3, 4) if way == "distributed" else X
    x = keras.Input(data.shape[1:])
    if way == "distributed":
        y = layers.TimeDistributed(inner)(x)
    else:
        y = inner(inner(x)) if way == "twice" else layers.add([inner(x), inner(layers.ReLU()(x))])
    model = keras.Model(x, y)
    for update in model.get_updates_for(x):
        keras.backend.get_session().run(update, {x: data, keras.backend.learning_phase(): True})
    return model.get_weights(), model.predict(data)


FEATURES = {
    "size": X[:, :2],
    "share": np.abs(X[:, 2]),
    "id": WORDS[:, 0].astype("int64"),
    "small_id": WORDS[:, 1].astype("int32"),
    "word": np.array(["a", "b", "c"] * 4),
}


def _categories(tf):
    fc = tf.feature_column
    words = fc.categorical_column_with_vocabulary_list("word", ["a", "b"])
    buckets = fc.bucketized_column(fc.numeric_column("size", 2), [0.0])
    return [
        words,
        buckets,
        fc.categorical_column_with_vocabulary_list("small_id", [1, 2], num_oov_buckets=2),
        fc.categorical_column_with_vocabulary_list("word", ["a"], num_oov_buckets=2),
        fc.categorical_column_with_hash_bucket("word", 5),
        fc.categorical_column_with_hash_bucket("small_id", 5, tf.int32),
        fc.categorical_column_with_identity("id", 4),
        fc.categorical_column_with_identity("small_id", 3, 0),
        fc.weighted_categorical_column(words, "share"),
        fc.weighted_categorical_column(words, "id", tf.int64),
        fc.crossed_column([buckets, words, "small_id"], 7),
    ]


@case(nodes=False, runs=1)
@each(kind=["indicator", "mean", "sum", "sqrtn"])
def seeds_after_feature_columns(tf, kind):
    _, layers = _seeded(tf)
    fc, seeds = tf.feature_column, []
    features = {k: tf.placeholder(tf.as_dtype(v.dtype), v.shape) for k, v in FEATURES.items()}
    for ids in _categories(tf):
        dense = (
            fc.indicator_column(ids) if kind == "indicator" else fc.embedding_column(ids, 2, kind)
        )
        layers.DenseFeatures([dense])(features)
        fc.input_layer(features, [dense])
        seeds.append(tf.get_seed(None)[1])
    return seeds


@case(nodes=False, runs=1)
def seeds_after_sequence_columns(tf):
    keras, _ = _seeded(tf)
    fc, seeds = tf.feature_column, []
    features = {
        key: tf.SparseTensor([[0, 0]], [value], [1, 1])
        for key, value in [("size", 0.5), ("word", "a")]
    }
    words = fc.sequence_categorical_column_with_hash_bucket("word", 3)
    columns = [
        fc.sequence_numeric_column("size"),
        fc.embedding_column(words, 2),
        fc.indicator_column(fc.sequence_categorical_column_with_vocabulary_list("word", ["a"])),
    ]
    for count in (1, 2, 3):
        keras.experimental.SequenceFeatures(columns[:count])(features)
        seeds.append(tf.get_seed(None)[1])
    return seeds


@fitted
def a_stack_on_feature_columns_is_seeded(tf):
    keras, layers = _seeded(tf)
    fc = tf.feature_column
    buckets = fc.bucketized_column(fc.numeric_column("size", 2), [0.0])
    columns = [
        fc.numeric_column("share"),
        buckets,
        fc.indicator_column(fc.crossed_column([buckets, "word"], 5)),
        fc.indicator_column(fc.categorical_column_with_identity("id", 4)),
        fc.embedding_column(fc.categorical_column_with_hash_bucket("word", 5), 2),
    ]
    stack = [layers.DenseFeatures(columns), layers.Dense(5), layers.Dropout(0.25), layers.Dense(1)]
    return _trained(keras.Sequential(stack), FEATURES)


@fitted
def a_model_with_its_own_seeds_after_a_trained_one(tf):
    keras, layers = _seeded(tf)
    _trained(_stack(keras, layers))
    dense = layers.Dense(1, kernel_initializer=keras.initializers.glorot_uniform(2))
    return _trained(keras.Sequential([layers.Dropout(0.25, seed=3, input_shape=(4,)), dense]))
