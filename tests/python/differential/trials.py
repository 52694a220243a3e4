"""Runs one trial on either engine."""

from collections import namedtuple

import numpy as np

from .draws import Draws
from .problems import PROBLEMS

Trial = namedtuple("Trial", "problem flavour seed")


def observe(tf, trial, dtype, config=None, nudge=0, runs=1):
    """Returns arrays by name: outputs are y0, y1..., gradients dx0... and second ones ddx0...

    "static" holds the outputs' static shapes. "error" tells what stopped the trial early. A `nudge`
    is a seed for moving the inputs by a few roundings. Each of the `runs` must give the same bits.
    """
    seen = {}
    with tf.Graph().as_default(), np.errstate(all="ignore"):
        try:
            _observe(tf, trial, dtype, config, nudge, runs, seen)
        except _Unrepeatable:
            raise
        except Exception as error:
            seen["error"] = f"{type(error).__name__}: {str(error)[:160]}"
    return seen


class _Unrepeatable(AssertionError):
    pass


def _observe(tf, trial, dtype, config, nudge, runs, seen):
    problem = PROBLEMS[trial.problem]
    draws = Draws(tf, *trial, dtype)
    outputs = _flatten(problem.build(tf, draws))
    seen["static"] = [None if y.shape.ndims is None else y.shape.as_list() for y in outputs]
    initializers = [variable.initializer for variable in tf.global_variables()]
    with tf.Session(config=config) as session:

        def run(prefix, tensors):
            fetches = {f"{prefix}{i}": t for i, t in enumerate(tensors) if t is not None}
            feeds = {key: _nudged(value, nudge) for key, value in draws.feeds.items()}
            for index in range(runs):
                if initializers:
                    session.run(initializers, feeds)
                results = session.run(fetches, feeds) if fetches else {}
                for name, value in results.items():
                    value = np.asarray(value)
                    if index and not np.array_equal(value, seen[name], equal_nan=True):
                        raise _Unrepeatable(f"{trial}: {name} changed in run {index + 1}")
                    seen[name] = value

        run("y", outputs)
        prefix = "y"
        for order in range(problem.order):
            ys, grad_ys = [], []
            for i, y in enumerate(outputs):
                if order:
                    # Drawn for every source, since only one engine may find it unconnected.
                    upstream = draws.upstream(draws.feeds[draws.sources[i]].shape)
                elif y.dtype.is_floating:
                    upstream = draws.upstream(seen[f"y{i}"].shape)
                if y is not None and y.dtype.is_floating:
                    ys.append(y)
                    grad_ys.append(tf.placeholder(y.dtype, upstream.shape))
                    draws.feeds[grad_ys[-1]] = upstream.astype(y.dtype.as_numpy_dtype)
            if not ys or not draws.sources:
                break
            gradients = tf.gradients(ys, draws.sources, grad_ys)
            outputs = [None if g is None else tf.convert_to_tensor(g) for g in gradients]
            prefix = "dx" if prefix == "y" else "ddx"
            run(prefix, outputs)


def _flatten(value):
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in _flatten(item)]
    return [value]


def _nudged(array, seed):
    """Equal values stay equal, and small round ones exact, so that ties and edges remain."""
    if not seed or array.dtype.kind != "f":
        return array
    bits = array.astype("float32").view("uint32").astype("uint64")
    noise = (bits * np.uint64(2654435761 + 40502 * seed) >> np.uint64(13)) % np.uint64(1024)
    is_round = (np.abs(array) < 10) & (array * 2 == np.round(array * 2))
    return np.where(is_round, array, array * (1 + (noise / 512 - 1) * 1e-6)).astype(array.dtype)
