"""The standard workloads in JAX: each step is one jitted call with its state donated."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from problems import MOBILENET_BLOCKS, Arrays, main
from timing import Step

LAYOUT = ("NHWC", "HWIO", "NHWC")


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
    return classifier(x.reshape(-1, 3136), y, w[4:])


def lstm(x: Array, y: Array, w: Sequence) -> Array:
    def cell(state: Any, x_t: Array) -> tuple:
        c, h = state
        i, j, f, o = jnp.split(dense(jnp.concatenate([x_t, h], 1), w[:2]), 4, 1)
        c = c * jax.nn.sigmoid(f + 1) + jax.nn.sigmoid(i) * jnp.tanh(j)
        return (c, jnp.tanh(c) * jax.nn.sigmoid(o)), None

    zeros = jnp.zeros((x.shape[1], 128))
    return classifier(lax.scan(cell, (zeros, zeros), x)[0][1], y, w[2:])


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


def transformer(x: Array, y: Array, w: Sequence) -> Array:
    def norm(x: Array) -> Array:
        return (x - x.mean(1, keepdims=True)) * lax.rsqrt(x.var(1, keepdims=True) + 1e-5)

    x = x.reshape(-1, 128)
    for i in (0, 8):
        q, k, v = [
            p.reshape(-1, 64, 4, 32).transpose(0, 2, 1, 3)
            for p in jnp.split(dense(norm(x), w[i : i + 2]), 3, 1)
        ]
        mixed = jax.nn.softmax(q @ k.swapaxes(2, 3) / 32**0.5) @ v
        x += dense(mixed.transpose(0, 2, 1, 3).reshape(-1, 128), w[i + 2 : i + 4])
        x += dense(norm(x), w[i + 4 : i + 8])
    return classifier(x.reshape(-1, 64, 128).mean(1), y, w[16:])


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


if __name__ == "__main__":
    main(
        counter=counter,
        loop=loop,
        stencil=stencil,
        word2vec=word2vec,
        mobilenet=mobilenet,
        softmax=partial(sgd, classifier),
        mlp=partial(adam, classifier),
        pinn=partial(adam, pinn),
        lstm=partial(adam, lstm),
        transformer=partial(adam, transformer),
        cnn=partial(adam, cnn),
    )
