"""Datasets: recipes for sequences of elements."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

from suiro._src.data.functions import constants_for, nodes_for_seeds, trace
from suiro._src.data.generators import Passes
from suiro._src.data.iterator import Iterator
from suiro._src.data.sparse_batches import batch_with_sparse, rows_with_sparse
from suiro._src.data.structure import (
    Spec,
    Structured,
    assemble,
    has_sparse,
    leaves,
    map_leaves,
    structure_of,
    take_apart,
    with_shapes,
)
from suiro._src.framework import (
    Tensor,
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    get_static_value,
    is_tensor,
    name_scope,
    raw,
)
from suiro._src.framework import dtypes as dtypes_lib
from suiro._src.ops import array_ops, basic_ops, cast_ops, indexing_ops, math_ops, random_ops
from suiro._src.ops.debug_ops import Assert
from suiro._src.ops.random_ops import counted_as

AUTOTUNE = -1


def _batch_dimension(batch_size: Any, drop_remainder: Any) -> TensorShape:
    return TensorShape([get_static_value(batch_size) if get_static_value(drop_remainder) else None])


def _count(calls: Any) -> Any:
    return cast_ops.cast(calls, dtypes_lib.int64) if isinstance(calls, Tensor) else calls


def seeds_for(seed: Any) -> list[Any]:
    """Two zeros ask for an unpredictable order, so a seed that is given never comes to that."""
    if not is_tensor(seed):
        return [each or 0 for each in random_ops.get_seed(seed)]
    first = random_ops.get_seed(1)[0]
    return [
        first,
        seed if first else indexing_ops.where(math_ops.equal(seed, 0), seed + (2**31 - 1), seed),
    ]


def _padded_shape(wanted: Any, spec: Spec) -> tuple[Any, TensorShape]:
    """A vector with -1 for the sizes that each batch decides, and the shape it stands for."""
    known = get_static_value(wanted)
    if known is None and wanted is not None:
        return cast_ops.cast(wanted, dtypes_lib.int64), TensorShape(
            [None] * wanted.shape.as_list()[0]
        )
    if isinstance(known, (list, tuple)) and any(map(is_tensor, known)):
        sizes = [cast_ops.cast(-1 if size is None else size, dtypes_lib.int64) for size in known]
        return array_ops.stack(sizes), TensorShape([None] * len(sizes))
    if not isinstance(known, TensorShape) and hasattr(known, "__iter__"):
        known = [None if size == -1 else size for size in known]
    shape = TensorShape(known)
    if shape.ndims is None or spec.shape.ndims not in (None, shape.ndims):
        raise ValueError(f"a component of shape {spec.shape} cannot be padded to {shape}")
    sizes = [-1 if size is None else size for size in shape.as_list()]
    return basic_ops.constant(sizes, dtypes_lib.int64, [len(sizes)]), shape


def _padding(value: Any, spec: Spec) -> Tensor:
    if value is None:
        value = "" if spec.dtype == dtypes_lib.string else spec.dtype.as_numpy_dtype(0)
    padding = convert_to_tensor(value, preferred_dtype=spec.dtype)
    if padding.dtype != spec.dtype:
        raise TypeError(f"a {spec.dtype.name} component cannot be padded with {value!r}")
    padding.shape.assert_has_rank(0)
    return padding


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
        return Dataset(raw.TensorDataset(flat), structure)

    @staticmethod
    def from_tensor_slices(tensors: Any) -> Dataset:
        """A dataset of the rows of a tensor, or of a nest of tensors."""
        with name_scope("tensors"):
            structure, flat = take_apart(tensors)
        if has_sparse(structure):
            return rows_with_sparse(assemble(structure, flat), Dataset.range)
        rows = with_shapes(structure, "from_tensor_slices", lambda s: s.with_rank_at_least(1)[1:])
        if len({tensor.shape[:1].num_elements() for tensor in flat} - {None}) > 1:
            shapes = ", ".join(str(tensor.shape) for tensor in flat)
            raise ValueError(
                f"all components must have as many rows, but their shapes are {shapes}"
            )
        return Dataset(raw.TensorSliceDataset(flat), rows)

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
        if not 1 <= len(args) <= 3:
            raise ValueError(f"range takes one to three arguments, not {len(args)}")
        bounds = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
        return Dataset(raw.RangeDataset(*bounds), Spec(dtypes_lib.int64, TensorShape([])))

    @staticmethod
    def zip(datasets: Any) -> Dataset:
        """A dataset of the elements of a nest of datasets, side by side, until one ends."""
        for dataset in leaves(datasets):
            if not isinstance(dataset, Dataset):
                raise TypeError(f"zip takes a tuple or a dict of datasets, but got {dataset!r}")
        handle = raw.ZipDataset([dataset._handle for dataset in leaves(datasets)])
        return Dataset(handle, map_leaves(lambda dataset: dataset._structure, datasets))

    @staticmethod
    def list_files(
        file_pattern: Any, shuffle: bool | None = None, seed: int | None = None
    ) -> Dataset:
        """A dataset of the names that match the patterns; shuffled unless `shuffle` is False."""
        with name_scope("list_files"), counted_as(15 + constants_for(file_pattern)):
            pattern = convert_to_tensor(file_pattern, dtypes_lib.string)
            names = raw.MatchingFiles(pattern)
            count = array_ops.size(names, out_type=dtypes_lib.int64)
            with control_dependencies([Assert(count > 0, ["no file matches", pattern])]):
                dataset = Dataset.from_tensor_slices(basic_ops.identity(names))
        if shuffle is not None and not shuffle:
            return dataset
        with counted_as(7):
            size = math_ops.maximum(count, 1)
        return dataset.shuffle(size, seed)

    def _then(self, op: Any, *inputs: Any, **attrs: Any) -> Dataset:
        return Dataset(op(self._handle, *inputs, **attrs), self._structure)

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
        return Dataset(raw.ConcatenateDataset(self._handle, dataset._handle), structure)

    def repeat(self, count: Any = None) -> Dataset:
        """The elements `count` times over; for ever if that is None or -1."""
        count = -1 if count is None else count
        last = self._handle.op
        if last.type == "ShuffleDataset" and last.get_attr("reshuffle_each_iteration"):
            # TensorFlow merges the two, and that decides the seeded order.
            return Dataset(raw.ShuffleAndRepeatDataset(*last.inputs, count), self._structure)
        return self._then(raw.RepeatDataset, count)

    def shuffle(
        self, buffer_size: Any, seed: Any = None, reshuffle_each_iteration: bool | None = None
    ) -> Dataset:
        """The elements, each drawn at random from the next `buffer_size`."""
        buffer_size = convert_to_tensor(buffer_size, dtypes_lib.int64, "buffer_size")
        with counted_as(nodes_for_seeds(seed) + 1):
            seeds = seeds_for(seed)
            return self._then(
                raw.ShuffleDataset,
                buffer_size,
                *seeds,
                reshuffle_each_iteration=reshuffle_each_iteration,
            )

    def take(self, count: Any) -> Dataset:
        """The first `count` elements; all for -1."""
        return self._then(raw.TakeDataset, count)

    def skip(self, count: Any) -> Dataset:
        """The elements after the first `count`; none for -1."""
        return self._then(raw.SkipDataset, count)

    def shard(self, num_shards: Any, index: Any) -> Dataset:
        """Every `num_shards`-th element, from `index` on."""
        return self._then(raw.ShardDataset, num_shards, index)

    def enumerate(self, start: Any = 0) -> Dataset:
        """Pairs of a position and an element."""
        return Dataset.zip((Dataset.range(start, dtypes_lib.int64.max), self))

    def cache(self, filename: Any = "") -> Dataset:
        """The same elements, kept once a pass has been completed: in memory, or in files."""
        with counted_as(1 + constants_for(filename)):
            if not is_tensor(filename) and not filename:
                return self._then(raw.CacheDataset)
            dtypes: list[Any] = []
            starts = []
            for spec in leaves(self._structure):
                if spec.is_sparse:
                    starts.append(len(dtypes))
                dtypes += [dtype for dtype, _ in spec.parts()]
            name = os.fspath(filename) if isinstance(filename, os.PathLike) else filename
            return self._then(raw.FileCacheDataset, name, output_types=dtypes, sparse_starts=starts)

    def prefetch(self, buffer_size: Any) -> Dataset:
        """The same elements, with up to `buffer_size` made ahead on another thread."""
        return self._then(raw.PrefetchDataset, AUTOTUNE if buffer_size is None else buffer_size)

    def batch(self, batch_size: Any, drop_remainder: Any = False) -> Dataset:
        """Runs of `batch_size` elements, stacked."""
        if has_sparse(self._structure):
            return batch_with_sparse(self, batch_size, drop_remainder)
        leading = _batch_dimension(batch_size, drop_remainder)
        structure = with_shapes(self._structure, "batch", leading.concatenate)
        return Dataset(raw.BatchDatasetV2(self._handle, batch_size, drop_remainder), structure)

    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any,
        padding_values: Any = None,
        drop_remainder: Any = False,
    ) -> Dataset:
        """As batch, after padding to `padded_shapes`, in which None is the batch's longest."""
        specs = leaves(self._structure)
        padded = list(map(_padded_shape, leaves(padded_shapes, self._structure), specs))
        values = (
            [None] * len(specs)
            if padding_values is None
            else leaves(padding_values, self._structure)
        )
        leading = _batch_dimension(batch_size, drop_remainder)
        shapes = (leading.concatenate(shape) for _, shape in padded)
        structure = with_shapes(self._structure, "padded_batch", lambda _: next(shapes))
        padding = [sizes for sizes, _ in padded], list(map(_padding, values, specs))
        handle = raw.PaddedBatchDatasetV2(self._handle, batch_size, drop_remainder, *padding)
        return Dataset(handle, structure)

    def unbatch(self) -> Dataset:
        """The rows of each element."""
        if has_sparse(self._structure):
            is_tuple = isinstance(self._structure, tuple)
            return self.flat_map(
                lambda *parts: rows_with_sparse(parts if is_tuple else parts[0], Dataset.range)
            )
        rows = with_shapes(self._structure, "unbatch", lambda s: s.with_rank_at_least(1)[1:])
        with counted_as(2):
            return Dataset(raw.UnbatchDataset(self._handle), rows)

    def _calling(
        self,
        op: Any,
        name: str,
        function: Callable[..., Any],
        read: Any,
        *inputs: Any,
        structure: Any = None,
    ) -> Dataset:
        """Applies an op that calls `function`. `read` gives its result's structure and tensors."""
        structures = []

        def body(*element: Any) -> list[Tensor]:
            result_structure, tensors = read(function(*element))
            structures.append(result_structure)
            return tensors

        given = self._structure if structure is None else structure
        call = trace(self._handle.graph, name, given, body)
        return Dataset(op(self._handle, *inputs, **call), structures[0])

    def map(self, map_func: Callable[..., Any], num_parallel_calls: Any = None) -> Dataset:
        """The results of `map_func`, which builds ops on one element, in the elements' order."""
        with counted_as(1 + constants_for(num_parallel_calls)):
            return self._map(map_func, num_parallel_calls)

    def _map(self, map_func: Callable[..., Any], calls: Any) -> Dataset:
        """Unlike `map`, it moves later seeds on by the same for any `calls`."""

        def read(result: Any) -> tuple[Any, list[Tensor]]:
            if result is None or isinstance(result, Dataset):
                raise TypeError(f"map_func must return tensors, not {result}; see also flat_map")
            return take_apart(tuple(result) if isinstance(result, list) else result)

        with counted_as(1):
            if calls is None:
                return self._calling(raw.MapDataset, "Dataset_map", map_func, read)
            return self._calling(
                raw.ParallelMapDataset, "Dataset_map", map_func, read, _count(calls)
            )

    def filter(self, predicate: Callable[..., Any]) -> Dataset:
        """The elements for which `predicate` builds a true scalar."""
        return self._calling(
            raw.FilterDataset,
            "Dataset_filter",
            predicate,
            lambda result: (self._structure, read_condition(result)),
        )

    def flat_map(self, map_func: Callable[..., Dataset]) -> Dataset:
        """The elements of the dataset that `map_func` makes of each element, one after another."""
        with counted_as(1):
            return self._calling(
                raw.InterleaveDataset, "Dataset_flat_map", map_func, read_dataset, 1, 1
            )

    def interleave(
        self,
        map_func: Callable[..., Dataset],
        cycle_length: Any = AUTOTUNE,
        block_length: Any = 1,
        num_parallel_calls: Any = None,
    ) -> Dataset:
        """As flat_map, taking `block_length` elements in turn from `cycle_length` datasets."""
        with counted_as(1 + constants_for(cycle_length, block_length, num_parallel_calls)):
            return self._interleave(map_func, cycle_length, block_length, num_parallel_calls)

    def _interleave(
        self, map_func: Callable[..., Dataset], cycle: Any, block: Any, calls: Any
    ) -> Dataset:
        """Unlike `interleave`, it moves later seeds on by the same for any `calls`."""
        op, inputs = raw.InterleaveDataset, [cycle, block]
        with counted_as(1 + constants_for(cycle, block)):
            if calls is not None:
                op, inputs = raw.ParallelInterleaveDatasetV2, [*inputs, _count(calls)]
            return self._calling(op, "Dataset_interleave", map_func, read_dataset, *inputs)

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
        with self._handle.graph.as_default():
            handle = raw.OneShotIterator(arguments=[], results=[self._handle.name])
        return Iterator(handle, None, self.output_types, self.output_shapes, self.output_classes)

    def make_initializable_iterator(self, shared_name: str | None = None) -> Iterator:
        """An iterator whose `initializer` starts a pass, and may be fed."""
        with self._handle.graph.as_default(), counted_as(5):
            iterator = Iterator.from_structure(
                self.output_types, self.output_shapes, shared_name, self.output_classes
            )
        iterator._initializer = raw.MakeIterator(self._handle, iterator._iterator_resource)
        return iterator


def read_dataset(result: Any) -> tuple[Any, list[Tensor]]:
    """The structure and the handle of the dataset that a user's function returned."""
    if not isinstance(result, Dataset):
        raise TypeError(f"the function must return a Dataset, not {result!r}")
    return result._structure, [result._handle]


def read_condition(result: Any) -> list[Tensor]:
    """The one tensor that a user's predicate returned."""
    holds = convert_to_tensor(result)
    if holds.dtype.base_dtype != dtypes_lib.bool or holds.shape.ndims not in (None, 0):
        raise ValueError(f"the predicate must return a scalar bool, not {holds}")
    return [holds]
