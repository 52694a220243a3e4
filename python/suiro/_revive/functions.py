"""Stand-ins for functions that libraries dropped without a successor of the same form."""

from __future__ import annotations

import math
import warnings
from collections import namedtuple
from typing import Any

__all__ = ["math", "warnings"]

PINF, NINF = math.inf, -math.inf
ArgSpec = namedtuple("ArgSpec", "args varargs keywords defaults")


def getargspec(func: Any) -> ArgSpec:
    import inspect

    return ArgSpec(*inspect.getfullargspec(func)[:4])


def asscalar(a: Any) -> Any:
    return a.item()


def asfarray(a: Any, dtype: Any = float) -> Any:
    import numpy as np

    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)


def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> Any:
    import numpy as np

    return np.isin(ar1, ar2, assume_unique, invert).ravel()


def let_gca_project(figure_module: Any) -> None:
    """Makes `figure.gca(projection="3d")` add such axes again."""
    usual = figure_module.Figure.gca

    def gca(figure: Any, **kwargs: Any) -> Any:
        if not kwargs or (figure.axes and kwargs == {"projection": usual(figure).name}):
            return usual(figure)
        return figure.add_subplot(**kwargs)

    figure_module.Figure.gca = gca


def accept_old_settings(matplotlib: Any) -> None:
    """Lets a LaTeX preamble be a list of lines again."""
    validators = matplotlib.RcParams.validate
    for key in ("pgf.preamble", "text.latex.preamble"):
        validators[key] = lambda value, usual=validators[key]: usual(
            "\n".join(value) if isinstance(value, (list, tuple)) else value
        )
