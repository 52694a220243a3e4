"""The methods by which a tf.keras model is trained and used, with TensorFlow's arguments."""

from __future__ import annotations

import functools
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

import keras
from keras.utils.generic_utils import slice_arrays, unpack_singleton

from suiro._src.old_keras import loops
from suiro._src.old_keras.feeding import (
    Arrays,
    ArraysCutLike,
    Generated,
    Reading,
    Source,
    gives_batches,
    holds_tensors,
    source_of,
)


def _arrays_beside(trained: Source, testing: Reading, arrays: list[Any]) -> Source:
    if isinstance(trained, Generated) and arrays:
        return ArraysCutLike(trained, arrays)
    return Arrays(testing, arrays, trained.batch_size if testing.steps is None else None)


def _split(
    reading: Reading, testing: Reading, whole: Source, fraction: float
) -> tuple[Source, Source]:
    if not (whole.arrays and 0 < fraction < 1):
        raise ValueError(f"validation_split={fraction} needs arrays, and a fraction below 1")
    cut = int(whole.arrays[0].shape[0] * (1 - fraction))
    source = Arrays(reading, slice_arrays(whole.arrays, 0, cut), whole.batch_size)
    return source, _arrays_beside(source, testing, slice_arrays(whole.arrays, cut))


def _validation(testing: Reading, data: Any, trained: Source) -> Source:
    if gives_batches(data):
        return source_of(replace(testing, shuffle=False), data)
    if len(data) not in (2, 3):
        raise ValueError(f"validation_data has {len(data)} parts, not inputs, targets and weights")
    if holds_tensors(data[0]):
        return source_of(testing, *data)
    return _arrays_beside(trained, testing, testing.feeds(*data))


def fit(
    model: Any,
    x: Any = None,
    y: Any = None,
    batch_size: int | None = None,
    epochs: int = 1,
    verbose: int = 1,
    callbacks: Any = None,
    validation_split: float = 0.0,
    validation_data: Any = None,
    shuffle: bool | str = True,
    class_weight: Any = None,
    sample_weight: Any = None,
    initial_epoch: int = 0,
    steps_per_epoch: int | None = None,
    validation_steps: int | None = None,
    validation_freq: Any = 1,
    max_queue_size: int = 10,
    workers: int = 1,
    use_multiprocessing: bool = False,
    *,
    nb_epoch: int | None = None,
) -> Any:
    """Trains on arrays, a dataset, an iterator, a generator or a Sequence. Returns the History."""
    if not getattr(model, "optimizer", None):
        raise RuntimeError(f"call compile on '{model.name}' before fit")
    epochs = epochs if nb_epoch is None else nb_epoch
    if isinstance(validation_freq, int):
        if validation_freq < 1:
            raise ValueError(f"validation_freq is {validation_freq}, but must be at least 1")
        validation_freq = range(0, epochs + 1, validation_freq)
    queueing = max_queue_size, workers, use_multiprocessing
    training = Reading(
        model, "train", steps_per_epoch, "steps_per_epoch", shuffle, class_weight, *queueing
    )
    # TensorFlow shuffles validation arrays, which moves NumPy's generator on for the next epoch.
    mixes = not (gives_batches(x) or model.stateful)
    testing = Reading(model, "test", validation_steps, "validation_steps", mixes, None, *queueing)
    with ExitStack() as sources:
        source = source_of(training, x, y, sample_weight, batch_size)
        sources.callback(source.close)
        validation = None
        if gives_batches(validation_data) or validation_data:
            validation = _validation(testing, validation_data, source)
            sources.callback(validation.close)
        elif validation_split:
            source, validation = _split(training, testing, source, validation_split)
        elif validation_steps and source.arrays == []:  # The model reads tensors.
            validation = Arrays(testing, [], None)
        loop = loops.Loop(model, callbacks, verbose)
        return loop.fit(source, range(initial_epoch, epochs), validation, validation_freq)


def evaluate(
    model: Any,
    x: Any = None,
    y: Any = None,
    batch_size: int | None = None,
    verbose: int = 1,
    sample_weight: Any = None,
    steps: int | None = None,
    callbacks: Any = None,
    max_queue_size: int = 10,
    workers: int = 1,
    use_multiprocessing: bool = False,
) -> Any:
    """The loss, or a list of it and the metrics, in the order of `metrics_names`."""
    queueing = max_queue_size, workers, use_multiprocessing
    reading = Reading(model, "test", steps, "steps", False, None, *queueing)
    with closing(source_of(reading, x, y, sample_weight, batch_size)) as source:
        return loops.Loop(model, callbacks, verbose).evaluate(source)


def predict(
    model: Any,
    x: Any,
    batch_size: int | None = None,
    verbose: int = 0,
    steps: int | None = None,
    callbacks: Any = None,
    max_queue_size: int = 10,
    workers: int = 1,
    use_multiprocessing: bool = False,
) -> Any:
    """The output for all of `x`, or a list of the outputs."""
    queueing = max_queue_size, workers, use_multiprocessing
    reading = Reading(model, "predict", steps, "steps", False, None, *queueing)
    with closing(source_of(reading, x, batch_size=batch_size)) as source:
        return loops.Loop(model, callbacks, verbose).predict(source)


def fit_generator(
    model: Any,
    generator: Any,
    steps_per_epoch: int | None = None,
    epochs: int = 1,
    verbose: int = 1,
    callbacks: Any = None,
    validation_data: Any = None,
    validation_steps: int | None = None,
    validation_freq: Any = 1,
    class_weight: Any = None,
    max_queue_size: int = 10,
    workers: int = 1,
    use_multiprocessing: bool = False,
    shuffle: bool = True,
    initial_epoch: int = 0,
) -> Any:
    """`fit`, with the arguments in another order."""
    options = dict(locals())
    return fit(options.pop("model"), options.pop("generator"), **options)


def evaluate_generator(
    model: Any,
    generator: Any,
    steps: int | None = None,
    callbacks: Any = None,
    max_queue_size: int = 10,
    workers: int = 1,
    use_multiprocessing: bool = False,
    verbose: int = 0,
) -> Any:
    """`evaluate`, with the arguments in another order."""
    queueing = max_queue_size, workers, use_multiprocessing
    return evaluate(model, generator, None, None, verbose, None, steps, callbacks, *queueing)


def predict_generator(
    model: Any,
    generator: Any,
    steps: int | None = None,
    callbacks: Any = None,
    max_queue_size: int = 10,
    workers: int = 1,
    use_multiprocessing: bool = False,
    verbose: int = 0,
) -> Any:
    """`predict`, with the arguments in another order."""
    queueing = max_queue_size, workers, use_multiprocessing
    return predict(model, generator, None, verbose, steps, callbacks, *queueing)


def _on_batch(reading: Reading, resets: bool, *batch: Any) -> Any:
    results = loops.run_batch(reading.model, reading.mode, reading.feeds(*batch))
    if resets:
        loops.reset_metrics(reading.model)
    return unpack_singleton(results)


def train_on_batch(
    model: Any,
    x: Any,
    y: Any = None,
    sample_weight: Any = None,
    class_weight: Any = None,
    reset_metrics: bool = True,
) -> Any:
    """One step of training. The metrics run on until a call that resets them afterwards."""
    reading = Reading(model, "train", class_weight=class_weight)
    return _on_batch(reading, reset_metrics, x, y, sample_weight)


def test_on_batch(
    model: Any, x: Any, y: Any = None, sample_weight: Any = None, reset_metrics: bool = True
) -> Any:
    """The results of `train_on_batch`, without training."""
    return _on_batch(Reading(model, "test"), reset_metrics, x, y, sample_weight)


def _taking_batches(own: Any, usual: Any) -> Any:
    @functools.wraps(usual)
    def method(model: Any, x: Any = None, *args: Any, **kwargs: Any) -> Any:
        is_new = gives_batches(x) or gives_batches(kwargs.get("validation_data"))
        return (own if is_new else usual)(model, x, *args, **kwargs)

    return method


def add_to_keras() -> None:
    """Lets Keras's own models, such as those of `applications`, take datasets and generators."""
    for own in (fit, evaluate, predict):
        usual = getattr(keras.Model, own.__name__)
        setattr(keras.Model, own.__name__, _taking_batches(own, usual))
