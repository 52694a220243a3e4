"""Datasets: recipes for sequences of elements."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import Any, NoReturn

from suiro import _engine
from suiro._src.data.functions import FlatFunction
from suiro._src.data.generators import Passes
from suiro._src.data.iterator import Iterator
from suiro._src.data.sparse_batches import batch_with_sparse, rows_with_sparse
from suiro._src.data.structure import (
    Spec,
    Structured,
    assemble,
    flat_parts,
    has_sparse,
    leaves,
    map_leaves,
    require_dense,
    structure_of,
    take_apart,
)
from suiro._src.framework import (
    Tensor,
    TensorShape,
    convert_to_tensor,
    is_tensor,
    name_scope,
    raw,
)
from suiro._src.framework import dtypes as dtypes_lib
from suiro._src.ops import random_ops
from suiro._src.ops.random_ops import counted_as

AUTOTUNE = -1


def engine_seed(seed: Any) -> Any:
    return seed if is_tensor(seed) else random_ops.engine_seed(seed)


def _padded_shape(wanted: Any) -> Any:
    """A tensor, or a list with -1 for the sizes that each batch decides."""
    if is_tensor(wanted):
        return wanted
    if isinstance(wanted, TensorShape) or not hasattr(wanted, "__iter__"):
        shape = TensorShape(wanted)
        if shape.ndims is None:
            return None
        wanted = shape.as_list()
    sizes = (getattr(size, "value", size) if not is_tensor(size) else size for size in wanted)
    return [-1 if size is None else size for size in sizes]


class Options:
    """Hints on how to run a dataset. None changes the elements, which are always in order."""

    def __init__(self) -> None:
        from types import SimpleNamespace

        self.experimental_deterministic: bool | None = None
        self.experimental_optimization = SimpleNamespace(map_vectorization=SimpleNamespace())
        self.experimental_threading = SimpleNamespace()


class Dataset(Structured):
    """A sequence of elements, each a tensor or a nest of them in tuples and dicts."""

    def __init__(self, handle: Tensor, structure: Any) -> None:
        self._handle = handle
        self._structure = structure

    @property
    def _core(self) -> Any:
        """The engine's dataset, whose elements are flat."""
        return _engine.Dataset(self._handle, flat_parts(self._structure))

    def _like(self, core: Any) -> Dataset:
        return Dataset(core.handle(), self._structure)

    def __repr__(self) -> str:
        shapes = repr(map_leaves(lambda spec: str(spec.shape), self._structure)).replace("'", "")
        return f"<Dataset shapes: {shapes}, types: {self.output_types!r}>"

    def __iter__(self) -> NoReturn:
        raise RuntimeError(
            "a Dataset can only be read in a Session: run make_one_shot_iterator().get_next()"
        )

    @staticmethod
    def from_tensors(tensors: Any) -> Dataset:
        """A dataset of one element."""
        with name_scope("tensors"):
            structure, flat = take_apart(tensors)
        return Dataset(_engine.Dataset.from_tensors(flat, None).handle(), structure)

    @staticmethod
    def from_tensor_slices(tensors: Any) -> Dataset:
        """A dataset of the rows of a tensor, or of a nest of tensors."""
        with name_scope("tensors"):
            structure, flat = take_apart(tensors)
        if has_sparse(structure):
            return rows_with_sparse(assemble(structure, flat), Dataset.range)
        return _reshaped(_engine.Dataset.from_tensor_slices(flat, None), structure)

    @staticmethod
    def from_generator(
        generator: Callable[..., Any],
        output_types: Any,
        output_shapes: Any = None,
        args: Any = None,
    ) -> Dataset:
        """A dataset of what `generator(*args)` yields. Each pass calls it anew."""
        if not callable(generator):
            raise TypeError(f"generator must be callable, not {generator!r}; pass the function")
        passes = Passes(generator, structure_of(output_types, output_shapes))
        values = [convert_to_tensor(value) for value in args or ()]
        with counted_as(3):
            return Dataset.range(1).flat_map(
                lambda _: Dataset.from_tensors(passes.start(values)).repeat().map(passes.advance)
            )

    @staticmethod
    def range(*args: Any) -> Dataset:
        """A dataset of int64 numbers. The arguments are those of Python's range."""
        if not 1 <= len(args) <= 3 or any(bound is None for bound in args):
            raise ValueError(f"range takes one to three numbers, not {args}")
        bounds = (*args, None, 1) if len(args) == 1 else (*args, 1)[:3]
        return scalars(_engine.Dataset.range(*bounds, None), dtypes_lib.int64)

    @staticmethod
    def zip(datasets: Any) -> Dataset:
        """A dataset of the elements of a nest of datasets, side by side, until one ends."""
        for dataset in leaves(datasets):
            if not isinstance(dataset, Dataset):
                raise TypeError(f"zip takes a tuple or a dict of datasets, but got {dataset!r}")
        handle = _engine.Dataset.zip([dataset._core for dataset in leaves(datasets)], None).handle()
        return Dataset(handle, map_leaves(lambda dataset: dataset._structure, datasets))

    @staticmethod
    def list_files(
        file_pattern: Any, shuffle: bool | None = None, seed: int | None = None
    ) -> Dataset:
        """A dataset of the names that match the patterns; shuffled unless `shuffle` is False."""
        if shuffle is None or shuffle:
            return scalars(_engine.Dataset.shuffled_files(file_pattern, engine_seed(seed)))
        return scalars(_engine.Dataset.list_files(file_pattern, None))

    def concatenate(self, dataset: Dataset) -> Dataset:
        """These elements, then those of `dataset`."""
        if (self.output_types, self.output_classes) != (
            dataset.output_types,
            dataset.output_classes,
        ):
            raise TypeError(f"cannot concatenate {self} and {dataset}, whose types differ")
        others = iter(leaves(dataset._structure))
        structure = map_leaves(
            lambda s: replace(s, shape=s.shape.most_specific_compatible_shape(next(others).shape)),
            self._structure,
        )
        return Dataset(self._core.concatenate(dataset._core, None).handle(), structure)

    def repeat(self, count: Any = None) -> Dataset:
        """The elements `count` times over; for ever if that is None or -1."""
        return self._like(self._core.repeat(-1 if count is None else count, None))

    def shuffle(
        self, buffer_size: Any, seed: Any = None, reshuffle_each_iteration: bool | None = None
    ) -> Dataset:
        """The elements, each drawn at random from the next `buffer_size`."""
        reshuffle = reshuffle_each_iteration is None or bool(reshuffle_each_iteration)
        return self._like(self._core.shuffle(buffer_size, engine_seed(seed), reshuffle))

    def take(self, count: Any) -> Dataset:
        """The first `count` elements; all for -1."""
        return self._like(self._core.take(count, None))

    def skip(self, count: Any) -> Dataset:
        """The elements after the first `count`; none for -1."""
        return self._like(self._core.skip(count, None))

    def shard(self, num_shards: Any, index: Any) -> Dataset:
        """Every `num_shards`-th element, from `index` on."""
        return self._like(self._core.shard(num_shards, index, None))

    def enumerate(self, start: Any = 0) -> Dataset:
        """Pairs of a position and an element."""
        return Dataset.zip((Dataset.range(start, dtypes_lib.int64.max), self))

    def cache(self, filename: Any = "") -> Dataset:
        """The same elements, kept once a pass has been completed: in memory, or in files."""
        specs = leaves(self._structure)
        positions = accumulate((len(spec.parts()) for spec in specs), initial=0)
        sparse_starts = [start for spec, start in zip(specs, positions) if spec.is_sparse]
        name = os.fspath(filename) if isinstance(filename, os.PathLike) else filename
        return self._like(self._core.cache(name, sparse_starts, None))

    def prefetch(self, buffer_size: Any) -> Dataset:
        """The same elements, with up to `buffer_size` made ahead on another thread."""
        return self._like(
            self._core.prefetch(AUTOTUNE if buffer_size is None else buffer_size, None)
        )

    def batch(self, batch_size: Any, drop_remainder: Any = False) -> Dataset:
        """Runs of `batch_size` elements, stacked."""
        if has_sparse(self._structure):
            return batch_with_sparse(self, batch_size, drop_remainder)
        return _reshaped(self._core.batch(batch_size, drop_remainder, None), self._structure)

    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any,
        padding_values: Any = None,
        drop_remainder: Any = False,
    ) -> Dataset:
        """As batch, after padding to `padded_shapes`, in which None is the batch's longest."""
        require_dense(self._structure, "padded_batch")
        shapes = list(map(_padded_shape, leaves(padded_shapes, self._structure)))
        values = [] if padding_values is None else leaves(padding_values, self._structure)
        core = self._core.padded_batch(batch_size, shapes, values, drop_remainder)
        return _reshaped(core, self._structure)

    def unbatch(self) -> Dataset:
        """The rows of each element."""
        if has_sparse(self._structure):
            is_tuple = isinstance(self._structure, tuple)
            return self.flat_map(
                lambda *parts: rows_with_sparse(parts if is_tuple else parts[0], Dataset.range)
            )
        return _reshaped(self._core.unbatch(None), self._structure)

    def _calling(self, op_type: str, scope: str, function: FlatFunction, *inputs: Any) -> Dataset:
        """Applies an op that the engine has no method for, which calls `function`."""
        arguments = flat_parts(function.structure)
        handle = _engine.Dataset.call_traced(
            op_type, [self._handle, *inputs], scope, arguments, function
        )
        return Dataset(handle, function.result_structure)

    def map(self, map_func: Callable[..., Any], num_parallel_calls: Any = None) -> Dataset:
        """The results of `map_func`, which builds ops on one element, in the elements' order."""
        function = FlatFunction(map_func, self._structure, _read_element)
        return Dataset(
            self._core.map(function, num_parallel_calls).handle(), function.result_structure
        )

    def _map(self, map_func: Callable[..., Any], calls: Any) -> Dataset:
        """Unlike `map`, it moves later seeds on by the same for any `calls`."""
        with counted_as(1, self._handle.graph):
            return self.map(map_func, calls)

    def filter(self, predicate: Callable[..., Any]) -> Dataset:
        """The elements for which `predicate` builds a true scalar."""
        function = FlatFunction(predicate, self._structure, lambda holds: (None, holds))
        return self._like(self._core.filter(function))

    def flat_map(self, map_func: Callable[..., Dataset]) -> Dataset:
        """The elements of the dataset that `map_func` makes of each element, one after another."""
        function = FlatFunction(map_func, self._structure, read_dataset)
        return Dataset(self._core.flat_map(function).handle(), function.result_structure)

    def interleave(
        self,
        map_func: Callable[..., Dataset],
        cycle_length: Any = AUTOTUNE,
        block_length: Any = 1,
        num_parallel_calls: Any = None,
    ) -> Dataset:
        """As flat_map, taking `block_length` elements in turn from `cycle_length` datasets."""
        function = FlatFunction(map_func, self._structure, read_dataset)
        core = self._core.interleave(function, cycle_length, block_length, num_parallel_calls)
        return Dataset(core.handle(), function.result_structure)

    def _interleave(
        self, map_func: Callable[..., Dataset], cycle: Any, block: Any, calls: Any
    ) -> Dataset:
        """Unlike `interleave`, it moves later seeds on by the same for any `calls`."""
        with counted_as(1 + sum(not is_tensor(n) for n in (cycle, block)), self._handle.graph):
            return self.interleave(map_func, cycle, block, calls)

    def window(
        self, size: Any, shift: Any = None, stride: Any = 1, drop_remainder: Any = False
    ) -> Dataset:
        """For each component, datasets of `size` elements `stride` apart, every `shift`-th."""
        from suiro._src.data.stateful import window

        return window(self, size, shift, stride, drop_remainder)

    def reduce(self, initial_state: Any, reduce_func: Callable[[Any, Any], Any]) -> Any:
        """Tensors that are the state after `reduce_func(state, element)` has seen each element."""
        from suiro._src.data.stateful import reduce

        return reduce(self, initial_state, reduce_func)

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        """`transformation_func` of this dataset."""
        result = transformation_func(self)
        if not isinstance(result, Dataset):
            raise TypeError(f"transformation_func must return a Dataset, not {result!r}")
        return result

    def with_options(self, options: Options) -> Dataset:
        """This dataset, since no option changes its elements."""
        return self

    def make_one_shot_iterator(self) -> Iterator:
        """An iterator that needs no initialising, and makes one pass."""
        handle = _engine.Iterator.one_shot_handle(self._core)
        return Iterator(handle, None, self.output_types, self.output_shapes, self.output_classes)

    def make_initializable_iterator(self, shared_name: str | None = None) -> Iterator:
        """An iterator whose `initializer` starts a pass, and may be fed."""
        with self._handle.graph.as_default(), counted_as(5):
            iterator = Iterator.from_structure(
                self.output_types, self.output_shapes, shared_name, self.output_classes
            )
        iterator._initializer = raw.MakeIterator(self._handle, iterator._iterator_resource)
        return iterator


def scalars(core: Any, dtype: Any = dtypes_lib.string) -> Dataset:
    """The engine's dataset `core`, whose elements are single scalars."""
    return Dataset(core.handle(), Spec(dtype, TensorShape([])))


def _reshaped(core: Any, structure: Any) -> Dataset:
    """The engine's dataset `core`, whose elements are dense and nest as `structure` does."""
    shapes = iter(core.shapes())
    return Dataset(core.handle(), map_leaves(lambda s: replace(s, shape=next(shapes)), structure))


def _read_element(result: Any) -> tuple[Any, list[Tensor]]:
    if result is None or isinstance(result, Dataset):
        raise TypeError(f"map_func must return tensors, not {result}; see also flat_map")
    return take_apart(tuple(result) if isinstance(result, list) else result)


def read_dataset(result: Any) -> tuple[Any, Any]:
    """The structure and the engine's form of the dataset that a user's function returned."""
    if not isinstance(result, Dataset):
        raise TypeError(f"the function must return a Dataset, not {result!r}")
    return result._structure, result._core
