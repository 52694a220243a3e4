"""Datasets that remember earlier elements or choose among inputs, and reading a dataset whole."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from suiro import _engine
from suiro._src.data.dataset import Dataset, engine_seed
from suiro._src.data.functions import FlatFunction
from suiro._src.data.iterator import flat_attrs
from suiro._src.data.structure import Spec, assemble, leaves, map_leaves, require_dense, take_apart
from suiro._src.framework import (
    Tensor,
    TensorShape,
    convert_to_tensor,
    dtypes,
    get_default_graph,
    get_static_value,
    raw,
)
from suiro._src.ops import array_ops, stateless_random_ops, unary_ops

if TYPE_CHECKING:
    from collections.abc import Iterator

    from suiro._src.data.transformations import Transformation


def _widened(state: Any, result: Any) -> Any:
    """The structure that fits both the state before a step and the one after it."""
    results = iter(leaves(result, state))

    def widen(old: Spec) -> Spec:
        new = next(results)
        if not isinstance(new, Spec) or (new.dtype, new.is_sparse) != (old.dtype, old.is_sparse):
            raise TypeError(f"the state starts as {old}, so it cannot become {new}")
        return replace(old, shape=old.shape.most_specific_compatible_shape(new.shape))

    return map_leaves(widen, state)


def _shapes(structure: Any) -> list[str]:
    return [str(spec.shape) for spec in leaves(structure)]


def scan(initial_state: Any, scan_func: Callable[[Any, Any], Any]) -> Transformation:
    """Maps with a memory: `scan_func(state, element)` gives the next state and an element."""

    def read(result: Any) -> tuple[Any, list[Tensor]]:
        if not isinstance(result, (tuple, list)) or len(result) != 2:
            raise TypeError(f"scan_func must return a state and an element, not {result!r}")
        return take_apart(tuple(result))

    def transform(dataset: Dataset) -> Dataset:
        state, start = take_apart(initial_state)
        while True:
            given = state, dataset._structure
            function = FlatFunction(scan_func, given, read)
            steps = dataset._calling("ScanDataset", "Dataset_scan", function, start)
            state = _widened(state, steps._structure[0])
            if _shapes(state) == _shapes(given[0]):
                return Dataset(steps._handle, steps._structure[1])

    return transform


def reduce(dataset: Dataset, initial_state: Any, reduce_func: Callable[[Any, Any], Any]) -> Any:
    states = dataset.apply(scan(initial_state, lambda *both: (reduce_func(*both),) * 2))
    every = Dataset.from_tensors(initial_state).concatenate(states)
    last = raw.DatasetToLastElement(every._handle, **flat_attrs(every._structure))
    return assemble(every._structure, last)


def get_single_element(dataset: Dataset) -> Any:
    """Tensors that are the dataset's only element. Each run reads it anew."""
    if not isinstance(dataset, Dataset):
        raise TypeError(f"expected a Dataset, not {dataset!r}")
    only = raw.DatasetToSingleElement(dataset._handle, **flat_attrs(dataset._structure))
    return assemble(dataset._structure, only)


def take_while(predicate: Callable[..., Any]) -> Transformation:
    """Ends before the first element for which `predicate` builds a false scalar."""

    def transform(dataset: Dataset) -> Dataset:
        def read(holds: Any) -> tuple[Any, list[Tensor]]:
            return dataset._structure, [_engine.Dataset.checked_condition(holds)]

        function = FlatFunction(predicate, dataset._structure, read)
        return dataset._calling("TakeWhileDataset", "Dataset_take_while", function)

    return transform


@dataclass(frozen=True)
class _Window(Spec):
    """A leaf that is itself a dataset, of `rows`."""

    rows: Any = None

    def assemble(self, tensors: Iterator[Tensor]) -> Dataset:
        return Dataset(next(tensors), self.rows)


def window(dataset: Dataset, size: Any, shift: Any, stride: Any, drop_remainder: Any) -> Dataset:
    require_dense(dataset._structure, "window")
    shift = size if shift is None else shift
    return Dataset(
        raw.WindowDataset(dataset._handle, size, shift, stride, drop_remainder),
        map_leaves(
            lambda spec: _Window(dtypes.resource, TensorShape([]), rows=spec), dataset._structure
        ),
    )


def sliding_window_batch(
    window_size: Any, stride: Any = None, window_shift: Any = None, window_stride: Any = 1
) -> Transformation:
    """Batches of `window_size` elements, each starting `window_shift`, or `stride`, later."""
    if stride is not None and window_shift is not None:
        raise ValueError("give only one of stride and window_shift")
    shift = next(each for each in (stride, window_shift, 1) if each is not None)

    def transform(dataset: Dataset) -> Dataset:
        def stack(*parts: Any) -> Dataset:
            whole = parts if type(dataset._structure) is tuple else parts[0]
            return Dataset.zip(whole).batch(window_size)

        return window(dataset, window_size, shift, window_stride, True).flat_map(stack)

    return transform


def RandomDataset(seed: Any = None) -> Dataset:
    """An endless dataset of random int64 numbers below 2**32."""
    seeds = _engine.Dataset.seeds_for(engine_seed(seed), get_default_graph())
    return Dataset(raw.RandomDataset(*seeds), Spec(dtypes.int64, TensorShape([])))


def choose_from_datasets(datasets: Any, choice_dataset: Dataset) -> Dataset:
    """The next element of the dataset that each choice numbers. Those that end are skipped."""
    choice = choice_dataset._structure
    if (
        not isinstance(choice, Spec)
        or choice.dtype != dtypes.int64
        or choice.shape.ndims not in (0, None)
    ):
        raise TypeError(f"the choices must be int64 scalars, not those of {choice_dataset}")
    if not datasets:
        raise ValueError("there must be at least one dataset that can be chosen")
    first, *rest = datasets
    structure = first._structure
    for other in rest:
        structure = _widened(structure, other._structure)
    handles = [each._handle for each in (first, *rest)]
    return Dataset(raw.DirectedInterleaveDataset(choice_dataset._handle, handles), structure)


def sample_from_datasets(datasets: Any, weights: Any = None, seed: Any = None) -> Dataset:
    """Elements of datasets drawn at random, by a vector of `weights` or a dataset of them."""
    datasets = list(datasets)
    if not isinstance(weights, Dataset):
        vector = convert_to_tensor([1.0] * len(datasets) if weights is None else weights)
        if not vector.dtype.is_floating:
            raise TypeError(f"weights must be floats, not {vector.dtype.name}")
        if not vector.shape.is_compatible_with([len(datasets)]):
            raise ValueError(
                f"{len(datasets)} datasets cannot have weights of shape {vector.shape}"
            )
        known = get_static_value(vector)
        if known is not None:
            # One that is never drawn would never end, and neither would the result.
            datasets = [each for each, share in zip(datasets, known) if share != 0]
            vector = known[known != 0]
        weights = Dataset.from_tensors(vector).repeat()

    def draw(shares: Tensor, pair: Tensor) -> Tensor:
        return stateless_random_ops.stateless_multinomial(
            unary_ops.log(array_ops.reshape(shares, [1, -1])), 1, pair
        )[0, 0]

    choices = Dataset.zip((weights, RandomDataset(seed).batch(2))).map(draw)
    return choose_from_datasets(datasets, choices)
