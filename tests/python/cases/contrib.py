import numpy as np
from harness import Fed, case, each, sample


def _names(tf, key="variables"):
    return [v.name for v in tf.get_collection(key)]


def _described(tf, outputs):
    return [outputs, _names(tf), _names(tf, "model_variables"), _names(tf, "trainable_variables")]


@case(tolerance=1e-4)
@each(
    layer={
        "dense": lambda m, x: m.fully_connected(m.flatten(x), 3),
        "conv": lambda m, x: m.conv2d(x, 3, 2, weights_regularizer=m.l2_regularizer(0.1)),
        "normalized": lambda m, x: m.conv2d(x, 3, 2, normalizer_fn=m.batch_norm),
        "transposed": lambda m, x: m.conv2d_transpose(x, 3, 2, 2),
        "separable": lambda m, x: m.separable_conv2d(x, 3, 2, 2),
        "pools": lambda m, x: m.avg_pool2d(m.max_pool2d(x, 2, 1), [2, 1]),
        "dropout": lambda m, x: m.dropout(x, 0.7),
        "layer_norm": lambda m, x: m.layer_norm(x),
        "instance_norm": lambda m, x: m.instance_norm(x),
        "repeat": lambda m, x: m.repeat(x, 2, m.conv2d, 2, 1),
        "stack": lambda m, x: m.stack(m.flatten(x), m.fully_connected, [3, 2], scope="fc"),
    }
)
def layers(tf, layer):
    tf.set_random_seed(1)
    x = tf.placeholder(tf.float32, [None, 4, 4, 2])
    y = layer(tf.contrib.layers, x)
    return Fed(
        _described(tf, [y, tf.losses.get_regularization_losses()]), {x: sample([2, 4, 4, 2])}
    )


@case(nodes=False, tolerance=1e-4)
@each(
    shape={"rows": [5, 2], "steps": [3, 2, 2], "images": [2, 2, 2, 2]}, updates=[None, "update_ops"]
)
def batch_norm(tf, shape, updates):
    training = tf.placeholder(tf.bool, [])
    options = {"scale": True, "decay": 0.6, "is_training": training}
    if updates is None:
        options["updates_collections"] = None
    y = tf.contrib.layers.batch_norm(sample(shape) + 1, **options)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        step = [y, tf.group(*tf.get_collection("update_ops"))]
        seen = [session.run(step, {training: flag})[0] for flag in (True, True, False, False)]
        return _described(tf, [seen, session.run(tf.global_variables())])


@each(mode=["FAN_IN", "FAN_OUT", "FAN_AVG"], uniform=[True, False])
def variance_scaling(tf, mode, uniform):
    initialize = tf.contrib.layers.variance_scaling_initializer(1.5, mode, uniform, seed=2)
    return [initialize(shape) for shape in ([], [3], [2, 3, 4])]


@case(nodes=False)
def argument_scopes(tf):
    slim = tf.contrib.slim
    ones = tf.ones_initializer()
    with slim.arg_scope(
        [slim.fully_connected], weights_initializer=ones, outputs_collections="ends"
    ) as scope:
        with slim.arg_scope([slim.fully_connected], activation_fn=tf.tanh):
            a = slim.fully_connected(sample([2, 3]), 2, scope="a", variables_collections=["own"])
    with slim.arg_scope(scope):
        b = slim.fully_connected(a, 2, biases_initializer=None)
    found = [slim.get_variables_by_name("weights"), slim.get_variables_to_restore(exclude=["a"])]
    ends = list(slim.utils.convert_collection_to_dict("ends"))
    return _described(tf, [b, ends, _names(tf, "own"), [[v.name for v in f] for f in found]])


@case(nodes=False)
def separable_layers(tf):
    start = tf.random_normal_initializer(seed=1)
    with tf.variable_scope("", initializer=start):
        steps = tf.layers.separable_conv1d(sample([2, 5, 2]), 3, 2, 2, depth_multiplier=2)
    only = tf.contrib.layers.separable_conv2d(
        sample([1, 3, 3, 2]), None, 2, weights_initializer=start
    )
    return _described(tf, [steps, only])


@case(nodes=False)
@each(now=[False, True])
def templates(tf, now):
    def scaled(x, start):
        return x * tf.get_variable("w", initializer=start)

    first, second = (tf.make_template("t", scaled, now, start=start) for start in (2.0, 3.0))
    with tf.variable_scope("outer"):
        return _described(tf, [second(1.0), first(1.0), first(2.0)])


@case(nodes=False)
@each(optimizer=["SGD", "Momentum"], clip=[None, 0.5])
def optimize_loss(tf, optimizer, clip):
    w = tf.Variable([1.0, 2.0], name="w")
    step = tf.train.get_or_create_global_step()
    loss = tf.reduce_sum(w * w)
    train = tf.contrib.layers.optimize_loss(
        loss, step, 0.1, optimizer, gradient_multipliers={w: 2.0}, clip_gradients=clip
    )
    return _described(tf, train)


@case(nodes=False, tolerance=1e-3)
@each(bounded=[False, True])
def scipy_optimizer(tf, bounded):
    a, b = tf.Variable([3.0, 4.0], dtype=tf.float64), tf.Variable(5.0, dtype=tf.float64)
    loss = tf.reduce_sum((a - [1, 2]) ** 2) + (b + 1) ** 2
    bounds = {a: (1.5, 9)} if bounded else None
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        tf.contrib.opt.ScipyOptimizerInterface(loss, var_to_bounds=bounds).minimize(session)
        return session.run([a, b])


@case(raises="maybe")
@each(text=["n=3,rate=1e-2,sizes=[4, 5],on=false,kind=b", "n=1.5", "other=1", "n=1,n=2", "sizes=3"])
def hyperparameters(tf, text):
    given = tf.contrib.training.HParams(n=1, rate=0.1, sizes=[1], on=True, kind="a")
    return given.parse(text).to_json(sort_keys=True)


@each(least=[0, 1])
def vocabulary(tf, least):
    processor = tf.contrib.learn.preprocessing.VocabularyProcessor(5, least)
    rows = list(processor.fit_transform(["a b it's a", "HTTPServer b a c d e f", ""]))
    return rows, list(processor.reverse(rows)), len(processor.vocabulary_)


@case(nodes=False, tolerance=1e-4)
@each(metric=["squared_euclidean", "cosine"])
def kmeans(tf, metric):
    points = sample([12, 3])
    model = tf.contrib.factorization.KMeans(tf.constant(points), 3, points[:3], metric)
    _, nearest, scores, ready, initialize, step = model.training_graph()
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for op in (initialize, step, step):
            session.run(op)
        return session.run([nearest[0], tf.reduce_sum(scores), ready])


def _start(shape, dtype=None, partition_info=None):
    return sample(shape, seed=int(np.prod(shape))) if shape else np.float32(0.7)


@case(nodes=False, shapes=False, tolerance=1e-4)
@each(
    attention={"none": None, "luong": "LuongAttention", "bahdanau": "BahdanauAttention"},
    mode=["train", "greedy", "beam"],
)
def decoders(tf, attention, mode):
    seq2seq, width = tf.contrib.seq2seq, 3 if mode == "beam" else 1
    with tf.variable_scope("model", initializer=_start):
        table, cell = tf.constant(sample([5, 4])), tf.nn.rnn_cell.GRUCell(4)
        state = seq2seq.tile_batch(tf.constant(sample([2, 4], seed=4)), width)
        if attention:
            memory, lengths = seq2seq.tile_batch((sample([2, 3, 2]), np.int32([3, 2])), width)
            mechanism = getattr(seq2seq, attention)(4, memory, lengths, True)
            cell = seq2seq.AttentionWrapper(cell, mechanism, 4, mode == "train")
            state = cell.zero_state(2 * width, tf.float32).clone(cell_state=state)
        logits = tf.layers.Dense(5)
        if mode == "beam":
            decoder = seq2seq.BeamSearchDecoder(cell, table, [0, 1], 2, state, width, logits, 0.6)
        else:
            helper = seq2seq.GreedyEmbeddingHelper(table, [0, 1], 2)
            if mode == "train":
                helper = seq2seq.TrainingHelper(sample([2, 4, 4]), [3, 1])
            decoder = seq2seq.BasicDecoder(cell, helper, state, logits)
        outputs, _, lengths = seq2seq.dynamic_decode(decoder, False, mode != "beam", 5)
    gradients = tf.gradients(outputs[0], tf.trainable_variables()) if mode == "train" else []
    return _described(tf, [tf.nest.flatten(outputs), lengths, gradients])


@case(nodes=False)
@each(time=[True, False], batch=[True, False])
def sequence_loss(tf, time, batch):
    given = sample([2, 3, 4]), [[0, 3, 1], [2, 2, 0]], [[1.0, 2.0, 0.0], [1.0, 0.0, 0.0]]
    return tf.contrib.seq2seq.sequence_loss(*map(tf.constant, given), time, batch)


@case(nodes=False, shapes=False, tolerance=1e-4)
@each(model=["embedding_rnn_seq2seq", "embedding_attention_seq2seq"], feed=[False, True, "tensor"])
def unrolled(tf, model, feed):
    legacy = tf.contrib.legacy_seq2seq
    symbols = [tf.constant([step, 2 - step]) for step in range(3)]
    feed = tf.placeholder_with_default(True, []) if feed == "tensor" else feed

    def build(source, target):
        cell = tf.nn.rnn_cell.BasicLSTMCell(2)
        return getattr(legacy, model)(source, target, cell, 3, 4, 2, feed_previous=feed)

    weights = [tf.constant([1.0, 0.5])] * 3
    with tf.variable_scope("model", initializer=_start):
        results = legacy.model_with_buckets(
            symbols, symbols, symbols, weights, [(1, 2), (3, 3)], build
        )
    return _described(tf, results)


@case(nodes=False, shapes=False, tolerance=1e-4)
@each(steps=[1, 4])
def random_fields(tf, steps):
    crf, scores, moves = tf.contrib.crf, sample([3, steps, 3]), sample([3, 3], seed=1)
    x, lengths = tf.constant(scores), tf.constant(np.minimum([4, 2, 1], steps), tf.int32)
    tags = tf.constant(np.arange(3 * steps).reshape(3, steps) % 3, tf.int32)
    likelihood, _ = crf.crf_log_likelihood(x, tags, lengths, tf.constant(moves))
    best, score = crf.viterbi_decode(scores[0], moves)
    decoded = crf.crf_decode(x, tf.constant(moves), lengths)
    return [
        likelihood,
        tf.convert_to_tensor(tf.gradients(likelihood, x)[0]),
        decoded,
        np.int64(best),
        score,
    ]


@case(nodes=False, tolerance=1e-4)
@each(normalized=[True, False])
def layer_norm_lstm(tf, normalized):
    cell = tf.contrib.rnn.LayerNormBasicLSTMCell(3, layer_norm=normalized, norm_gain=0.5)
    with tf.variable_scope("model", initializer=_start):
        outputs, _ = tf.nn.dynamic_rnn(cell, tf.constant(sample([2, 3, 2])), dtype=tf.float32)
    return _described(tf, outputs)


@case(nodes=False)
def streaming_metrics(tf):
    given = tf.constant([True, True, True]), tf.constant([True, False, False])
    _, update = tf.contrib.metrics.streaming_precision(*given)
    with tf.Session() as session:
        session.run(tf.local_variables_initializer())
        return session.run(update)


@case(nodes=False, tolerance=1e-4)
def volumes(tf):
    with tf.variable_scope("model", initializer=_start):
        x = tf.layers.conv3d(sample([1, 3, 4, 4, 2]), 2, 2, padding="same")
    pooled = tf.layers.max_pooling3d(x, 2, 2), tf.layers.average_pooling3d(x, 2, 1, "same")
    return _described(tf, pooled)
