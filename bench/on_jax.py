"""The standard workloads in JAX: each step is one jitted call with its state donated."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from problems import (
    BERT_HEADS,
    MOBILENET_BLOCKS,
    TRANSFORMER_HEADS,
    Arrays,
    Build,
    bottlenecks,
    main,
)
from timing import Step

LAYOUT = ("NHWC", "HWIO", "NHWC")
# On a GPU the default is TF32.
jax.config.update("jax_default_matmul_precision", "float32")


def stepper(update: Callable, state: Any, inputs: Arrays) -> Step:
    update, box = jax.jit(update, donate_argnums=0), [jax.tree.map(jnp.array, state)]

    def step() -> object:
        result, box[0] = update(box[0], *inputs)
        return np.asarray(result)

    return step


def sgd(model: Callable, inputs: Arrays, weights: Arrays) -> Step:
    def update(w: Sequence, *data: Array) -> tuple:
        loss, grads = jax.value_and_grad(lambda w: model(*data, w))(w)
        return loss, [a - 0.01 * g for a, g in zip(w, grads)]

    return stepper(update, weights, inputs)


def adam(model: Callable, inputs: Arrays, weights: Arrays) -> Step:
    def update(state: Any, *data: Array) -> tuple:
        t, w, m, v = state
        loss, grads = jax.value_and_grad(lambda w: model(*data, w))(w)
        m = [0.9 * a + 0.1 * g for a, g in zip(m, grads)]
        v = [0.999 * a + 0.001 * g * g for a, g in zip(v, grads)]
        rate = 1e-5 * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
        return loss, (
            t + 1,
            [a - rate * b / (jnp.sqrt(c) + 1e-8) for a, b, c in zip(w, m, v)],
            m,
            v,
        )

    zeros = [np.zeros_like(w) for w in weights]
    return stepper(update, (np.float32(1), weights, zeros, zeros), inputs)


def dense(x: Array, w: Sequence, activation: Callable = jax.nn.relu) -> Array:
    for i in range(0, len(w) - 2, 2):
        x = activation(x @ w[i] + w[i + 1])
    return x @ w[-2] + w[-1]


def conv(x: Array, w: Array, stride: int = 1, groups: int = 1) -> Array:
    return lax.conv_general_dilated(
        x, w, (stride, stride), "SAME", dimension_numbers=LAYOUT, feature_group_count=groups
    )


def counter(inputs: Arrays, weights: Arrays) -> Step:
    return stepper(lambda n: (n + 1, n + 1), np.int32(0), [])


def loop(inputs: Arrays, weights: Arrays) -> Step:
    run = jax.jit(lambda n: lax.fori_loop(0, n, lambda i, x: jnp.cos(x) * 0.9, 1.0))
    return lambda: np.asarray(run(10000))


def stencil(inputs: Arrays, weights: Arrays) -> Step:
    def update(state: Any) -> tuple:
        u, v = state
        p = jnp.pad(u, 1)
        v = v + 0.03 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u - 0.04 * v)
        u = u + 0.03 * v
        return jnp.mean(u * u), [u, v]

    return stepper(update, weights, [])


def classifier(x: Array, y: Array, w: Sequence) -> Array:
    return -jnp.mean(jnp.sum(y * jax.nn.log_softmax(dense(x, w)), 1))


def cnn(x: Array, y: Array, w: Sequence) -> Array:
    for i in (0, 2):
        x = lax.reduce_window(
            jax.nn.relu(conv(x, w[i]) + w[i + 1]),
            -jnp.inf,
            lax.max,
            (1, 2, 2, 1),
            (1, 2, 2, 1),
            "SAME",
        )
    return classifier(x.reshape(len(x), -1), y, w[4:])


def recur(x: Array, w: Sequence) -> tuple[Array, Array]:
    """An LSTM layer's last output, and all its outputs with time first."""

    def cell(state: Any, x_t: Array) -> tuple:
        c, h = state
        i, j, f, o = jnp.split(dense(jnp.concatenate([x_t, h], 1), w), 4, 1)
        c = c * jax.nn.sigmoid(f + 1) + jax.nn.sigmoid(i) * jnp.tanh(j)
        h = jnp.tanh(c) * jax.nn.sigmoid(o)
        return (c, h), h

    zeros = jnp.zeros((x.shape[1], len(w[1]) // 4))
    (_, last), outputs = lax.scan(cell, (zeros, zeros), x)
    return last, outputs


def lstm(x: Array, y: Array, w: Sequence) -> Array:
    return classifier(recur(x, w[:2])[0], y, w[2:])


def ptb(words: Array, following: Array, w: Sequence) -> Array:
    x = recur(recur(w[0][words.T], w[1:3])[1], w[3:5])[1]
    scores = jax.nn.log_softmax(dense(x.reshape(words.size, -1), w[5:]))
    return -jnp.take_along_axis(scores, following.T.reshape(-1, 1), 1).mean()


def pinn(x: Array, t: Array, w: Sequence) -> Array:
    def net(x: Array, t: Array) -> Array:
        return dense(jnp.concatenate([x, t], 1), w, jnp.tanh)

    def slopes(x: Array) -> tuple:
        u, pull = jax.vjp(net, x, t)
        u_x, u_t = pull(jnp.ones_like(u))
        return u_x.sum(), (u, u_x, u_t)

    u_xx, (u, u_x, u_t) = jax.grad(slopes, has_aux=True)(x)
    return jnp.mean((u_t + u * u_x - 0.003 * u_xx) ** 2) + jnp.mean((u - jnp.sin(x)) ** 2)


def word2vec(inputs: Arrays, weights: Arrays) -> Step:
    def loss(e: Array, true: Array, false: Array) -> Array:
        return jnp.mean(
            jax.nn.softplus(-jnp.sum(e * true, 1)) + jnp.sum(jax.nn.softplus(e @ false.T), 1)
        )

    def update(w: Sequence, centre: Array, context: Array, noise: Array) -> tuple:
        value, g = jax.value_and_grad(loss, (0, 1, 2))(w[0][centre], w[1][context], w[1][noise])
        return value, [
            w[0].at[centre].add(-0.01 * g[0]),
            w[1].at[context].add(-0.01 * g[1]).at[noise].add(-0.01 * g[2]),
        ]

    return stepper(update, weights, inputs)


def attend(parts: Sequence[Array], length: int, heads: int) -> Array:
    """Attention over queries, keys and values that have a row for each position."""
    depth = parts[0].shape[1] // heads
    q, k, v = [p.reshape(-1, length, heads, depth).transpose(0, 2, 1, 3) for p in parts]
    mixed = jax.nn.softmax(q @ k.swapaxes(2, 3) / depth**0.5) @ v
    return mixed.transpose(0, 2, 1, 3).reshape(-1, heads * depth)


def standardize(x: Array, axes: tuple[int, ...], epsilon: float) -> Array:
    return (x - x.mean(axes, keepdims=True)) * lax.rsqrt(x.var(axes, keepdims=True) + epsilon)


def transformer(x: Array, y: Array, w: Sequence) -> Array:
    _, length, width = x.shape
    x = x.reshape(-1, width)
    for i in (0, 8):
        parts = jnp.split(dense(standardize(x, (1,), 1e-5), w[i : i + 2]), 3, 1)
        x += dense(attend(parts, length, TRANSFORMER_HEADS), w[i + 2 : i + 4])
        x += dense(standardize(x, (1,), 1e-5), w[i + 4 : i + 8])
    return classifier(x.reshape(-1, length, width).mean(1), y, w[16:])


def bert(words: Array, y: Array, w: Sequence) -> Array:
    def norm(x: Array, w: Sequence) -> Array:
        return standardize(x, (1,), 1e-12) * w[0] + w[1]

    length, width = w[1].shape
    x = (w[0][words] + w[1]).reshape(-1, width)
    for i in range(2, len(w) - 2, 16):
        mixed = attend([dense(x, w[j : j + 2]) for j in (i, i + 2, i + 4)], length, BERT_HEADS)
        x = norm(x + dense(mixed, w[i + 6 : i + 8]), w[i + 8 : i + 10])
        x = norm(x + dense(x, w[i + 10 : i + 14], jax.nn.gelu), w[i + 14 : i + 16])
    return classifier(x.reshape(-1, length, width)[:, 0], y, w[-2:])


def resnet50(x: Array, y: Array, w: Sequence) -> Array:
    def normed(x: Array, w: Sequence, stride: int = 1) -> Array:
        padding = [(len(w[0]) // 2, len(w[0]) // 2)] * 2
        x = lax.conv_general_dilated(x, w[0], (stride, stride), padding, dimension_numbers=LAYOUT)
        return standardize(x, (0, 1, 2), 1e-3) * w[1] + w[2]

    x = jax.nn.relu(normed(x, w, 2))
    x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")
    for block, stride in bottlenecks(w):
        branch = jax.nn.relu(normed(jax.nn.relu(normed(x, block)), block[3:], stride))
        shortcut = normed(x, block[9:], stride) if block[9:] else x
        x = jax.nn.relu(normed(branch, block[6:]) + shortcut)
    return classifier(x.mean((1, 2)), y, w[-2:])


def mobilenet(inputs: Arrays, w: Sequence) -> Step:
    @jax.jit
    def run(x: Array) -> Array:
        x = jax.nn.relu6(conv(x, w[0], 2) + w[1])
        for i, (_, stride) in enumerate(MOBILENET_BLOCKS):
            depth, depth_bias, point, point_bias = w[2 + 4 * i : 6 + 4 * i]
            x = jax.nn.relu6(conv(x, depth.reshape(3, 3, 1, -1), stride, x.shape[3]) + depth_bias)
            x = jax.nn.relu6(conv(x, point) + point_bias)
        return dense(x.mean((1, 2)), w[-2:])

    return lambda: np.asarray(run(inputs[0]))


WORKLOADS: dict[str, Build] = {
    "counter": counter,
    "loop": loop,
    "stencil": stencil,
    "softmax": partial(sgd, classifier),
    "word2vec": word2vec,
    "mlp": partial(adam, classifier),
    "pinn": partial(adam, pinn),
    "lstm": partial(adam, lstm),
    "transformer": partial(adam, transformer),
    "cnn": partial(adam, cnn),
    "mobilenet": mobilenet,
    "ptb": partial(sgd, ptb),
    "resnet50": partial(adam, resnet50),
    "bert": partial(adam, bert),
}

if __name__ == "__main__":
    main(WORKLOADS)
