"""What `suiro run` serves as `horovod.keras` and `horovod.tensorflow.keras`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

from suiro._src.framework import Graph, Tensor
from suiro._src.framework.session import Session
from suiro._src.horovod import collectives
from suiro._src.horovod.collectives import Average, Reducer
from suiro._src.horovod.compression import Compression
from suiro._src.horovod.keras import callbacks
from suiro._src.horovod.training import combined_gradients
from suiro._src.keras import optimizers
from suiro._src.util import nest


def _distributed(base: type, name: str | None, reducer: Reducer, sparse_as_dense: bool) -> Any:
    """A subclass with the name of `base`, so that a saved model also loads without Horovod."""

    usual: Any = base
    scope = name or f"Distributed{base.__name__}"

    def get_gradients(self: Any, loss: Any, params: Any) -> list[Any]:
        pairs = list(zip(usual.get_gradients(self, loss, params), nest.flatten(params)))
        return combined_gradients(pairs, reducer, sparse_as_dense, scope)

    def _compute_gradients(self: Any, *args: Any, **kwargs: Any) -> list[Any]:
        pairs = usual._compute_gradients(self, *args, **kwargs)
        combined = combined_gradients(pairs, reducer, sparse_as_dense, scope)
        return [(gradient, variable) for gradient, (_, variable) in zip(combined, pairs)]

    methods = {each.__name__: each for each in (get_gradients, _compute_gradients)}
    return type(base.__name__, (base,), methods)


def DistributedOptimizer(
    optimizer: Any,
    name: str | None = None,
    device_dense: str = "",
    device_sparse: str = "",
    compression: Any = Compression.none,
    sparse_as_dense: bool = False,
    op: int = Average,
) -> Any:
    """A Keras optimizer like `optimizer`, which steps along the average of all ranks' gradients."""
    if not hasattr(optimizer, "get_updates") or type(optimizer).__name__ == "TFOptimizer":
        raise ValueError(
            f"optimizer must be one of Keras's, not {optimizer!r}; wrap a tf.train.Optimizer with "
            "horovod.tensorflow.DistributedOptimizer"
        )
    reducer = Reducer(None, op, compression, 1, 1)
    kind = _distributed(type(optimizer), name, reducer, sparse_as_dense)
    return kind.from_config(optimizer.get_config())


def load_model(
    filepath: Any,
    custom_optimizers: Iterable[type] | None = None,
    custom_objects: dict[str, Any] | None = None,
    compression: Any = Compression.none,
) -> Any:
    """Keras's `load_model`, with the optimizer made a DistributedOptimizer and its state kept."""
    reducer = Reducer(None, Average, compression, 1, 1)
    if _is_for_standalone_keras(filepath):
        keras = sys.modules["keras"]
        load, kinds = keras.models.load_model, keras.optimizers.Optimizer.__subclasses__()
    else:
        from suiro._src.keras.saving.models import load_model as load

        kinds = list(optimizers.lookup.BUILT_IN.values())
    objects = {
        spelling: _distributed(kind, None, reducer, False)
        for kind in [*kinds, *(custom_optimizers or ())]
        for spelling in (kind.__name__, kind.__name__.lower())
    }
    return load(filepath, custom_objects=objects | (custom_objects or {}))


def _is_for_standalone_keras(filepath: Any) -> bool:
    """It is if the program has imported that, unless tf.keras wrote the file."""
    import h5py

    with h5py.File(filepath, "r") as file:
        return "keras" in sys.modules and "-tf" not in str(file.attrs.get("keras_version"))


def _at_once(build: Callable[[], Tensor]) -> Any:
    with Session(graph=Graph()) as session:
        return session.run(build())


def allreduce(
    value: Any, name: str | None = None, average: bool | None = None, op: int | None = None
) -> Any:
    """The average of the ranks' arrays or numbers, or what `op` says."""
    return _at_once(lambda: collectives.allreduce(value, average, op=op, name=name))


def allgather(value: Any, name: str | None = None) -> Any:
    """The ranks' arrays, joined along their first axis."""
    return _at_once(lambda: collectives.allgather(value, name))


def broadcast(value: Any, root_rank: int, name: str | None = None) -> Any:
    """The array or number of `root_rank`."""
    return _at_once(lambda: collectives.broadcast(value, root_rank, name))


broadcast_global_variables = callbacks.broadcast_global_variables
