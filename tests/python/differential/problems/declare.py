"""A problem is a function of `tf` and a Draws, which returns a tensor or lists of them."""

import functools
from collections import namedtuple

Problem = namedtuple("Problem", "build order")

PROBLEMS = {}


def problem(*names, order=1):
    """Declares a problem, with derivatives up to `order`.

    With `names`, there is one for each. The function then also gets the one of `tf` that it names.
    """

    def declare(function):
        family = function.__name__.rstrip("_")
        if not names:
            _add(family, function, order)
        for name in " ".join(names).split():
            _add(f"{family}/{name}", functools.partial(_with_function, function, name), order)
        return function

    return declare


def _add(name, build, order):
    assert name not in PROBLEMS, name
    PROBLEMS[name] = Problem(build, order)


def _with_function(build, name, tf, draws):
    return build(tf, draws, functools.reduce(getattr, name.split("."), tf))
