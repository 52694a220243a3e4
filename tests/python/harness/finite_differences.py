"""Checks gradients against central differences along a random direction."""

import numpy as np


def check_gradients(tf, function, *inputs, order=2, step=1e-6, tolerance=1e-5, static=True):
    """Checks the derivatives of `function(*tensors)`, up to `order`, at the arrays `inputs`.

    The function returns a tensor or a list of them. Inputs are fed as float64 or complex128;
    with `static=False` their placeholders have a rank but no sizes.
    """
    random = np.random.RandomState(0)
    points = [np.asarray(x, np.complex128 if np.iscomplexobj(x) else np.float64) for x in inputs]
    with tf.Graph().as_default() as graph, tf.Session() as session:
        xs = [tf.placeholder(p.dtype, p.shape if static else [None] * p.ndim) for p in points]
        ys = function(*xs)
        ys = list(ys) if isinstance(ys, (list, tuple)) else [ys]
        for variable in graph.get_collection("variables"):
            session.run(variable.initializer)
        at_point = dict(zip(xs, points))
        for derivative in range(1, order + 1):
            weights = [_like(y, random) for y in session.run(ys, at_point)]
            # Fed, and then varied with the inputs, so that the next order checks a gradient's
            # dependence on the gradient that flows into it.
            seeds = [
                tf.placeholder(w.dtype, w.shape if static else [None] * w.ndim) for w in weights
            ]
            gradients = [
                None if g is None else tf.convert_to_tensor(g) for g in tf.gradients(ys, xs, seeds)
            ]
            feeds = {**at_point, **dict(zip(seeds, weights))}
            for index, (x, gradient) in enumerate(zip(xs, gradients)):
                where = f"derivative {derivative} with respect to input {index}"
                direction = _like(at_point[x], random)
                ahead, behind = (
                    _dot(weights, session.run(ys, {**at_point, x: at_point[x] + h * direction}))
                    for h in (step, -step)
                )
                actual = 0.0
                if gradient is not None:
                    value = session.run(gradient, feeds)
                    assert value.shape == direction.shape, f"{where} has shape {value.shape}"
                    actual = _dot([direction], [value])
                expected = (ahead - behind) / (2 * step)
                assert abs(actual - expected) <= tolerance * max(1, abs(expected)), (
                    f"{where} is {actual}, but finite differences give {expected}"
                )
            xs, ys, at_point = xs + seeds, [g for g in gradients if g is not None], feeds
            if not ys:
                break


def _like(array, random):
    values = random.standard_normal(np.shape(array))
    if np.iscomplexobj(array):
        values = values + 1j * random.standard_normal(np.shape(array))
    return np.asarray(values, array.dtype)


def _dot(left, right):
    return sum(np.vdot(a, b).real for a, b in zip(left, right))
