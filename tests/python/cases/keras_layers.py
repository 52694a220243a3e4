"""Every layer of tf.keras: seeded weights, values, gradients, masks, shapes and configs."""

import json

import numpy as np
from harness import Fed, case, each, sample

VECTORS, STEPS, IMAGES, VOLUMES = (3, 4), (3, 5, 4), (2, 6, 5, 4), (2, 4, 5, 3, 2)
FIRST = {"data_format": "channels_first"}
DROP = {"dropout": 0.3, "recurrent_dropout": 0.4}
PENALTIES = {"kernel_regularizer": "l2", "bias_regularizer": "l1", "activity_regularizer": "l2"}


def _table(*rows):
    """Rows of a class's name, its input's shape, and its arguments, by label."""
    table = {}
    for name, shape, *rest in rows:
        options = rest.pop() if rest and isinstance(rest[-1], dict) else {}
        label = ",".join([name, *map(str, rest), *(f"{k}={v}" for k, v in options.items())])
        table[f"{label},{len(shape)}".replace(" ", "")] = name, shape, rest, options
    return table


def _kind(tf, name):
    return getattr(tf.keras.layers, name, None) or getattr(tf.keras.experimental, name)


def _plain(value):
    return value.tolist() if hasattr(value, "tolist") else dict(value)


def _text(config):
    return json.dumps(config, sort_keys=True, default=_plain)


def _input(tf, shape, feeds, masked=False):
    """A placeholder of unknown batch size. Masked, it has zeros at its steps 1 and 4."""
    x, value = tf.placeholder(tf.float32, (None, *shape[1:])), sample(shape, seed=len(feeds))
    feeds[x] = value
    if not masked:
        return x
    value[0, 1] = value[1, 0] = value[1:, -1] = 0
    return tf.keras.layers.Masking()(x)


def _observed(tf, layer, outputs, feeds, seeds=True):
    """What a call gave. A random op after it shows that it added as many nodes as TensorFlow."""
    outputs = tf.nest.flatten(outputs)
    seen = {
        "outputs": outputs,
        "masks": [getattr(y, "_keras_mask", None) for y in outputs],
        "names": [weight.name for weight in layer.weights],
        "config": _text(layer.get_config()),
    }
    if seeds:
        seen["seeds"] = tf.random.get_seed(None)
    loss = sum(tf.reduce_sum(tf.sin(y)) for y in outputs) + sum(layer.losses)
    sources = [x for x in feeds if x.dtype.is_floating] + layer.trainable_weights
    gradients = [g if g is None else tf.convert_to_tensor(g) for g in tf.gradients(loss, sources)]
    return Fed({**seen, "loss": loss, "gradients": gradients}, feeds)


def _applied(tf, row, masked=False, seeds=True, **call):
    name, shape, arguments, options = row
    tf.set_random_seed(1)
    np.random.seed(1)  # Keras's backend draws its ops' seeds from NumPy.
    feeds, layer = {}, _kind(tf, name)(*arguments, **options)
    if isinstance(shape, list):
        x = [_input(tf, one, feeds, masked) for one in shape]
    else:
        x = _input(tf, shape, feeds, masked)
    result = _observed(tf, layer, layer(x, **call), feeds, seeds)
    if name not in ("Attention", "AdditiveAttention"):
        shapes = tf.nest.map_structure(lambda each: each.shape, x)
        result.fetches["shape"] = layer.compute_output_shape(shapes)
    copy = tf.keras.layers.deserialize(json.loads(_text(tf.keras.layers.serialize(layer))))
    result.fetches["copy"] = _text(copy.get_config())
    return result


@case(nodes=False, runs=1, tolerance=3e-5)
@each(
    row=_table(
        ("Dense", VECTORS, 2),
        ("Dense", VECTORS, 2, "relu", PENALTIES),
        ("Dense", STEPS, 2, "softmax", {"use_bias": False, "kernel_constraint": "non_neg"}),
        ("Activation", STEPS, "tanh"),
        ("ActivityRegularization", VECTORS, 0.1, 0.2),
        ("ReLU", STEPS),
        ("ReLU", STEPS, 6),
        ("ReLU", STEPS, 1.5, 0.1, 0.5),
        ("LeakyReLU", STEPS),
        ("PReLU", STEPS, "uniform"),
        ("PReLU", IMAGES, "uniform", {"shared_axes": [1, 2]}),
        ("ELU", STEPS),
        ("ELU", STEPS, 0.5),
        ("ThresholdedReLU", STEPS, 0.5),
        ("Softmax", STEPS),
        ("Softmax", STEPS, 1),
        ("Reshape", STEPS, (2, 10)),
        ("Permute", IMAGES, (3, 1, 2)),
        ("Flatten", IMAGES),
        ("Flatten", IMAGES, FIRST),
        ("RepeatVector", VECTORS, 2),
        ("Conv1D", STEPS, 3, 2, 2),
        ("Conv1D", STEPS, 3, 2, 1, "causal", {"dilation_rate": 2}),
        ("Conv2D", IMAGES, 3, (2, 3), 2, "same", PENALTIES),
        ("Conv2D", IMAGES, 3, 3, 1, "same", {"dilation_rate": 2, "activation": "relu"}),
        ("Conv3D", VOLUMES, 2, 2),
        ("Conv2DTranspose", IMAGES, 2, 3, 2),
        ("Conv2DTranspose", IMAGES, 2, 3, 2, "same"),
        ("Conv2DTranspose", IMAGES, 2, 3, 2, "same", (1, 0)),
        ("Conv3DTranspose", VOLUMES, 2, 2, 2, "same"),
        ("Conv3DTranspose", VOLUMES, 2, 2, 2, "valid", 1, None, "relu"),
        ("SeparableConv1D", STEPS, 3, 2, 1, "causal", {"depth_multiplier": 2}),
        ("SeparableConv2D", IMAGES, 3, 2, 2, "same", {"pointwise_regularizer": "l2"}),
        ("DepthwiseConv2D", IMAGES, 3, 2, "same", 2),
        ("MaxPooling1D", STEPS),
        ("AveragePooling1D", STEPS, 3, 1, "same"),
        ("MaxPooling2D", IMAGES, (3, 2), 2, "same"),
        ("AveragePooling2D", IMAGES),
        ("MaxPooling3D", VOLUMES),
        ("AveragePooling3D", VOLUMES, 2, 1),
        ("GlobalMaxPooling1D", STEPS),
        ("GlobalAveragePooling1D", STEPS, FIRST),
        ("GlobalMaxPooling2D", IMAGES, FIRST),
        ("GlobalAveragePooling2D", IMAGES),
        ("GlobalMaxPooling3D", VOLUMES),
        ("GlobalAveragePooling3D", VOLUMES),
        ("UpSampling1D", STEPS, 3),
        ("UpSampling2D", IMAGES, (2, 3)),
        ("UpSampling2D", IMAGES, 2, "channels_first", "bilinear"),
        ("UpSampling3D", VOLUMES, (1, 2, 3)),
        ("ZeroPadding1D", STEPS, (1, 2)),
        ("ZeroPadding2D", IMAGES, ((0, 1), (2, 3)), FIRST),
        ("ZeroPadding3D", VOLUMES, (1, 0, 2)),
        ("Cropping1D", STEPS, (2, 0)),
        ("Cropping2D", IMAGES, ((1, 2), (1, 0))),
        ("Cropping3D", VOLUMES, (1, 1, 0), FIRST),
        ("LayerNormalization", STEPS),
        ("LayerNormalization", IMAGES, [1, 3], {"center": False, "gamma_initializer": "uniform"}),
        ("LocallyConnected1D", STEPS, 2, 2, 2, {"bias_initializer": "uniform"}),
        ("LocallyConnected2D", IMAGES, 2, (4, 3), FIRST),
        ("Add", [STEPS, VECTORS, STEPS]),
        ("Subtract", [STEPS, STEPS]),
        ("Multiply", [STEPS, (3, 1, 4)]),
        ("Average", [STEPS] * 3),
        ("Maximum", [STEPS] * 3),
        ("Minimum", [STEPS] * 2),
        ("Concatenate", [STEPS, (3, 2, 4)], 1),
        ("Dot", [VECTORS, VECTORS], 1, True),
        ("Dot", [STEPS, (3, 4, 2)], (2, 1)),
        ("Dot", [STEPS, VECTORS], -1),
        ("Attention", [STEPS, (3, 2, 4)], True),
        ("AdditiveAttention", [STEPS, (3, 2, 6), (3, 2, 4)], False),
        ("AdditiveAttention", [STEPS, STEPS]),
    )
)
def layer(tf, row):
    return _applied(tf, row)


@case(nodes=False, runs=1, tolerance=3e-5)
@each(
    row=_table(
        ("Conv2DTranspose", IMAGES, 2, 3, {"dilation_rate": 2}),
        ("DepthwiseConv2D", IMAGES, 3, 1, "same", {"dilation_rate": 2}),
        ("SeparableConv2D", IMAGES, 3, 2, {"dilation_rate": 2}),
        ("LocallyConnected1D", STEPS, 2, 2, 2, "same", {"implementation": 3}),
        ("LocallyConnected2D", IMAGES, 2, 3, 2, "same", {"implementation": 2}),
        ("LocallyConnected2D", IMAGES, 2, 2, 1, {"implementation": 3, **FIRST}),
    )
)
def layer_with_other_nodes(tf, row):
    return _applied(tf, row, seeds=False)


@case(nodes=False, runs=1, tolerance=3e-5)
@each(
    row=_table(
        ("Dense", STEPS, 2),
        ("ReLU", STEPS),
        ("Conv1D", STEPS, 2, 2),
        ("GlobalAveragePooling1D", STEPS),
        ("Add", [STEPS, STEPS]),
        ("Concatenate", [STEPS, STEPS]),
        ("Concatenate", [STEPS, STEPS], 1),
        ("Attention", [STEPS, STEPS]),
        ("Attention", [STEPS, STEPS], {"causal": True}),
        ("LSTM", STEPS, 2),
        ("LSTM", STEPS, 2, {"return_sequences": True, "return_state": True, "unroll": True}),
        ("GRU", STEPS, 2, {"return_sequences": True, "go_backwards": True}),
        ("SimpleRNN", STEPS, 2, {"return_sequences": True, "zero_output_for_mask": True}),
    )
)
def masked(tf, row):
    return _applied(tf, row, masked=True)


@case(nodes=False, runs=2, tolerance=1e-4)
@each(
    training=[True, False, None],
    row=_table(
        ("Dropout", STEPS, 0.4),
        ("Dropout", STEPS, 0.4, (None, 1, 4), 7),
        ("SpatialDropout1D", STEPS, 0.4),
        ("SpatialDropout2D", IMAGES, 0.4),
        ("SpatialDropout3D", VOLUMES, 0.4),
        ("AlphaDropout", STEPS, 0.4),
        ("GaussianNoise", STEPS, 0.4),
        ("GaussianDropout", STEPS, 0.4),
        ("BatchNormalization", VECTORS, {"gamma_initializer": "uniform"}),
        ("BatchNormalization", STEPS, 1, {"center": False}),
        ("BatchNormalization", IMAGES),
        ("BatchNormalization", IMAGES, {"scale": False, "beta_regularizer": "l2"}),
    ),
)
def in_phase(tf, row, training):
    return _applied(tf, row, training=training)


@case(nodes=False, tolerance=1e-4)
@each(
    shape=[VECTORS, IMAGES],
    options={
        "plain": {},
        "renorm": {"renorm": True, "renorm_momentum": 0.6, "renorm_clipping": {"dmax": 0.2}},
    },
)
def moving_averages(tf, shape, options):
    layer = tf.keras.layers.BatchNormalization(momentum=0.7, **options)
    outputs = layer(tf.constant(sample(shape)), training=True)
    with tf.control_dependencies(layer.updates):
        averages = {each.name: each.read_value() for each in layer.non_trainable_weights}
    return outputs, averages


@case(nodes=False, runs=1, tolerance=1e-4)
@each(
    use_bias=[True, False],
    options={"plain": {}, "dropout": DROP, "unrolled": {"unroll": True, **DROP}},
    kind={
        "simple": ("SimpleRNN", {}),
        "lstm": ("LSTM", {}),
        "lstm2": ("LSTM", {"implementation": 2, "recurrent_activation": "sigmoid"}),
        "gru": ("GRU", {}),
        "gru2": ("GRU", {"implementation": 2}),
        "gru_after": ("GRU", {"reset_after": True}),
        "gru2_after": ("GRU", {"reset_after": True, "implementation": 2}),
    },
)
def recurrent(tf, kind, options, use_bias):
    options = {**kind[1], **options, "use_bias": use_bias, "bias_initializer": "uniform"}
    return _applied(tf, (kind[0], STEPS, [2], options), training=True)


@case(nodes=False, runs=1, tolerance=1e-4)
@each(
    row=_table(
        ("LSTM", STEPS, 2, {"return_sequences": True, "time_major": True}),
        ("GRU", STEPS, 2, {"return_state": True, **PENALTIES}),
        ("ConvLSTM2D", VOLUMES, 2, 2),
        ("ConvLSTM2D", VOLUMES, 2, 2, 2, "same", {"return_sequences": True, "use_bias": False}),
        ("ConvLSTM2D", VOLUMES, 2, 2, {"return_state": True, "go_backwards": True, **DROP}),
    )
)
def other_recurrent(tf, row):
    return _applied(tf, row, training=True)


def _attending_cell(tf):
    class Attending(tf.keras.layers.AbstractRNNCell):
        state_size = output_size = 2

        def build(self, input_shape):
            self.kernel = self.add_weight("kernel", (input_shape[-1], 2))
            self.built = True

        def call(self, inputs, states, constants):
            output = tf.tanh(tf.matmul(inputs + constants[0], self.kernel) + states[0])
            return output, [output]

    return Attending()


@case(nodes=False, runs=1, tolerance=1e-4)
@each(
    kind=[
        "stack",
        "peephole",
        "constants",
        "states",
        "plain_tensorflow_cell",
        "tf_lstm",
        "tf_stack",
    ]
)
def cells(tf, kind):
    tf.set_random_seed(1)
    layers, feeds, call = tf.keras.layers, {}, {}
    x = _input(tf, STEPS, feeds)
    if kind == "stack":
        cell = [layers.LSTMCell(3), layers.GRUCell(2), layers.SimpleRNNCell(2)]
    elif kind == "peephole":
        cell = tf.keras.experimental.PeepholeLSTMCell(2)
    elif kind == "constants":
        cell, call = _attending_cell(tf), {"constants": _input(tf, VECTORS, feeds)}
    elif kind == "states":
        cell = layers.LSTMCell(4)
        call = {"initial_state": [_input(tf, VECTORS, feeds), _input(tf, VECTORS, feeds)]}
    elif kind == "tf_lstm":
        cell = tf.nn.rnn_cell.BasicLSTMCell(2)
    elif kind == "tf_stack":
        cell = [tf.nn.rnn_cell.GRUCell(2), tf.nn.rnn_cell.LSTMCell(2)]
    else:
        cell = tf.nn.rnn_cell.GRUCell(2)
    layer = layers.RNN(cell, return_sequences=True, return_state=True)
    return _observed(tf, layer, layer(x, **call), feeds)


@case(nodes=False, runs=1)
def sharded_tensorflow_cell(tf):
    start = tf.constant_initializer(0.25)
    cell = tf.nn.rnn_cell.LSTMCell(4, False, None, start, 2, num_unit_shards=3, num_proj_shards=2)
    outputs = tf.nn.dynamic_rnn(cell, tf.constant(sample(STEPS)), dtype=tf.float32)
    config = {**cell.get_config(), "initializer": None, "name": None}
    return outputs, {each.name: each.shape for each in tf.global_variables()}, _text(config)


@case(nodes=False, runs=1)
@each(kind=["LSTMCell", "GRUCell", "SimpleRNNCell"])
def in_dynamic_rnn(tf, kind):
    tf.set_random_seed(1)
    cell = _kind(tf, kind)(2)
    return tf.nn.dynamic_rnn(cell, tf.constant(sample(STEPS)), [5, 2, 3], dtype=tf.float32)


@case(nodes=False)
@each(kind=["LSTM", "GRU", "ConvLSTM2D"])
def stateful(tf, kind):
    tf.set_random_seed(1)
    shape, sizes = (VOLUMES, [2, 2]) if kind == "ConvLSTM2D" else (STEPS, [2])
    layer = _kind(tf, kind)(*sizes, stateful=True)
    return layer(tf.constant(sample(shape))), layer.updates, len(layer.weights)


@case(nodes=False, runs=1, tolerance=1e-4)
@each(
    mode=["concat", "sum", "ave", "mul", None],
    options={"last": {}, "all": {"return_sequences": True, "return_state": True}},
)
def bidirectional(tf, mode, options):
    tf.set_random_seed(1)
    layer, feeds = tf.keras.layers.Bidirectional(tf.keras.layers.LSTM(2, **options), mode), {}
    return _observed(tf, layer, layer(_input(tf, STEPS, feeds, masked=True)), feeds)


@case(nodes=False, runs=1, tolerance=1e-4)
def bidirectional_with_states(tf):
    tf.set_random_seed(1)
    layers, feeds = tf.keras.layers, {}
    layer = layers.Bidirectional(layers.GRU(4), backward_layer=layers.GRU(4, go_backwards=True))
    states = [_input(tf, VECTORS, feeds), _input(tf, VECTORS, feeds)]
    return _observed(tf, layer, layer(_input(tf, STEPS, feeds), initial_state=states), feeds)


@case(nodes=False, runs=1, tolerance=1e-4)
@each(
    row=_table(
        ("Dense", STEPS, 2),
        ("Conv2D", VOLUMES, 2, 2),
        ("Flatten", IMAGES),
        ("LSTM", IMAGES, 2),
    ),
    masked=[False, True],
)
def time_distributed(tf, row, masked):
    tf.set_random_seed(1)
    name, shape, arguments, _ = row
    layer, feeds = tf.keras.layers.TimeDistributed(_kind(tf, name)(*arguments)), {}
    x = _input(tf, shape, feeds, masked and name in ("Dense", "LSTM"))
    return _observed(tf, layer, layer(x), feeds)


@case(nodes=False, runs=1)
@each(dtype=["int32", "float32"], mask_zero=[False, True])
def embedding(tf, dtype, mask_zero):
    tf.set_random_seed(1)
    ids = tf.constant([[1, 0, 4], [4, 2, 0]], dtype)
    layer = tf.keras.layers.Embedding(5, 2, mask_zero=mask_zero, input_length=3)
    return _observed(tf, layer, layer(ids), {})


@case(nodes=False, runs=1)
def lambda_layer(tf):
    layers, factor = tf.keras.layers, 3.0
    layer = layers.Lambda(
        lambda x, by, more=1: x[:, :2] * factor + by + more, (2,), None, {"by": 5}
    )
    copy = layers.Lambda.from_config(json.loads(_text(layer.get_config())))
    x = tf.constant(sample(VECTORS))
    return layer(x), copy(x), copy.compute_output_shape((7, 4)), sorted(layer.get_config())


@case(nodes=False, runs=1)
def dense_features(tf):
    columns = tf.feature_column
    ids = columns.categorical_column_with_identity("id", 4)
    price = columns.numeric_column("price", 2)
    table = tf.keras.initializers.constant(sample([4, 2]).tolist())
    layer = tf.keras.layers.DenseFeatures(
        [
            price,
            columns.bucketized_column(price, [0.0, 1.0]),
            columns.indicator_column(columns.categorical_column_with_hash_bucket("word", 3)),
            columns.embedding_column(ids, 2, initializer=table),
        ]
    )
    features = {"price": sample([2, 2]), "id": [[0, 3], [2, -1]], "word": ["a", "b"]}
    features = {key: tf.constant(value) for key, value in features.items()}
    config = _text(layer.get_config())
    copy = tf.keras.layers.deserialize(
        {"class_name": "DenseFeatures", "config": json.loads(config)}
    )
    outputs = layer(features), layer(features)
    return outputs, [weight.name for weight in layer.weights], config, _text(copy.get_config())


@case(nodes=False, runs=1, shapes=False)
def sequence_features(tf):
    columns = tf.feature_column
    ids = columns.sequence_categorical_column_with_identity("id", 4)
    table = tf.constant_initializer(sample([4, 2]))
    layer = tf.keras.experimental.SequenceFeatures(
        [
            columns.sequence_numeric_column("price", default_value=9.0),
            columns.indicator_column(ids),
            columns.embedding_column(ids, 2, initializer=table),
        ]
    )
    places = [[0, 0], [2, 0], [2, 1]]
    return layer(
        {
            "id": tf.SparseTensor(places, tf.constant([1, 3, 0], tf.int64), [4, 2]),
            "price": tf.SparseTensor(places, [0.5, 1.5, 2.5], [4, 2]),
        }
    )


@case(nodes=False)
def signatures(tf):
    x = tf.placeholder(tf.float64, [None, 5, 4], "x")
    spec = tf.TensorSpec.from_tensor(x)
    found = tf.keras.layers.GRU(2, return_state=True).compute_output_signature(spec)
    compared = spec == tf.TensorSpec.from_spec(spec), found[0].is_compatible_with(x)
    return [(each.shape, each.dtype, each.name) for each in (spec, *found)], compared


@case(raises=True)
@each(
    row=_table(
        ("Dense", (3,), 2),
        ("Dense", (3, None), 2),
        ("Conv2D", STEPS, 2, 2),
        ("Conv2D", IMAGES, 2, (2, 2, 2)),
        ("Conv2D", IMAGES, 2, 2, 1, "causal"),
        ("Conv2D", IMAGES, 2, 2, 2, {"dilation_rate": 2}),
        ("Conv2D", IMAGES, 2, 2, {"colour": 1}),
        ("Conv2DTranspose", IMAGES, 2, 2, 2, "same", 2),
        ("UpSampling2D", IMAGES, {"interpolation": "cubic"}),
        ("ZeroPadding2D", IMAGES, (1, 1, 1)),
        ("Cropping3D", VOLUMES, None),
        ("Permute", STEPS, (0, 1)),
        ("ReLU", STEPS, -1),
        ("BatchNormalization", STEPS, 3),
        ("BatchNormalization", STEPS, 1.5),
        ("LayerNormalization", STEPS, [1, -2]),
        ("LocallyConnected1D", STEPS, 2, 2, 1, "same"),
        ("Add", STEPS),
        ("Add", [STEPS]),
        ("Add", [STEPS, (3, 2, 4)]),
        ("Subtract", [STEPS] * 3),
        ("Concatenate", [STEPS, (3, 2, 4)]),
        ("Dot", [STEPS, STEPS], (1, 2)),
        ("Dot", [STEPS, STEPS], 1.0),
        ("Attention", STEPS),
        ("LSTM", VECTORS, 2),
        ("LSTM", (None, 5, 4), 2, {"stateful": True}),
        ("LSTM", (3, None, 4), 2, {"unroll": True}),
        ("LSTM", [STEPS, (3, 2)], 2),
        ("GRU", [STEPS, (3, 3)], 2),
        ("RNN", STEPS, 2),
        ("Bidirectional", STEPS, 2),
        ("TimeDistributed", STEPS, 2),
    )
)
def refused(tf, row):
    name, shape, arguments, options = row
    shapes = shape if isinstance(shape, list) else [shape]
    x = [tf.placeholder(tf.float32, one) for one in shapes]
    return _kind(tf, name)(*arguments, **options)(x if isinstance(shape, list) else x[0])
