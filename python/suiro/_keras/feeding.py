"""Lets `fit`, `evaluate` and `predict` take datasets, their iterators and generators."""

from __future__ import annotations

import functools
import inspect
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import suiro as tf

_WORKER_OPTIONS = ("max_queue_size", "workers", "use_multiprocessing")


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


class _Batches:
    """The elements of a dataset, from its start on each pass, or the rest of an iterator's."""

    def __init__(self, source: Any, session: Any) -> None:
        self._source, self._session = source, session
        self._restarts = isinstance(source, tf.data.Dataset)
        self._iterator = source.make_initializable_iterator() if self._restarts else source
        self._element = self._iterator.get_next()

    def __iter__(self) -> Iterator[Any]:
        if self._restarts:
            self._session.run(self._iterator.initializer)
        while True:
            try:
                batch = self._session.run(self._element)
            except tf.errors.OutOfRangeError:
                return
            parts = batch if isinstance(batch, tuple) else (batch,)
            yield tuple(list(part) if isinstance(part, tuple) else part for part in parts)

    def passes(self, steps: int | None, argument: str) -> tuple[Iterator[Any], int]:
        """An endless run of passes, and the steps in each: `steps`, or all if there are fewer."""
        if steps is None and (not self._restarts or _is_endless(self._source._handle)):
            raise ValueError(f"give {argument}, since {self._source} has no known end")
        if self._restarts:
            steps = sum(1 for _ in itertools.islice(self, steps))
        if not steps:
            raise ValueError(f"{self._source} gives no batch")
        return self._repeated(steps), steps

    def _repeated(self, steps: int) -> Iterator[Any]:
        while True:
            taken = 0
            for taken, batch in enumerate(itertools.islice(self, steps), 1):  # noqa: B007
                yield batch
            if taken < steps:
                raise ValueError(f"{self._source} ended after {taken} of {steps} batches")


def _until_spent(batches: _Batches, model: Any, wanted: int) -> Iterator[Any]:
    """One pass over all epochs. Training stops with the last batch if there are too few."""
    remaining = iter(batches)
    batch = next(remaining, None)
    if batch is None:
        raise ValueError("the dataset gives no batch")
    for count in range(1, wanted):
        following = next(remaining, None)
        if following is None:
            tf.logging.warning("The dataset ended after %d of %d batches.", count, wanted)
            model.stop_training = True
            break
        yield batch
        batch = following
    yield batch


def _built_for(model: Any, batches: Any) -> Any:
    """`batches`, after the first has given a model that lacks them its inputs' shapes."""
    if model.outputs:
        return batches
    first = batches[0] if hasattr(batches, "__getitem__") else next(batches)
    model._standardize_user_data(*(first[:2] if isinstance(first, tuple) else [first]))
    return batches if hasattr(batches, "__getitem__") else itertools.chain([first], batches)


def _taking_batches(keras: Any, name: str) -> Callable[..., Any]:
    usual = getattr(keras.Model, name)
    parameters = list(inspect.signature(usual).parameters)[1:]
    steps_name = "steps_per_epoch" if name == "fit" else "steps"

    def batches_of(source: Any) -> _Batches:
        return _Batches(source, keras.backend.get_session())

    def pipeline_batches(model: Any, source: Any, options: dict[str, Any]) -> Iterator[Any]:
        steps = options.get(steps_name)
        if name == "fit" and steps is not None:
            epochs = options.get("epochs", 1) - options.get("initial_epoch", 0)
            return _until_spent(batches_of(source), model, steps * epochs)
        batches, options[steps_name] = batches_of(source).passes(steps, steps_name)
        return batches

    def read_validation_data(options: dict[str, Any], as_arrays: bool) -> None:
        given = options["validation_data"], options.pop("validation_steps", None)
        batches, steps = batches_of(given[0]).passes(given[1], "validation_steps")
        if as_arrays:
            taken = itertools.islice(batches, steps)
            joined = tf.nest.map_structure(lambda *parts: np.concatenate(parts), *taken)
            options["validation_data"] = joined
        else:
            options.update(validation_data=batches, validation_steps=steps)

    @functools.wraps(usual)
    def method(model: Any, *args: Any, **kwargs: Any) -> Any:
        options = {**dict(zip(parameters, args)), **kwargs}
        source = options.get("x")
        is_pipeline = _is_pipeline(source)
        in_batches = is_pipeline or isinstance(source, (Iterator, keras.utils.Sequence))
        if _is_pipeline(options.get("validation_data")):
            read_validation_data(options, as_arrays=not in_batches)
        if not in_batches:
            # Arrays need no workers.
            return usual(model, **{k: v for k, v in options.items() if k not in _WORKER_OPTIONS})
        del options["x"]
        for argument in ("y", "batch_size", "sample_weight", "validation_split"):
            value = options.pop(argument, None)
            if value is not None and (argument != "validation_split" or value):
                raise ValueError(f"{name} cannot take {argument} when x gives whole batches")
        if is_pipeline:
            source = pipeline_batches(model, source, options)
            options["workers"] = 0
        source = _built_for(model, source)
        if is_pipeline and name == "predict":
            source = (batch[0] for batch in source)
        options.setdefault("verbose", int(name != "predict"))
        return getattr(model, f"{name}_generator")(source, **options)

    return method


def add_to(keras: Any) -> None:
    """Replaces the three methods of Keras's Model."""
    for name in ("fit", "evaluate", "predict"):
        setattr(keras.Model, name, _taking_batches(keras, name))
