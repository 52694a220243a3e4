"""The fetches and feeds that Session.run does not recognise, reduced to ones that it does."""

from __future__ import annotations

from collections.abc import Callable, Mapping, ValuesView
from operator import itemgetter
from typing import Any, NoReturn

from suiro._src.framework.conversion import describe, is_tensor
from suiro._src.framework.graph import Graph
from suiro._src.framework.tensor import IndexedSlices, IndexedSlicesValue, Tensor
from suiro._src.util import nest

# For a library's class, the functions that expand a fetch and a feed of it.
_expansions: dict[type, tuple[Any, Any]] = {}


def register_session_run_conversion_functions(
    tensor_type: type,
    fetch_function: Any,
    feed_function: Any = None,
    feed_function_for_partial_run: Any = None,
) -> None:
    """Lets a class be fetched and fed, by functions like `expand_fetch` and `expand_feed`."""
    if any(issubclass(known, tensor_type) for known in _expansions):
        raise ValueError(f"{tensor_type.__name__} has such functions already")
    _expansions[tensor_type] = fetch_function, feed_function


def _expansions_of(value: Any) -> tuple[Any, Any]:
    kinds = (kind for kind in reversed(_expansions) if isinstance(value, kind))
    return next((_expansions[kind] for kind in kinds), (None, None))


def _components(slices: IndexedSlices) -> list[Any]:
    dense_shape = [] if slices.dense_shape is None else [slices.dense_shape]
    return [slices.values, slices.indices, *dense_shape]


def expand_fetch(graph: Graph, fetch: Any) -> tuple[list[Any], Callable[[list[Any]], Any]]:
    """Simpler fetches, and the function that makes `fetch`'s value of theirs."""
    if _expansions and (expand := _expansions_of(fetch)[0]):
        parts, rebuild = expand(fetch)
        return list(parts), rebuild
    if isinstance(fetch, (list, tuple)):
        return list(fetch), type(fetch)
    if isinstance(fetch, ValuesView):
        return list(fetch), list
    if isinstance(fetch, Mapping):
        keys = list(fetch)
        return [fetch[key] for key in keys], lambda got: nest.mapping_like(fetch, zip(keys, got))
    if isinstance(fetch, IndexedSlices):
        return _components(fetch), lambda got: IndexedSlicesValue(*[*got, None][:3])
    if hasattr(type(fetch), "_value_type"):  # A SparseTensor.
        return list(fetch._components), fetch._value_type._make
    if hasattr(type(fetch), "__attrs_attrs__"):
        parts = [getattr(fetch, field.name) for field in fetch.__attrs_attrs__]
        return parts, lambda got: type(fetch)(*got)
    try:
        return [graph.as_graph_element(fetch)], itemgetter(0)
    except TypeError:
        raise TypeError(
            f"cannot fetch {describe(fetch)}: a fetch is a Tensor, an Operation, a Variable or a "
            f"name. {_likely_cause(fetch)}".rstrip()
        ) from None
    except (KeyError, ValueError) as error:
        if graph.version == 0:
            raise RuntimeError(
                f"cannot fetch {describe(fetch)}: the Session's graph is empty"
            ) from None
        raise ValueError(f"cannot fetch {describe(fetch)}: {error.args[0]}") from None


def _likely_cause(fetch: Any) -> str:
    if fetch is None:
        return "A gradient is None where the result does not depend on the input."
    if hasattr(fetch, "__array__"):
        return "Was the tensor's Python name reused for its value, as in `loss = sess.run(loss)`?"
    return ""


def as_feed_dict(feeds: Any) -> dict[Any, Any]:
    """`feeds`, which is not a dict, as one."""
    if hasattr(feeds, "items"):
        return dict(feeds.items())
    if isinstance(feeds, (list, tuple)) and not feeds:
        return {}
    raise TypeError(f"feed_dict must be a dict from tensors to values, not {describe(feeds)}")


def expand_feed(graph: Graph, key: Any, value: Any) -> list[tuple[Tensor, Any]]:
    """The tensors that `key` stands for, each with its part of `value`."""
    if _expansions and (expand := _expansions_of(key)[1]):
        return [pair for part in expand(key, value) for pair in expand_feed(graph, *part)]
    if isinstance(key, IndexedSlices):
        key = tuple(_components(key))
        value = value[: len(key)]
    if hasattr(type(key), "_value_type"):  # A SparseTensor.
        key = key._components
    if isinstance(key, tuple):
        if not hasattr(value, "__len__") or len(value) != len(key):
            raise ValueError(f"a feed's key has {len(key)} parts, but not {describe(value)}")
        return [pair for parts in zip(key, value) for pair in expand_feed(graph, *parts)]
    key = getattr(key, "_feed_target", key)
    try:
        return [(graph.as_graph_element(key, allow_operation=False), value)]
    except TypeError:
        raise TypeError(
            f"cannot feed to {describe(key)}: a key of feed_dict is a Tensor or a name. Was the "
            "placeholder's Python name reused for its data, as in `x, y = next_batch()`?"
        ) from None
    except (KeyError, ValueError) as error:
        raise TypeError(f"cannot feed to {describe(key)}: {error.args[0]}") from None


def refuse_feed(target: Tensor, value: Any, cause: BaseException) -> NoReturn:
    """Raises the error for a `value` whose conversion raised `cause`."""
    if not isinstance(cause, (TypeError, ValueError, OverflowError)):
        raise cause
    start = f"cannot feed {describe(value)} to the {target.dtype.name} tensor '{target.name}'"
    if is_tensor(value):
        raise TypeError(f"{start}: feed numbers, strings or arrays, such as sess.run(tensor) gives")
    raise (ValueError if isinstance(cause, ValueError) else TypeError)(f"{start}: {cause}")
