"""The ops that all ranks run together."""

from __future__ import annotations

import pickle
from collections.abc import Iterable
from typing import Any

import numpy as np

from suiro import _engine
from suiro._src.framework import Graph, Operation, Tensor
from suiro._src.framework.session import Session
from suiro._src.horovod.compression import Compression
from suiro._src.horovod.job import rank
from suiro._src.variables.variable_collections import global_variables

Average, Sum, Adasum, Min, Max, Product = range(6)


class Reducer:
    """Turns the arguments of an allreduce into the engine's."""

    def __init__(
        self, average: bool | None, op: int | None, compression: Any, before: float, after: float
    ) -> None:
        if op is None:
            op = Average if average is None or average else Sum
        elif average is not None:
            raise ValueError("give either op or average, not both")
        if op == Adasum:
            raise NotImplementedError("suiro does not support Adasum; use op=hvd.Average")
        if op not in (Average, Sum, Min, Max, Product):
            raise ValueError(f"op must be hvd.Average, Sum, Min, Max or Product, not {op!r}")
        is_fp16 = compression is Compression.fp16
        own = None if is_fp16 or compression is Compression.none else compression
        self._settings = (op, is_fp16, before, after, own)

    def options(self) -> Any:
        return _engine.Horovod.Options(*self._settings)


def allreduce(
    tensor: Any,
    average: bool | None = None,
    device_dense: str = "",
    device_sparse: str = "",
    compression: Any = Compression.none,
    op: int | None = None,
    prescale_factor: float = 1.0,
    postscale_factor: float = 1.0,
    name: str | None = None,
) -> Any:
    """The average of the ranks' tensors, or what `op` says. IndexedSlices are gathered."""
    if tensor is None:
        raise ValueError("None cannot be reduced; skip the variables that have no gradient")
    reducer = Reducer(average, op, compression, prescale_factor, postscale_factor)
    return _engine.Horovod.allreduce(tensor, reducer.options(), name)


def grouped_allreduce(
    tensors: Iterable[Any],
    average: bool | None = None,
    device_dense: str = "",
    device_sparse: str = "",
    compression: Any = Compression.none,
    op: int | None = None,
    prescale_factor: float = 1.0,
    postscale_factor: float = 1.0,
    name: str | None = None,
) -> list[Any]:
    """An allreduce of each of `tensors`, with the small ones fused into buckets."""
    reducer = Reducer(average, op, compression, prescale_factor, postscale_factor)
    return _engine.Horovod.grouped_allreduce(list(tensors), reducer.options(), name)


def allgather(tensor: Any, name: str | None = None) -> Tensor:
    """The ranks' tensors, joined along their first axis, on which alone they may differ."""
    return _engine.Horovod.allgather(tensor, name)


def broadcast(tensor: Any, root_rank: int, name: str | None = None) -> Tensor:
    """The tensor of `root_rank`. The other ranks give one of the same shape and type."""
    return _engine.Horovod.broadcast(tensor, root_rank, name)


def broadcast_variables(variables: Iterable[Any], root_rank: int) -> Operation:
    """An op that gives each variable the value that it has on `root_rank`."""
    return _engine.Horovod.broadcast_variables(list(variables), root_rank, None)


def broadcast_global_variables(root_rank: int) -> Operation:
    """`broadcast_variables` of the global variables that there are now."""
    return broadcast_variables(global_variables(), root_rank)


def allgather_object(obj: Any, session: Any = None, name: str | None = None) -> list[Any]:
    """Every rank's `obj`, which is pickled. It runs at once, and adds nothing to the graph."""
    pickled = np.frombuffer(pickle.dumps(obj), np.uint8)
    name = name or "object"
    with Session(graph=Graph()) as own:
        sizes, joined = own.run(
            [allgather([pickled.size], f"{name}/size"), allgather(pickled, name)]
        )
    return [pickle.loads(part.tobytes()) for part in np.split(joined, np.cumsum(sizes)[:-1])]


def broadcast_object(
    obj: Any, root_rank: int = 0, session: Any = None, name: str | None = None
) -> Any:
    """The `obj` of `root_rank`, pickled. It runs at once, and adds nothing to the graph."""
    pickled = np.frombuffer(pickle.dumps(obj if rank() == root_rank else None), np.uint8)
    name = name or "object"
    with Session(graph=Graph()) as own:
        size = own.run(broadcast(np.int64(pickled.size), root_rank, f"{name}/size"))
        sent = pickled if rank() == root_rank else np.zeros(size, np.uint8)
        return pickle.loads(own.run(broadcast(sent, root_rank, name)).tobytes())
