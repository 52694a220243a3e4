"""while_loop, and the loops over a tensor's rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro import _engine
from suiro._src.framework import IndexedSlices, Tensor, TensorShape
from suiro._src.ops import nested_values
from suiro._src.ops.tensor_array_ops import TensorArray
from suiro._src.util import nest


def _invariants(variable: Any, shape: Any) -> list[Any]:
    """The shapes of structure.flatten(variable), given `shape` in the same nesting."""
    if nest.is_nested(variable):
        if not nest.is_nested(shape) or len(shape) != len(variable):
            raise ValueError(f"shape_invariants must be nested like loop_vars, not as {shape!r}")
        keys = sorted(variable) if isinstance(variable, dict) else range(len(variable))
        return [each for key in keys for each in _invariants(variable[key], shape[key])]
    if not isinstance(shape, TensorShape):
        raise ValueError(f"a shape invariant must be a TensorShape, not {shape!r}")
    if isinstance(variable, TensorArray):
        return [None]
    if isinstance(variable, IndexedSlices):
        return [shape, shape[:1], [shape.ndims]][: len(nested_values.parts(variable))]
    return [shape]


def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Any = None,
    return_same_structure: bool = False,
) -> Any:
    """Replaces `loop_vars` by `body(*loop_vars)` for as long as `cond(*loop_vars)` is true."""
    nested_values.require_callable(cond=cond, body=body)
    if not isinstance(loop_vars, (list, tuple)):
        raise TypeError(f"loop_vars must be a list or tuple, not {loop_vars!r}")
    if any(leaf is None for leaf in nest.flatten(loop_vars)):
        raise ValueError(f"a loop variable cannot be None: {loop_vars!r}")
    returned: Any = None

    def flat_body(values: list[Tensor]) -> list[Any]:
        nonlocal returned
        returned = body(*nested_values.rebuild(loop_vars, values))
        is_bare = len(loop_vars) == 1 and maximum_iterations is not None
        if not isinstance(returned, (list, tuple)) or (is_bare and len(returned) != 1):
            returned = [returned]
        what = "while_loop's loop_vars and what its body returns"
        nested_values.require_alike(list(loop_vars), list(returned), what)
        return nested_values.flatten(returned)

    shapes = [] if shape_invariants is None else _invariants(loop_vars, shape_invariants)
    results = _engine.while_loop(
        lambda values: cond(*nested_values.rebuild(loop_vars, values)),
        flat_body,
        nested_values.flatten(loop_vars),
        _engine.LoopOptions(shapes, maximum_iterations, bool(back_prop), parallel_iterations),
        name,
    )
    last = nested_values.rebuild(returned, results)
    is_single = len(results) == 1 if maximum_iterations is None else len(loop_vars) == 1
    return last[0] if is_single and not return_same_structure else last


def _options(reverse: bool, back_prop: bool, infer_shape: bool, parallel: int | None) -> Any:
    parallel = 10 if parallel is None else parallel
    return _engine.SequenceOptions(bool(reverse), bool(back_prop), bool(infer_shape), parallel)


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
) -> Any:
    """Stacks `fn` of each row of `elems`. Give `dtype` if the results differ from the rows."""
    nested_values.require_callable(fn=fn)
    model = elems if dtype is None else dtype

    def flat_fn(rows: list[Tensor]) -> list[Any]:
        result = fn(nest.pack_sequence_as(elems, rows))
        what = f"what map_fn's fn returns and its {'elems' if dtype is None else 'dtype'}"
        nested_values.require_alike(result, model, what)
        return nest.flatten(result)

    dtypes = [] if dtype is None else nest.flatten(dtype)
    options = _options(False, back_prop, infer_shape, parallel_iterations)
    results = _engine.map_fn(flat_fn, nest.flatten(elems), dtypes, options, name)
    return nest.pack_sequence_as(model, results)


def _accumulate(sweep: Any, fn: Any, elems: Any, initializer: Any, options: Any, name: Any) -> Any:
    nested_values.require_callable(fn=fn)
    model = elems if initializer is None else initializer

    def flat_fn(state: list[Tensor], rows: list[Tensor]) -> list[Any]:
        result = fn(nest.pack_sequence_as(model, state), nest.pack_sequence_as(elems, rows))
        nested_values.require_alike(result, model, "what fn returns and the state that it is given")
        return nest.flatten(result)

    initial = [] if initializer is None else nest.flatten(initializer)
    results = sweep(flat_fn, nest.flatten(elems), initial, options, name)
    return nest.pack_sequence_as(model, results)


def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Stacks every state as `state = fn(state, row)` goes over the rows of `elems`."""
    options = _options(reverse, back_prop, infer_shape, parallel_iterations)
    return _accumulate(_engine.scan, fn, elems, initializer, options, name)


def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """The last state as `state = fn(state, row)` goes over the rows of `elems`."""
    options = _options(False, back_prop, True, parallel_iterations)
    return _accumulate(_engine.fold, fn, elems, initializer, options, name)


def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """As foldl, from the last row to the first."""
    options = _options(True, back_prop, True, parallel_iterations)
    return _accumulate(_engine.fold, fn, elems, initializer, options, name)
