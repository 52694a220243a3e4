"""Models with odd sizes, written as TensorFlow 1's users write them."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np
from layers import LSTMCell, batch_norm, conv, conv_transpose, dense, depthwise, weight
from tf1 import start_session, tf
from timing import Step, Workload, main

Numbers = np.random.Generator


def images(numbers: Numbers, *shape: int) -> np.ndarray:
    return numbers.random(shape, np.float32)


def classification_loss(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    return tf.reduce_mean(losses)


def binary_loss(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits))


def trainer(loss: tf.Tensor, optimizer: tf.train.Optimizer, feeds: dict) -> Step:
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        train = optimizer.minimize(loss)
    session = start_session()
    return lambda: session.run([loss, train], feeds)[0]


def autoencoder(numbers: Numbers, batch: int = 75) -> Step:
    """Variational, with dropout, and fed NumPy's default float64."""
    x, rate = tf.placeholder(tf.float32, [None, 784]), tf.placeholder(tf.float32, [])
    hidden = tf.nn.dropout(tf.nn.elu(dense(x, 333, "encode")), rate=rate, seed=1)
    mean, log_variance = tf.split(dense(tf.tanh(dense(hidden, 117, "narrow")), 42, "code"), 2, 1)
    code = mean + tf.exp(log_variance / 2) * tf.random_normal(tf.shape(mean), seed=2)
    hidden = tf.nn.elu(dense(tf.tanh(dense(code, 117, "widen")), 333, "decode"))
    divergence = tf.reduce_mean(tf.exp(log_variance) + tf.square(mean) - 1 - log_variance) / 2
    loss = binary_loss(dense(hidden, 784, "pixels"), x) + divergence
    return trainer(loss, tf.train.AdamOptimizer(1e-5), {x: numbers.random((batch, 784)), rate: 0.2})


def unrolled_rnn(numbers: Numbers, batch: int = 23, length: int = 35) -> Step:
    x, labels = tf.placeholder(tf.float32, [None, length, 19]), tf.placeholder(tf.int32, [None])
    inputs = tf.reshape(dense(tf.reshape(x, [-1, 19]), 50, "project"), [-1, length, 50])
    state = tf.zeros([tf.shape(x)[0], 90])
    for t in range(length):
        state = tf.tanh(dense(tf.concat([inputs[:, t, :], state], 1), 90, "cell"))
    feeds = {x: images(numbers, batch, length, 19), labels: numbers.integers(7, size=batch)}
    loss = classification_loss(dense(state, 7, "classes"), labels)
    return trainer(loss, tf.train.RMSPropOptimizer(1e-5), feeds)


def dynamic_lstm(numbers: Numbers) -> Step:
    """A tagger over padded sentences, with embeddings and clipped gradients."""
    words, tags = tf.placeholder(tf.int32, [None, None]), tf.placeholder(tf.int32, [None, None])
    lengths = tf.placeholder(tf.int32, [None])
    embedded = tf.nn.embedding_lookup(weight("embeddings", 5003, 60, fan_in=60), words)
    outputs, _ = tf.nn.dynamic_rnn(LSTMCell(100), embedded, lengths, dtype=tf.float32)
    logits = dense(tf.reshape(outputs, [-1, 100]), 45, "tags")
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
        labels=tf.reshape(tags, [-1]), logits=logits
    )
    mask = tf.reshape(tf.sequence_mask(lengths, tf.shape(words)[1], tf.float32), [-1])
    loss = tf.reduce_sum(losses * mask) / tf.reduce_sum(mask)
    variables = tf.trainable_variables()
    slopes, _ = tf.clip_by_global_norm(tf.gradients(loss, variables), 5.0)
    train = tf.train.AdamOptimizer(1e-5).apply_gradients(zip(slopes, variables))
    feeds = {
        words: numbers.integers(5003, size=(27, 31)),
        tags: numbers.integers(45, size=(27, 31)),
        lengths: numbers.integers(9, 32, size=27),
    }
    session = start_session()
    return lambda: session.run([loss, train], feeds)[0]


def resnet_logits(x: tf.Tensor, training: "bool | tf.Tensor") -> tf.Tensor:
    def layer(x: tf.Tensor, width: int, size: int, stride: int, name: str) -> tf.Tensor:
        return batch_norm(conv(x, width, size, stride, name), training, name)

    x = tf.nn.relu(layer(x, 20, 3, 1, "stem"))
    for i, (width, stride) in enumerate([(20, 1), (40, 2), (40, 1), (72, 2), (72, 1)]):
        y = layer(tf.nn.relu(layer(x, width, 3, stride, f"first{i}")), width, 3, 1, f"second{i}")
        x = tf.nn.relu(y + (x if stride == 1 else layer(x, width, 1, stride, f"shortcut{i}")))
    return dense(tf.reduce_mean(x, [1, 2]), 11, "classes")


def resnet_training(numbers: Numbers, batch: int = 18) -> Step:
    """Batch norm chooses its mode by tf.cond on a fed flag."""
    x, labels = tf.placeholder(tf.float32, [None, 30, 30, 3]), tf.placeholder(tf.int64, [None])
    training = tf.placeholder(tf.bool, [])
    loss = classification_loss(resnet_logits(x, training), labels)
    kernels = [v for v in tf.trainable_variables() if "kernel" in v.name]
    loss += 1e-4 * tf.add_n([tf.nn.l2_loss(kernel) for kernel in kernels])
    feeds = {x: images(numbers, batch, 30, 30, 3), labels: numbers.integers(11, size=batch)}
    return trainer(loss, tf.train.MomentumOptimizer(1e-4, 0.9), {**feeds, training: True})


def resnet_inference(numbers: Numbers) -> Step:
    x = tf.placeholder(tf.float32, [None, 30, 30, 3])
    logits, session = resnet_logits(x, False), start_session()
    return partial(session.run, logits, {x: images(numbers, 3, 30, 30, 3)})


def generator(noise: tf.Tensor, training: bool) -> tf.Tensor:
    with tf.variable_scope("generator"):
        x = tf.reshape(dense(noise, 7 * 7 * 56, "project"), [-1, 7, 7, 56])
        x = conv_transpose(tf.nn.relu(batch_norm(x, training, "project")), 28, "middle")
        return tf.tanh(conv_transpose(tf.nn.relu(batch_norm(x, training, "middle")), 1, "image"))


def discriminator(x: tf.Tensor) -> tf.Tensor:
    with tf.variable_scope("discriminator"):
        x = conv(tf.nn.leaky_relu(conv(x, 28, 5, 2, "first")), 56, 5, 2, "second")
        x = tf.nn.leaky_relu(batch_norm(x, True, "second"))
        return dense(tf.reshape(x, [-1, 7 * 7 * 56]), 1, "verdict")


def dcgan(numbers: Numbers) -> Step:
    """One update of the discriminator, then one of the generator."""
    x, noise = tf.placeholder(tf.float32, [None, 28, 28, 1]), tf.placeholder(tf.float32, [None, 62])
    real, fake = discriminator(x), discriminator(generator(noise, True))
    critic_loss = binary_loss(real, tf.ones_like(real)) + binary_loss(fake, tf.zeros_like(fake))
    losses = {"discriminator": critic_loss, "generator": binary_loss(fake, tf.ones_like(fake))}
    updates = [
        [loss, tf.train.AdamOptimizer(1e-6).minimize(loss, var_list=tf.trainable_variables(scope))]
        for scope, loss in losses.items()
    ]
    feeds = {x: images(numbers, 26, 28, 28, 1), noise: numbers.uniform(-1, 1, (26, 62))}
    session = start_session()
    return lambda: [session.run(update, feeds)[0] for update in updates]


def gan_sampling(numbers: Numbers) -> Step:
    samples = generator(tf.random_normal([37, 62], seed=1), False)
    return partial(start_session().run, samples)


def policy(numbers: Numbers) -> Step:
    """An episode of 30 single decisions, then a policy-gradient update."""
    x, actions = tf.placeholder(tf.float32, [None, 6]), tf.placeholder(tf.int32, [None])
    returns = tf.placeholder(tf.float32, [None])
    chances = tf.nn.softmax(dense(tf.tanh(dense(tf.nn.relu(dense(x, 25, "a")), 13, "b")), 3, "c"))
    chosen = tf.reduce_sum(chances * tf.one_hot(actions, 3), 1)
    states = numbers.normal(size=(30, 6))
    feeds = {x: states, actions: numbers.integers(3, size=30), returns: numbers.random(30)}
    loss = -tf.reduce_mean(tf.log(chosen) * returns)
    train = tf.train.AdamOptimizer(1e-5).minimize(loss)
    session = start_session()

    def episode() -> object:
        for state in states:
            session.run(chances, {x: state[np.newaxis]})
        return session.run([loss, train], feeds)[0]

    return episode


def separable(numbers: Numbers) -> Step:
    image, labels = tf.placeholder(tf.float32, [None, 45, 45, 3]), tf.placeholder(tf.int64, [None])
    x = tf.nn.relu6(batch_norm(conv(image, 24, 3, 2, "stem"), True, "stem"))
    for i, (width, stride) in enumerate([(36, 1), (60, 2), (60, 1), (100, 2), (100, 1)]):
        x = tf.nn.relu6(batch_norm(depthwise(x, stride, f"depth{i}"), True, f"depth{i}"))
        x = tf.nn.relu6(batch_norm(conv(x, width, 1, 1, f"point{i}"), True, f"point{i}"))
    loss = classification_loss(dense(tf.reduce_mean(x, [1, 2]), 17, "classes"), labels)
    feeds = {image: images(numbers, 14, 45, 45, 3), labels: numbers.integers(17, size=14)}
    return trainer(loss, tf.train.MomentumOptimizer(1e-5, 0.9), feeds)


def changing_batch(numbers: Numbers) -> Step:
    """Ten training steps, with batch sizes that come round again only after 200."""
    x, labels = tf.placeholder(tf.float32, [None, 123]), tf.placeholder(tf.int64, [None])
    hidden = tf.nn.relu(dense(tf.nn.relu(dense(x, 150, "first")), 70, "second"))
    loss = classification_loss(dense(hidden, 9, "classes"), labels)
    train = tf.train.AdamOptimizer(1e-5).minimize(loss)
    rows, classes = images(numbers, 200, 123), numbers.integers(9, size=200)
    sizes = itertools.cycle(1 + 61 * i % 200 for i in range(200))
    session = start_session()
    return lambda: [
        session.run([loss, train], {x: rows[:size], labels: classes[:size]})[0]
        for size in itertools.islice(sizes, 10)
    ]


def workload(model: Callable[..., Step], **sizes: int) -> Workload:
    def build(numbers: Numbers) -> Step:
        with tf.Graph().as_default():
            tf.set_random_seed(0)
            return model(numbers, **sizes)

    return lambda: partial(build, np.random.default_rng(0))


MODELS: list[Callable[..., Step]] = [autoencoder, unrolled_rnn, dynamic_lstm, resnet_training]
MODELS += [resnet_inference, dcgan, gan_sampling, policy, separable, changing_batch]
WORKLOADS = {model.__name__: workload(model) for model in MODELS} | {
    "autoencoder:batch": workload(autoencoder, batch=750),
    "resnet_training:batch": workload(resnet_training, batch=180),
    "unrolled_rnn:batch": workload(unrolled_rnn, batch=230),
    "unrolled_rnn:graph": workload(unrolled_rnn, length=350),
}

if __name__ == "__main__":
    main(WORKLOADS)
