"""Calling Python from a graph, and showing and checking values as it runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from suiro import _engine
from suiro._src.framework import (
    DType,
    Operation,
    Tensor,
    errors,
    get_default_graph,
    name_scope,
    raw,
)
from suiro._src.framework.scopes import graph_of
from suiro._src.ops.basic_ops import with_dependencies

_ERROR_CODES = (
    ((ValueError, TypeError), errors.INVALID_ARGUMENT),
    (StopIteration, errors.OUT_OF_RANGE),
    (MemoryError, errors.RESOURCE_EXHAUSTED),
    (NotImplementedError, errors.UNIMPLEMENTED),
)


def _failure(error: Exception) -> tuple[int, str]:
    import traceback

    code = next((code for kinds, code in _ERROR_CODES if isinstance(error, kinds)), errors.UNKNOWN)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = f"{type(error).__name__}: {error}\n  raised at {frame.filename}:{frame.lineno}"
    return getattr(error, "error_code", code), message.encode(errors="replace").decode()


def _as_array(value: Any, dtype: DType) -> np.ndarray:
    # NumPy's own string types would drop final NULs, and give an empty list the type of a real.
    array = np.asarray(value, object if dtype.name == "string" else None)
    if array.dtype == object and not all(isinstance(item, (str, bytes)) for item in array.flat):
        raise TypeError(f"the function returned {value!r}, which is no {dtype.name} array")
    return array


def _for_the_engine(func: Callable[..., Any]) -> Callable[..., Any]:
    def call(arguments: list[Any], dtypes: list[DType]) -> list[np.ndarray] | tuple[int, str]:
        try:
            result = func(*arguments)
            if result is None or (not dtypes and not isinstance(result, (list, tuple))):
                return []
            values = result if isinstance(result, (list, tuple)) else [result]
            if len(values) != len(dtypes):
                raise ValueError(f"the function returned {len(values)} values, not {len(dtypes)}")
            return [_as_array(value, dtype) for value, dtype in zip(values, dtypes)]
        except Exception as error:
            return _failure(error)

    return call


def py_func(
    func: Callable[..., Any], inp: Any, Tout: Any, stateful: bool = True, name: str | None = None
) -> Any:
    """An op that calls `func` on `inp`, as arrays, for results of the types `Tout`."""
    if not callable(func):
        raise TypeError(f"func must be callable, not {func!r}")
    if not isinstance(inp, (list, tuple)):
        raise TypeError(f"inp must be a list of tensors, not {inp!r}")
    graph = graph_of(inp)
    call = _for_the_engine(func)
    graph._callbacks.append(call)
    is_list = isinstance(Tout, (list, tuple))
    with graph.as_default():
        results = (raw.PyFunc if stateful else raw.PyFuncStateless)(
            inp,
            token=_engine.register_host_function(graph, call),
            Tout=Tout if is_list else [Tout],
            name=name,
        )
    if is_list and not Tout:
        return graph.get_operations()[-1]
    return results if is_list else results[0]


def numpy_function(func: Callable[..., Any], inp: Any, Tout: Any, name: str | None = None) -> Any:
    """The same as py_func."""
    return py_func(func, inp, Tout, name=name)


def Print(
    input_: Any,
    data: Any,
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """The value of `input_`. Computing it writes `message` and `data` to standard error."""
    return raw.Print(input_, data, message=message, first_n=first_n, summarize=summarize, name=name)


def Assert(
    condition: Any, data: Any, summarize: int | None = None, name: str | None = None
) -> Operation:
    """An op that fails, showing `data`, unless `condition` is true."""
    return _engine.assert_that(condition, data, 3 if summarize is None else summarize, name)


def check_numerics(tensor: Any, message: str, name: str | None = None) -> Tensor:
    """The value of `tensor`. Computing it fails if that holds a NaN or an infinity."""
    return raw.CheckNumerics(tensor, message=message, name=name)


def verify_tensor_all_finite(
    t: Any = None,
    msg: str | None = None,
    name: str | None = None,
    x: Any = None,
    message: str | None = None,
) -> Tensor:
    """As check_numerics, but the gradient is not checked."""
    tensor = t if x is None else x
    with name_scope(name, "VerifyFinite", [tensor]):
        return with_dependencies([check_numerics(tensor, message or msg or "")], tensor)


def add_check_numerics_ops() -> Operation:
    """An op that checks every real tensor built so far, inside conds and loops too."""
    return _engine.add_check_numerics_ops(get_default_graph())


def timestamp(name: str | None = None) -> Tensor:
    """The seconds since 1970 at the moment when the node runs, as a float64."""
    return raw.Timestamp(name=name)
