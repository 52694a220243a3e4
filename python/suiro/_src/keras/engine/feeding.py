"""Arrays, tensors, datasets, iterators, generators and Sequences, as passes over batches."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from suiro._src.data import iterator as iterator_lib
from suiro._src.data.cardinality import INFINITE, static_cardinality
from suiro._src.data.dataset import Dataset
from suiro._src.framework import Tensor, errors
from suiro._src.framework.shapes import dimension_value
from suiro._src.keras import backend
from suiro._src.keras.engine import user_data
from suiro._src.keras.engine.network import first_layer
from suiro._src.keras.utils import sequences
from suiro._src.ops.sparse_tensor import SparseTensor
from suiro._src.util import nest, tf_logging
from suiro._src.variables.variable import Variable

Batch = tuple[list[Any], int]  # The values of a model's placeholders, and the size for the logs.


def _is_pipeline(source: Any) -> bool:
    return hasattr(source, "output_types") and isinstance(source, (Dataset, iterator_lib.Iterator))


def gives_batches(source: Any) -> bool:
    """Whether `source` is anything but arrays or tensors."""
    return (
        hasattr(source, "__next__")
        or isinstance(source, sequences.Sequence)
        or _is_pipeline(source)
        or any(kind.__name__ == "Sequence" for kind in type(source).__mro__[1:-1])
        and hasattr(source, "on_epoch_end")
    )


def holds_tensors(x: Any) -> bool:
    """Whether `x` is a tensor, or a list or dict that starts with one."""
    parts = x.values() if isinstance(x, dict) else x if isinstance(x, (list, tuple)) else [x]
    return isinstance(next(iter(parts), None), (Tensor, Variable, SparseTensor))


@dataclass
class Reading:
    """How a model reads data. `mode` is train, test or predict."""

    model: Any
    mode: str
    steps: int | None = None
    steps_argument: str = "steps"
    shuffle: bool | str = False
    class_weight: Any = None
    max_queue_size: int = 10
    workers: int = 1
    use_multiprocessing: bool = False
    checks_targets: bool = True  # As in TensorFlow, the shapes of tensors may broadcast.

    def prepare(self, x: Any) -> None:
        """Builds and compiles a model that has been waiting to learn its inputs."""
        model = self.model
        if not model.inputs:
            if isinstance(x, dict):
                x = {name: user_data.as_array(each) for name, each in x.items()}
            elif isinstance(x, (list, tuple)) and x and hasattr(x[0], "shape"):
                x = [user_data.as_array(each) for each in x]
            else:
                x = user_data.as_array(x)
            model._set_inputs(x, as_examples=True)
        if model.optimizer and not model._is_compiled and hasattr(model, "loss"):
            with model.outputs[0].graph.as_default():
                model._build_objective()

    def feeds(self, x: Any, y: Any = None, sample_weight: Any = None) -> list[Any]:
        """The values of the placeholders."""
        if not self.model._is_compiled:
            self.prepare(x)
        if self.mode == "predict":
            return user_data.inputs_for(self.model, x)
        return user_data.feeds_for(
            self.model, x, y, sample_weight, self.class_weight, self.checks_targets
        )

    def parts_of(self, batch: Any) -> tuple[Any, ...]:
        """The inputs, targets and weights in what a dataset or generator gave."""
        is_inputs = self.mode == "predict" or not getattr(self.model, "loss", None)
        if not isinstance(batch, tuple if is_inputs else (tuple, list)):
            return (batch,)
        if not 1 <= len(batch) <= 3:
            raise ValueError(
                f"a batch has {len(batch)} parts, but should be a tuple of 1 or 2 or 3: inputs, "
                "targets and weights"
            )
        return tuple(batch)


class Source:
    """Gives the batches of one pass each time that it is iterated."""

    steps: int | None = None
    samples: int | None = None  # Known only where arrays are cut into batches.
    batch_size: int | None = None
    arrays: list[Any] | None = None
    first: list[Any] | None = None  # The values of a batch, if they are known beforehand.
    is_spent = False
    last_size = 1

    def __iter__(self) -> Iterator[Batch]:
        raise NotImplementedError

    def close(self) -> None:
        """Stops any workers."""


def _gatherer(array: Any) -> Callable[[Any], Any]:
    if array is None:
        return lambda rows: None
    if type(array) is np.ndarray and array.flags.c_contiguous:
        return lambda rows: array.take(rows, 0)
    if isinstance(array, np.ndarray) or user_data.is_scipy_sparse(array):
        return array.__getitem__

    def from_disk(rows: Any) -> Any:
        """HDF5 reads rows only in increasing order."""
        order = np.argsort(rows)
        return np.asarray(array[rows[order].tolist()])[np.argsort(order)]

    return from_disk


def cut(arrays: list[Any], start: int, stop: int | None) -> list[Any]:
    """The same rows of each."""
    return [None if each is None else each[start:stop] for each in arrays]


class Arrays(Source):
    """Cut into batches, or, if the steps are given, fed whole at each."""

    def __init__(self, reading: Reading, arrays: list[Any], batch_size: int | None) -> None:
        self._shuffle, self.steps = reading.shuffle, reading.steps
        self.first = arrays
        self.arrays: list[Any] = arrays
        if not arrays and self.steps is None:
            raise ValueError(f"specify the `{reading.steps_argument}` argument for data tensors")
        count = user_data.count_samples(arrays) if arrays else 0
        model = reading.model
        head = first_layer(model._layers[0]) if model._layers else model
        fixed = dimension_value((getattr(head, "_batch_input_shape", None) or [None])[0])
        if fixed is not None and batch_size not in (None, fixed):
            raise ValueError(
                f"batch_size={batch_size} is incompatible with the specified batch size of your "
                f"Input Layer: {fixed}"
            )
        if batch_size is not None and batch_size < 1:
            raise ValueError(f"batch_size must be positive, not {batch_size}")
        self.batch_size = batch_size
        if self.steps is None:
            self.samples, self.batch_size = count, int(batch_size or fixed or 32)
            if not count and reading.mode != "predict":
                raise ValueError("Empty training data: the arrays hold no sample")
            if fixed and count % fixed and model.stateful:
                raise ValueError(
                    f"a stateful model needs a number of samples that can be divided by the batch "
                    f"size {fixed}, but got {count}"
                )

    def _order(self, count: int, size: int) -> Any:
        order = np.arange(count)
        if self._shuffle == "batch":
            np.random.shuffle(order[: count - count % size].reshape(-1, size))
        else:
            np.random.shuffle(order)
        return order

    def __iter__(self) -> Iterator[Batch]:
        count, size, arrays = self.samples, self.batch_size, self.arrays
        if count is None or size is None:
            yield from itertools.repeat((arrays, 1), self.steps or 0)
            return
        order = self._order(count, size) if self._shuffle else None
        if count <= size:
            yield [each[:] if hasattr(each, "file") else each for each in arrays], count
        elif order is None:
            for start in range(0, count, size):
                yield cut(arrays, start, min(start + size, count)), min(size, count - start)
        else:
            gatherers = list(map(_gatherer, arrays))
            for start in range(0, count, size):
                rows = order[start : start + size]
                yield [gather(rows) for gather in gatherers], len(rows)


class ArraysCutLike(Source):
    """A generator's validation arrays: all of them, in batches the size of its latest."""

    def __init__(self, generated: Source, arrays: list[Any]) -> None:
        self._generated, self._count = generated, user_data.count_samples(arrays)
        self.arrays: list[Any] = arrays

    def __iter__(self) -> Iterator[Batch]:
        size = self._generated.last_size
        for start in range(0, self._count, size):
            yield cut(self.arrays, start, start + size), min(size, self._count - start)


class _Stream(Source):
    """Takes `steps` batches in each pass, from where the last one stopped unless it `restarts`.

    With no `steps`, a pass takes all that there are.
    """

    def __init__(self, reading: Reading, source: Any, steps: int | None, restarts: bool) -> None:
        self._reading, self._source, self.steps, self._restarts = reading, source, steps, restarts
        self._rest: Iterator[list[Any]] | None = None
        self._opened: Generator[Any, None, None] | None = None

    def _batches(self) -> Generator[Any, None, None]:
        raise NotImplementedError

    def _size(self, feeds: list[Any]) -> int:
        return 1

    def _open(self) -> Iterator[list[Any]]:
        reading, self._opened = self._reading, self._batches()
        return (reading.feeds(*reading.parts_of(batch)) for batch in self._opened)

    def _peek(self) -> None:
        rest = self._open()
        if (first := next(rest, None)) is None:
            self.close()
            raise ValueError(f"Empty training data: {self._source} gives no batch")
        self.first, self._rest = first, itertools.chain([first], rest)

    def __iter__(self) -> Iterator[Batch]:
        self._rest, taken = self._rest or self._open(), 0
        for feeds in itertools.islice(self._rest, self.steps):
            self.last_size, taken = self._size(feeds), taken + 1
            yield feeds, self.last_size
        if self.steps is None and not taken:
            raise ValueError(f"Empty training data: {self._source} gives no batch")
        if self.steps is not None and taken < self.steps:
            tf_logging.warning(
                "The data ended after %d of %d batches, so the loop ends here. A dataset's "
                "repeat() makes it endless.",
                *(taken, self.steps),
            )
            self.is_spent = True
        if self._restarts:
            self.close()

    def close(self) -> None:
        if self._opened is not None:
            self._opened.close()
        self._rest = self._opened = None


class _Computed(_Stream):
    """Computes tensors anew for each batch."""

    _start: Any = ()
    _element: Any

    def __init__(self, reading: Reading, source: Any, steps: int | None, restarts: bool) -> None:
        super().__init__(replace(reading, checks_targets=False), source, steps, restarts)

    def _batches(self) -> Generator[Any, None, None]:
        session = backend.get_session(nest.flatten(self._element))
        session.run(self._start)
        while True:
            try:
                yield session.run(self._element)
            except errors.OutOfRangeError:
                return


class Tensors(_Computed):
    def __init__(self, reading: Reading, *parts: Any) -> None:
        if reading.steps is None:
            raise ValueError(f"specify the `{reading.steps_argument}` argument for data tensors")
        self._parts, self._leaves = parts, nest.flatten(parts)
        self._element = [each for each in self._leaves if holds_tensors(each)]
        if not reading.model.inputs:
            vars(reading.model)["_built_on"] = parts
        reading.prepare(parts[0])
        super().__init__(reading, parts, reading.steps, restarts=False)

    def _batches(self) -> Generator[Any, None, None]:
        for values in map(iter, super()._batches()):
            leaves = [next(values) if holds_tensors(each) else each for each in self._leaves]
            yield nest.pack_sequence_as(self._parts, leaves)


class Pipeline(_Computed):
    def __init__(self, reading: Reading, source: Any) -> None:
        is_dataset, steps = isinstance(source, Dataset), reading.steps
        restarts = is_dataset and (steps is None or reading.mode != "train")
        if steps is None:
            steps = static_cardinality(source) if is_dataset else INFINITE
            if steps == INFINITE:
                kind = "an infinitely repeating dataset" if is_dataset else "a Dataset iterator"
                raise ValueError(f"specify the `{reading.steps_argument}` argument for {kind}")
        # A dataset keeps its iterator, so that using it again adds no nodes.
        made = vars(source).setdefault("_keras_iterators", {})
        if reading.steps_argument not in made:
            iterator = source.make_initializable_iterator() if is_dataset else source
            start = iterator.initializer if is_dataset else []
            made[reading.steps_argument] = start, iterator.get_next()
        self._start, self._element = made[reading.steps_argument]
        reading.prepare(reading.parts_of(self._element)[0])
        super().__init__(reading, source, steps if steps > 0 else None, restarts)
        if reading.mode == "train":
            self._peek()


class Generated(_Stream):
    def __init__(self, reading: Reading, source: Any) -> None:
        self._is_sequence = hasattr(source, "__len__") and hasattr(source, "__getitem__")
        if reading.steps is None and not self._is_sequence:
            raise ValueError(f"specify the `{reading.steps_argument}` argument for a generator")
        steps = len(source) if reading.steps is None else int(np.ceil(reading.steps))
        if not steps or (self._is_sequence and not len(source)):
            raise ValueError(f"Empty training data: {source} gives no batch")
        super().__init__(reading, source, steps, self._is_sequence and reading.mode != "train")
        if not reading.model.inputs or (reading.mode == "train" and reading.workers > 0):
            self._peek()
        reading.prepare(None)

    def _size(self, feeds: list[Any]) -> int:
        return user_data.count_samples(feeds) if feeds else 1

    def _batches(self) -> Generator[Any, None, None]:
        reading, source = self._reading, self._source
        if reading.workers < 1 and self._is_sequence:
            yield from (source[step % len(source)] for step in itertools.count())
        elif reading.workers < 1:
            yield from itertools.chain(source)  # Closing this leaves the program's generator open.
        else:
            if self._is_sequence:
                queue: Any = sequences.OrderedEnqueuer(
                    source, reading.use_multiprocessing, bool(reading.shuffle)
                )
            else:
                queue = sequences.GeneratorEnqueuer(source, reading.use_multiprocessing)
            queue.start(reading.workers, reading.max_queue_size)
            try:
                yield from queue.get()
            finally:
                queue.stop()


def source_of(
    reading: Reading, x: Any, y: Any = None, sample_weight: Any = None, batch_size: Any = None
) -> Source:
    """The source that suits `x`."""
    if x is None and y is None and hasattr(reading.model, "_built_on"):
        x, y, sample_weight = reading.model._built_on  # The tensors that gave it its inputs.
    if holds_tensors(x):
        return Tensors(reading, x, y, sample_weight)
    if type(x) is np.ndarray or not gives_batches(x):
        return Arrays(reading, reading.feeds(x, y, sample_weight), batch_size)
    for name, value in (("y", y), ("sample_weight", sample_weight), ("batch_size", batch_size)):
        if value is not None:
            raise ValueError(
                f"the `{name}` argument must not be specified when `x` is a dataset, iterator, "
                "generator or Sequence, which gives whole batches"
            )
    return (Pipeline if _is_pipeline(x) else Generated)(reading, x)
