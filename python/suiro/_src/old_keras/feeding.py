"""Arrays, datasets, iterators, generators and Sequences, as passes over a model's batches."""

from __future__ import annotations

import itertools
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from keras.engine.training_utils import batch_shuffle
from keras.utils.generic_utils import slice_arrays

import suiro as tf

Batch = tuple[list[Any], int]  # The values of a model's placeholders, and the size for the logs.


def _is_endless(handle: Any) -> bool:
    op = handle.op
    sources = [each for each in op.inputs if "Dataset" in each.op.type]
    if op.type in ("RepeatDataset", "ShuffleAndRepeatDataset", "TakeDataset"):
        count = tf.get_static_value(op.inputs[-1])
        unbounded = count is not None and count < 0
        if op.type == "TakeDataset":
            return unbounded and _is_endless(sources[0])
        return unbounded or _is_endless(sources[0])
    return (all if op.type == "ZipDataset" else any)(map(_is_endless, sources))


def _is_pipeline(source: Any) -> bool:
    return hasattr(source, "output_types") and isinstance(
        source, (tf.data.Dataset, tf.data.Iterator)
    )


def gives_batches(source: Any) -> bool:
    """Whether `source` is anything but arrays or tensors."""
    return _is_pipeline(source) or isinstance(source, (Iterator, keras.utils.Sequence))


def holds_tensors(x: Any) -> bool:
    """Whether `x` is a tensor, or a list or dict that starts with one."""
    parts = x.values() if isinstance(x, dict) else x if isinstance(x, (list, tuple)) else [x]
    return tf.is_tensor(next(iter(parts), None))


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

    def feeds(self, x: Any, y: Any = None, weights: Any = None, size: Any = None) -> list[Any]:
        """The values of the placeholders. A model that lacks its shapes takes them from here."""
        if self.mode == "predict":
            y = weights = None
        parts = self.model._standardize_user_data(x, y, weights, self.class_weight, batch_size=size)
        return [each for part in parts for each in part]

    def feeds_of_batch(self, batch: Any) -> list[Any]:
        """The same, from what a dataset or generator gave."""
        is_inputs = self.mode == "predict" and not isinstance(batch, tuple)
        parts = batch if isinstance(batch, (tuple, list)) and not is_inputs else (batch,)
        if not 1 <= len(parts) <= 3:
            raise ValueError(f"a batch has {len(parts)} parts, not inputs, targets and weights")
        return self.feeds(*(list(each) if isinstance(each, tuple) else each for each in parts))


class Source:
    """Gives the batches of one pass each time that it is iterated."""

    steps: int | None
    samples: int | None = None  # Known only where arrays are cut into batches.
    batch_size: int | None = None
    arrays: list[Any] | None = None
    is_spent = False
    last_size = 1  # Of the latest batch.

    def __iter__(self) -> Iterator[Batch]:
        raise NotImplementedError

    def close(self) -> None:
        """Stops any workers."""


class Arrays(Source):
    """Cut into batches, or, if the steps are given, fed whole at each."""

    def __init__(self, reading: Reading, arrays: list[Any], batch_size: int | None) -> None:
        self._reading, self.steps = reading, reading.steps
        self.arrays: list[Any] = arrays
        if self.steps is not None:
            if batch_size is not None:
                raise ValueError(f"give batch_size or {reading.steps_argument}, but not both")
            return
        if not arrays:
            raise ValueError(f"give {reading.steps_argument}, since the data are tensors")
        inputs = reading.model._feed_inputs
        fixed = inputs and inputs[0].shape.ndims and keras.backend.int_shape(inputs[0])[0]
        self.samples, self.batch_size = arrays[0].shape[0], batch_size or fixed or 32
        if not self.samples and reading.mode != "predict":
            raise ValueError("the arrays hold no sample")

    def __iter__(self) -> Iterator[Batch]:
        if self.samples is None or self.batch_size is None:
            yield from itertools.repeat((self.arrays, 1), self.steps or 0)
            return
        order = np.arange(self.samples)
        if self._reading.shuffle == "batch":
            order = batch_shuffle(order, self.batch_size)
        elif self._reading.shuffle:
            np.random.shuffle(order)
        for start in range(0, max(self.samples, 1), self.batch_size):
            rows = order[start : start + self.batch_size]
            yield slice_arrays(self.arrays, rows), len(rows)


class ArraysCutLike(Source):
    """A generator's validation arrays: all of them, in batches the size of its latest."""

    def __init__(self, generated: Source, arrays: list[Any]) -> None:
        self._generated, self.steps = generated, None
        self.arrays: list[Any] = arrays

    def __iter__(self) -> Iterator[Batch]:
        size = self._generated.last_size
        for start in range(0, self.arrays[0].shape[0], size):
            feeds = slice_arrays(self.arrays, start, start + size)
            yield feeds, feeds[0].shape[0]


class _Stream(Source):
    """Takes `steps` batches in each pass, from where the last one stopped unless it `restarts`."""

    def __init__(self, reading: Reading, source: Any, steps: int, restarts: bool) -> None:
        self._reading, self._source, self.steps, self._restarts = reading, source, steps, restarts
        self._rest: Iterator[Any] | None = None
        self._opened: Generator[Any, None, None] | None = None
        if not reading.model.outputs or not getattr(reading.model, "_is_compiled", True):
            rest = self._open()
            first = list(itertools.islice(rest, 1))
            for batch in first:
                reading.feeds_of_batch(batch)
            self._rest = itertools.chain(first, rest)

    def _batches(self) -> Generator[Any, None, None]:
        raise NotImplementedError

    def _size(self, feeds: list[Any]) -> int:
        return 1

    def _open(self) -> Iterator[Any]:
        self._opened = self._batches()
        return self._opened

    def __iter__(self) -> Iterator[Batch]:
        self._rest, taken = self._rest or self._open(), 0
        for batch in itertools.islice(self._rest, self.steps):
            feeds, taken = self._reading.feeds_of_batch(batch), taken + 1
            self.last_size = self._size(feeds)
            yield feeds, self.last_size
        if taken != self.steps:
            tf.logging.warning("The data ended after %d of %d batches.", taken, self.steps)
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

    def _batches(self) -> Generator[Any, None, None]:
        session = keras.backend.get_session()
        session.run(self._start)
        while True:
            try:
                yield session.run(self._element)
            except tf.errors.OutOfRangeError:
                return


class _Tensors(_Computed):
    def __init__(self, reading: Reading, *parts: Any) -> None:
        if reading.steps is None:
            raise ValueError(f"give {reading.steps_argument}, since the data are tensors")
        given = tuple(each for each in parts if each is not None)
        self._element = tf.nest.map_structure(tf.convert_to_tensor, given)
        super().__init__(reading, given, reading.steps, restarts=False)


class _Pipeline(_Computed):
    def __init__(self, reading: Reading, source: Any) -> None:
        is_dataset, steps = isinstance(source, tf.data.Dataset), reading.steps
        if steps is None and (not is_dataset or _is_endless(source._handle)):
            raise ValueError(f"give {reading.steps_argument}, since {source} has no known end")
        iterator = source.make_initializable_iterator() if is_dataset else source
        self._start = iterator.initializer if is_dataset else []
        self._element = iterator.get_next()
        restarts = is_dataset and (steps is None or reading.mode != "train")
        if steps is None:
            steps = sum(1 for _ in self._batches())
        if not steps:
            raise ValueError(f"{source} gives no batch")
        super().__init__(reading, source, steps, restarts)


class Generated(_Stream):
    def __init__(self, reading: Reading, source: Any) -> None:
        self._is_sequence = isinstance(source, keras.utils.Sequence)
        if reading.steps is None and not self._is_sequence:
            raise ValueError(f"give {reading.steps_argument}, since a generator has no known end")
        steps = len(source) if reading.steps is None else reading.steps
        if not steps or (self._is_sequence and not len(source)):
            raise ValueError(f"{source} gives no batch")
        super().__init__(reading, source, steps, self._is_sequence and reading.mode != "train")

    def _size(self, feeds: list[Any]) -> int:
        return feeds[0].shape[0] if feeds else 1

    def _batches(self) -> Generator[Any, None, None]:
        reading, source = self._reading, self._source
        if reading.workers < 1 and self._is_sequence:
            yield from (source[step % len(source)] for step in itertools.count())
        elif reading.workers < 1:
            yield from itertools.chain(source)  # Closing this leaves the program's generator open.
        else:
            if self._is_sequence:
                queue = keras.utils.OrderedEnqueuer(
                    source, reading.use_multiprocessing, reading.shuffle
                )
            else:
                queue = keras.utils.GeneratorEnqueuer(source, reading.use_multiprocessing)
            queue.start(reading.workers, reading.max_queue_size)
            try:
                yield from queue.get()
            finally:
                queue.stop()


def source_of(
    reading: Reading, x: Any, y: Any = None, sample_weight: Any = None, batch_size: Any = None
) -> Source:
    """The source that suits `x`."""
    if holds_tensors(x):
        if batch_size is not None:
            raise ValueError("batch_size cannot be given when the data are tensors")
        return _Tensors(reading, x, y, sample_weight)
    if not gives_batches(x):
        return Arrays(reading, reading.feeds(x, y, sample_weight, batch_size), batch_size)
    for name, value in (("y", y), ("sample_weight", sample_weight), ("batch_size", batch_size)):
        if value is not None:
            method = {"train": "fit", "test": "evaluate"}.get(reading.mode, reading.mode)
            raise ValueError(f"{method} cannot take {name} when x gives whole batches")
    return (_Pipeline if _is_pipeline(x) else Generated)(reading, x)
