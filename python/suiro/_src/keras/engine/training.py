"""tf.keras.Model."""

from __future__ import annotations

import copy
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from suiro._src.keras.engine import calling, feeding, loops, user_data
from suiro._src.keras.engine.compiling import Compilable
from suiro._src.keras.engine.feeding import Arrays, Reading, Source, source_of


def _arrays_beside(trained: Source, testing: Reading, arrays: list[Any]) -> Source:
    if isinstance(trained, feeding.Generated) and arrays:
        return feeding.ArraysCutLike(trained, arrays)
    return Arrays(testing, arrays, trained.batch_size)


def _validation(testing: Reading, data: Any, trained: Source) -> Source:
    if feeding.gives_batches(data):
        return source_of(replace(testing, shuffle=False), data)
    if len(data) not in (2, 3):
        raise ValueError(
            f"validation_data has {len(data)} parts, but must contain either 2 items or 3: "
            "inputs, targets and weights"
        )
    if feeding.holds_tensors(data[0]):
        return source_of(testing, *data)
    return _arrays_beside(trained, testing, testing.feeds(*data))


def _epochs_to_validate(frequency: Any, epochs: int) -> Any:
    if isinstance(frequency, int) and frequency >= 1:
        return range(0, epochs + 1, frequency)
    if not hasattr(frequency, "__contains__"):
        raise ValueError(f"validation_freq must be 1 or more, or list epochs, not {frequency!r}")
    return frequency


class Model(Compilable):
    """`Model(inputs, outputs)` joins the layers between them. A subclass defines `call`."""

    stop_training = False
    callback_model: Any = None

    def _get_callback_model(self) -> Any:
        return self.callback_model or self

    def _check_ready(self, method: str) -> None:
        if not method.startswith("predict") and not self.optimizer:
            raise RuntimeError(f"You must compile your model '{self.name}' before `{method}`")
        if not self.inputs:
            required = calling.parameters_of(self.call).required[1:]
            if extra := [name for name in required if name != "training"]:
                raise ValueError(
                    f"Models passed to `{method}` can only have `training` and the inputs as "
                    f"required arguments of `call`, but '{self.name}' has {extra}"
                )

    def fit(
        self,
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
        """Trains on arrays, tensors, a dataset, an iterator, a generator or a Sequence."""
        self._check_ready("fit")
        epochs = epochs if nb_epoch is None else nb_epoch
        validated = _epochs_to_validate(validation_freq, epochs)
        queueing = max_queue_size, workers, use_multiprocessing
        training = Reading(
            self, "train", steps_per_epoch, "steps_per_epoch", shuffle, class_weight, *queueing
        )
        # TensorFlow shuffles validation arrays, which moves NumPy's generator on.
        mixes = not self.stateful
        testing = Reading(
            self, "test", validation_steps, "validation_steps", mixes, None, *queueing
        )
        with ExitStack() as sources:
            source = source_of(training, x, y, sample_weight, batch_size)
            sources.callback(source.close)
            validation = None
            if feeding.gives_batches(validation_data) or validation_data:
                validation = _validation(testing, validation_data, source)
                sources.callback(validation.close)
            elif validation_split:
                if not (source.arrays and 0 < validation_split < 1):
                    raise ValueError(
                        f"`validation_split` argument is not supported unless the data are arrays "
                        f"and it is below 1; it is {validation_split}"
                    )
                arrays = source.arrays
                end = int(user_data.count_samples(arrays) * (1.0 - validation_split))
                source = Arrays(training, feeding.cut(arrays, 0, end), batch_size)
                validation = Arrays(testing, feeding.cut(arrays, end, None), source.batch_size)
            elif validation_steps and source.arrays == []:  # The model reads tensors.
                validation = Arrays(testing, [], None)
            elif validation_steps and not isinstance(source, feeding.Generated):
                raise ValueError(
                    "`validation_steps` should not be specified without validation_data"
                )
            loop = loops.Loop(self, "train", source, callbacks, verbose, epochs, bool(validation))
            return loop.fit(range(initial_epoch, epochs), validation, validated)

    def evaluate(
        self,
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
        self._check_ready("evaluate")
        queueing = max_queue_size, workers, use_multiprocessing
        reading = Reading(self, "test", steps, "steps", False, None, *queueing)
        with closing(source_of(reading, x, y, sample_weight, batch_size)) as source:
            return loops.Loop(self, "test", source, callbacks, verbose).run()

    def predict(
        self,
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
        self._check_ready("predict")
        queueing = max_queue_size, workers, use_multiprocessing
        reading = Reading(self, "predict", steps, "steps", False, None, *queueing)
        with closing(source_of(reading, x, batch_size=batch_size)) as source:
            return loops.Loop(self, "predict", source, callbacks, verbose).run()

    # A subclass's `fit`, `evaluate` or `predict` may call these, so they do not call it back.

    def fit_generator(
        self,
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
        return Model.fit(options.pop("self"), options.pop("generator"), **options)

    def evaluate_generator(
        self,
        generator: Any,
        steps: int | None = None,
        callbacks: Any = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        verbose: int = 0,
    ) -> Any:
        """`evaluate`, with the arguments in another order."""
        options = dict(locals())
        return Model.evaluate(options.pop("self"), options.pop("generator"), **options)

    def predict_generator(
        self,
        generator: Any,
        steps: int | None = None,
        callbacks: Any = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        verbose: int = 0,
    ) -> Any:
        """`predict`, with the arguments in another order."""
        options = dict(locals())
        return Model.predict(options.pop("self"), options.pop("generator"), **options)

    def _on_batch(self, reading: Reading, x: Any, y: Any = None, sample_weight: Any = None) -> Any:
        self._check_ready(f"{reading.mode}_on_batch")
        if feeding.holds_tensors(x) or (not hasattr(x, "shape") and feeding.gives_batches(x)):
            with closing(source_of(replace(reading, steps=1), x, y, sample_weight)) as source:
                feeds = next(iter(source))[0]
        elif feeds := reading.feeds(x, y, sample_weight):
            user_data.count_samples(feeds)
        return loops.single(loops.Step(self, reading.mode)(feeds))

    def train_on_batch(
        self,
        x: Any,
        y: Any = None,
        sample_weight: Any = None,
        class_weight: Any = None,
        reset_metrics: bool = True,
    ) -> Any:
        """One step of training. The metrics run on until a call that resets them afterwards."""
        reading = Reading(self, "train", class_weight=class_weight)
        results = self._on_batch(reading, x, y, sample_weight)
        if reset_metrics and isinstance(results, list):
            self.reset_metrics()
        return results

    def test_on_batch(
        self, x: Any, y: Any = None, sample_weight: Any = None, reset_metrics: bool = True
    ) -> Any:
        """The results of `train_on_batch`, without training."""
        results = self._on_batch(Reading(self, "test"), x, y, sample_weight)
        if reset_metrics and isinstance(results, list):
            self.reset_metrics()
        return results

    def predict_on_batch(self, x: Any) -> Any:
        """The output for one batch, or a list of the outputs."""
        return self._on_batch(Reading(self, "predict"), x)

    # Files. What reads them makes models, so it is imported late.

    def save(
        self,
        filepath: Any,
        overwrite: bool = True,
        include_optimizer: bool = True,
        save_format: str | None = None,
        signatures: Any = None,
    ) -> None:
        """See `save_model`."""
        from suiro._src.keras.saving.models import save_model

        save_model(self, filepath, overwrite, include_optimizer, save_format, signatures)

    def save_weights(
        self, filepath: Any, overwrite: bool = True, save_format: str | None = None
    ) -> None:
        """Writes HDF5 if `save_format` or the file's suffix says so, and otherwise a checkpoint."""
        from suiro._src.keras.saving.weights import save_weights

        save_weights(self, filepath, overwrite, save_format)

    def load_weights(
        self, filepath: Any, by_name: bool = False, skip_mismatch: bool = False
    ) -> Any:
        """Reads HDF5, by the layers' order or names, or a checkpoint, whose status it returns."""
        from suiro._src.keras.saving.weights import load_weights

        return load_weights(self, filepath, by_name, skip_mismatch)

    def to_json(self, **kwargs: Any) -> str:
        """The architecture, for `model_from_json`. The options are those of `json.dumps`."""
        from suiro._src.keras.saving import configs

        return configs.to_json(configs.description_of(self), **kwargs)

    def to_yaml(self, **kwargs: Any) -> str:
        """The architecture, for `model_from_yaml`. The options are those of `yaml.dump`."""
        from suiro._src.keras.saving import configs

        return configs.to_yaml(configs.description_of(self), **kwargs)

    def _has_a_file(self) -> bool:
        return self._is_graph_network or hasattr(self, "_build_input_shape")

    def __getstate__(self) -> dict[str, Any]:
        from suiro._src.keras.saving import pickling

        return pickling.state_of(self) if self._has_a_file() else vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from suiro._src.keras.saving import pickling

        if "hdf5" in state or "model_config" in state and "_parts" not in state:
            pickling.restore(self, state)
        else:
            vars(self).update(state)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        """One that has weights is copied with their values."""
        is_whole = self.built and self._has_a_file()
        return copy.copy(self) if is_whole else super().__deepcopy__(memo)

    def _standardize_user_data(
        self, x: Any, y: Any = None, sample_weight: Any = None, class_weight: Any = None
    ) -> tuple[list[Any], list[Any], list[Any] | None]:
        """The inputs, targets and weights that its functions take. Programs call this."""
        reading = Reading(self, "predict" if y is None else "test", class_weight=class_weight)
        feeds, first = reading.feeds(x, y, sample_weight), len(self._feed_inputs)
        second = first + (0 if y is None else len(self._feed_targets))
        return feeds[:first], feeds[first:second], feeds[second:] or None
