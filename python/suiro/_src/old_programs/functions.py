"""Stand-ins for functions that libraries dropped without a successor of the same form."""

from __future__ import annotations

import math
import sys
import warnings as warnings
from collections import namedtuple
from typing import Any

from suiro._src.old_programs.python2 import is_installed

_ABSTRACT_TYPES = {"integer": int, "signedinteger": int, "floating": float}
_OLD_KEYWORDS = {"newshape": "shape", "interpolation": "method"}
_KNOW_NUMPY_2 = ("h5py", "matplotlib", "numpy", "pandas", "scipy", "sklearn", "xarray")

PINF, NINF = math.inf, -math.inf
ArgSpec = namedtuple("ArgSpec", "args varargs keywords defaults")


def getargspec(func: Any) -> Any:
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


class _Casts:
    def __getitem__(self, dtype: Any) -> Any:
        import numpy as np

        return lambda value: np.asarray(value).astype(dtype)


cast = _Casts()


class _Wrapper:
    """Stands in for a NumPy function. It equals the original, as dispatch tables expect."""

    def __init__(self, function: Any) -> None:
        self.__wrapped__ = function
        self.__doc__ = function.__doc__

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __reduce__(self) -> str:
        return self.__name__


class _TakingOldKeywords(_Wrapper):
    def __call__(self, a: Any, *args: Any, **kwargs: Any) -> Any:
        renamed = {_OLD_KEYWORDS.get(key, key): value for key, value in kwargs.items()}
        return self.__wrapped__(a, *args, **renamed)


class _TakingRaggedLists(_Wrapper):
    """Makes an array of objects for the program. Libraries, which expect it, get the error.

    It also lets `copy=False` copy where it must.
    """

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.__wrapped__(*args, **kwargs)
        except ValueError as error:
            if kwargs.get("copy") is False and "avoid" in str(error):
                package = sys._getframe(1).f_globals.get("__name__", "").partition(".")[0]
                if package not in _KNOW_NUMPY_2:
                    return self.__wrapped__(*args, **{**kwargs, "copy": None})
            typed = len(args) > 1 or kwargs.get("dtype") is not None
            caller = sys._getframe(1).f_code.co_filename
            if typed or "inhomogeneous" not in str(error) or is_installed(caller):
                raise
        return self.__wrapped__(*args, **{**kwargs, "dtype": object})


class _TakingAbstractTypes(_Wrapper):
    """Lets `dtype=np.integer` and `dtype=np.floating` mean their usual types."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.__wrapped__(*args, **kwargs)
        except TypeError:
            usual = _ABSTRACT_TYPES.get(getattr(kwargs.get("dtype"), "__name__", ""))
            if usual is None:
                raise
        return self.__wrapped__(*args, **{**kwargs, "dtype": usual})


class _ReadingBytes(_Wrapper):
    """Lets `fromstring` with no separator read binary data."""

    def __call__(self, string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
        if sep:
            return self.__wrapped__(string, dtype, count, sep=sep)
        data = string.encode() if isinstance(string, str) else string
        return sys.modules["numpy"].frombuffer(data, dtype, count).copy()


def _add_method(builtin_type: type, name: str, method: Any) -> None:
    """Such a type refuses `setattr`, so this writes to the dict behind its `__dict__`."""
    import ctypes
    import gc

    gc.get_referents(vars(builtin_type))[0][name] = method
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(builtin_type))


def relax_numpy(numpy: Any) -> None:
    """Restores arrays of ragged lists, abstract types, and what NumPy 2.3 and 2.4 dropped."""
    if not hasattr(numpy.ndarray, "tostring"):
        _add_method(numpy.ndarray, "tostring", numpy.ndarray.tobytes)
        numpy.fromstring = _ReadingBytes(numpy.fromstring)
    numpy.array, numpy.asarray = map(_TakingRaggedLists, (numpy.array, numpy.asarray))
    for name in ("empty", "full", "ones", "zeros"):
        setattr(numpy, name, _TakingAbstractTypes(getattr(numpy, name)))
    if tuple(map(int, numpy.__version__.split(".")[:2])) >= (2, 4):
        numpy.reshape, numpy.percentile = map(_TakingOldKeywords, (numpy.reshape, numpy.percentile))


def accept_single_elements(engine: Any) -> None:
    """Lets an array of one element be a number, as before NumPy 2.4. Only C can, so this waits for
    the engine."""
    engine.let_single_elements_be_numbers()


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


def accept_keyword(owner: Any, old: str, new: str) -> None:
    """Lets the constructor of a class take `old` for `new`, unless it has such a parameter."""
    import functools
    import inspect

    usual = owner.__init__

    @functools.wraps(usual)
    def initialize(*args: Any, **kwargs: Any) -> None:
        usual(*args, **{new if key == old else key: kwargs[key] for key in kwargs})

    if old not in inspect.signature(usual).parameters:
        owner.__init__ = initialize


def accept_n_iter(manifold: Any) -> None:
    accept_keyword(manifold.TSNE, "n_iter", "max_iter")


def accept_sparse(preprocessing: Any) -> None:
    accept_keyword(preprocessing.OneHotEncoder, "sparse", "sparse_output")


def repair_keras(keras: Any) -> None:
    from suiro._src.old_programs.standalone_keras import repair

    repair(keras)
