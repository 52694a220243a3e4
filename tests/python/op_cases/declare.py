"""Declaring cases. One is named `area.function[choices]`, then `+gradient`, then its size."""

import contextlib
import itertools
import zlib
from collections import namedtuple

from op_cases.inputs import Inputs

# TensorFlow 2 in graph mode and as it starts, TensorFlow 1.15, and suiro itself on one core.
TF2, TF2_EAGER, TF1, ONE_CORE = "tf2", "tf2-eager", "tf1", "one-core"
SIZES = ("small", "large")

# `prepare(tf)` is a context manager that gives a function to time, and the graph that it runs.
Case = namedtuple("Case", "prepare peers tolerance is_task")
CASES = {}


def op_case(gradient=False, tolerance=1e-3, peers=(TF2,), **choices):
    """Declares a function of `tf`, an Inputs and `choices`, which returns what to fetch.

    Each choice is a string of words, a list, or a dict from labels to values, and there is a case
    for each combination. With `gradient`, one that has real or complex inputs and results is also
    run with its gradient. The mean size of each result must be within `tolerance` of a peer's;
    None leaves it unchecked.
    """

    def declare(function):
        for name, chosen, size in _combinations(function, choices):
            for suffix in ("", "+gradient") if gradient and _is_inexact(chosen) else ("",):
                prepare = _fetching(function, chosen, _inputs_of(name, size), bool(suffix))
                _add(f"{name}{suffix}:{size}", Case(prepare, peers, tolerance, is_task=False))
        return function

    return declare


def task(tolerance=1e-3, peers=(TF2,), **choices):
    """Like `op_case`, for work that is not one Session.run: the function returns one to time."""

    def declare(function):
        for name, chosen, size in _combinations(function, choices):
            prepare = _calling(function, chosen, _inputs_of(name, size))
            _add(f"{name}:{size}", Case(prepare, peers, tolerance, is_task=True))
        return function

    return declare


def _add(name, case):
    assert name not in CASES, name
    CASES[name] = case


def _labelled(values):
    if isinstance(values, dict):
        return list(values.items())
    return [
        (str(value), value) for value in (values.split() if isinstance(values, str) else values)
    ]


def _combinations(function, choices):
    stem = f"{function.__module__.split('.')[-1]}.{function.__name__.rstrip('_')}"
    for pairs in itertools.product(*map(_labelled, choices.values())):
        labels = ",".join(label for label, _ in pairs)
        for size in SIZES:
            yield (
                f"{stem}[{labels}]" if pairs else stem,
                dict(zip(choices, (v for _, v in pairs))),
                size,
            )


def _is_inexact(chosen):
    return chosen.get("dtype", "float").startswith(("float", "complex"))


def _inputs_of(name, size):
    return lambda tf: Inputs(tf, size == "large", seed=zlib.crc32(name.encode()))


def _with_gradient(tf, given, results):
    def inexact(tensor):
        return isinstance(tensor, tf.Tensor) and (
            tensor.dtype.is_floating or tensor.dtype.is_complex
        )

    ys = [y for y in tf.nest.flatten(results) if inexact(y)]
    xs = [x for x in given.feeds if inexact(x)]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        shapes = [value.shape for value in session.run(ys, given.feeds)]
    seeds = [given.normal(shape, y.dtype.name) for shape, y in zip(shapes, ys)]
    return [results, [g for g in tf.gradients(ys, xs, seeds) if g is not None]]


def _fetching(function, chosen, make_inputs, gradient):
    @contextlib.contextmanager
    def prepare(tf):
        with tf.Graph().as_default() as graph, make_inputs(tf) as given:
            tf.set_random_seed(1)
            fetches = function(tf, given, **chosen)
            if gradient:
                fetches = _with_gradient(tf, given, fetches)
            session = given.session()
            yield (lambda: session.run(fetches, given.feeds)), graph

    return prepare


def _calling(function, chosen, make_inputs):
    @contextlib.contextmanager
    def prepare(tf):
        with contextlib.ExitStack() as stack:
            graph = None if tf.executing_eagerly() else stack.enter_context(tf.Graph().as_default())
            yield function(tf, stack.enter_context(make_inputs(tf)), **chosen), graph

    return prepare
