"""Runs a model over the batches of a Source, and tells callbacks and the user how it goes."""

from __future__ import annotations

import time
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from suiro._src.keras import callbacks as hooks
from suiro._src.keras.engine.feeding import Arrays, Generated, Source
from suiro._src.keras.engine.user_data import shape_of
from suiro._src.keras.utils.progress import Progbar
from suiro._src.ops.sparse_tensor import SparseTensorValue

_SECONDS_BETWEEN_REPORTS = 0.05


class Step:
    """Runs one batch, with the function that suits its weights and shapes."""

    def __init__(self, model: Any, mode: str) -> None:
        self._model, self._mode, self._width = model, mode, -1

    def prepare(self, feeds: list[Any]) -> None:
        """Builds the function for batches like `feeds`, unless the model has it."""
        model, count = self._model, len(self._model._feed_inputs)
        if self._mode != "predict":
            count += len(model._feed_targets)
            model._use_weights(len(feeds) > count)
            count += len(model._feed_sample_weights)
        function = model._make_execution_function(self._mode)
        is_told = self._mode == "train" and len(getattr(function, "inputs", ())) > count
        self._run = function.bind() if hasattr(function, "bind") else function
        self._width, self._phase = len(feeds), [True] if is_told else []

    def __call__(self, feeds: list[Any]) -> list[Any]:
        if len(feeds) != self._width:
            self.prepare(feeds)
        try:
            return self._run(feeds + self._phase)
        except ValueError:
            if not self._model._loosen_for([*map(shape_of, filter(_is_given, feeds))]):
                raise
        self.prepare(feeds)
        return self._run(feeds + self._phase)


def _is_given(value: Any) -> bool:
    return value is not None


def _joined(parts: tuple[Any, ...]) -> Any:
    if not isinstance(parts[0], SparseTensorValue):
        return parts[0] if len(parts) == 1 else np.concatenate([*map(np.atleast_1d, parts)])
    shapes = np.array([each.dense_shape for each in parts])
    indices = [each.indices.copy() for each in parts]
    for each, start in zip(indices, np.cumsum(shapes[:, 0]) - shapes[:, 0]):
        each[:, 0] += start
    shape = np.array([shapes[:, 0].sum(), *shapes[:, 1:].max(0)])
    values = np.concatenate([each.values for each in parts])
    return SparseTensorValue(np.concatenate(indices), values, shape)


def single(results: list[Any]) -> Any:
    """The list, or its only item."""
    return results[0] if len(results) == 1 else results


class _Progress:
    """The bar of one pass. It is given the averages, and only as often as it shows them."""

    def __init__(self, source: Source, verbose: int, names: list[str]) -> None:
        self._by_step, self._names, self._due = source.samples is None, names, 0.0
        self._bar = Progbar(
            source.steps if self._by_step else source.samples,
            verbose=verbose,
            stateful_metrics=names,
            unit_name="step" if self._by_step else "sample",
        )
        self.done = 0

    def advance(self, size: int, values: Callable[[], list[Any]]) -> None:
        self.done += 1 if self._by_step else size
        if (now := time.monotonic()) >= self._due and self.done != self._bar.target:
            self._due = now + _SECONDS_BETWEEN_REPORTS
            self._bar.update(self.done, list(zip(self._names, values())))

    def finish(self, logs: dict[str, Any]) -> None:
        if self._bar.target is None:
            self._bar.target = self.done
        self._bar.update(self.done, list(logs.items()))


class Loop:
    """One call of `fit`, `evaluate` or `predict`."""

    def __init__(
        self,
        model: Any,
        mode: str,
        source: Source,
        callbacks: Any,
        verbose: int,
        epochs: int = 1,
        validates: bool = False,
    ) -> None:
        self._model, self._mode, self._source, self._verbose = model, mode, source, verbose
        self._names = [] if mode == "predict" else model.metrics_names
        self._callbacks = None
        if callbacks or mode == "train":
            if source.first is not None:
                Step(model, mode).prepare(source.first)  # Callbacks may want the optimizer's slots.
            # A callback that evaluates the model must not cancel another's wish to stop.
            stops = mode != "train" and getattr(model, "stop_training", False)
            self._callbacks = hooks.configure_callbacks(
                callbacks if isinstance(callbacks, hooks.CallbackList) else list(callbacks or ()),
                model,
                do_validation=validates,
                batch_size=source.batch_size,
                epochs=epochs,
                steps_per_epoch=source.steps,
                samples=source.steps if source.samples is None else source.samples,
                verbose=0,
                mode=mode,
            )
            self._callbacks.params["verbose"] = verbose
            self._callbacks.model.stop_training = stops

    def _progress(self, source: Source) -> _Progress | None:
        return _Progress(source, self._verbose, self._names) if self._verbose else None

    def _pass(self, mode: str, source: Source, progress: _Progress | None) -> list[Any]:
        """The outputs of each batch if it predicts. Otherwise the mean loss, and the metrics."""
        model, callbacks, names = self._model, self._callbacks, self._names
        heard = callbacks if callbacks is not None and callbacks.has_batch_hooks(mode) else None
        is_predicting = mode == "predict"
        # As in TensorFlow, a stream's batches count alike in a test, whatever their sizes.
        counts_sizes = mode == "train" or source.samples is not None
        step, outputs, total, seen = Step(model, mode), [], 0.0, 0
        results: list[Any] = []
        if not is_predicting:
            model.reset_metrics()

        def averages() -> list[Any]:
            return [np.float64(total / seen), *results[1:]] if seen else []

        for number, (feeds, size) in enumerate(source):
            if heard:
                logs: dict[str, Any] = {"batch": number, "size": size}
                heard._call_batch_hook(mode, "begin", number, logs)
            results = step(feeds)
            if is_predicting:
                outputs.append(results)
            else:
                share = size if counts_sizes else 1
                loss = results[0]
                total += (np.mean(loss, dtype=float) if loss.ndim else float(loss)) * share
                seen += share
            if progress:
                progress.advance(size, averages)
            if heard:
                logs.update([("outputs", results)] if is_predicting else zip(names, results))
                heard._call_batch_hook(mode, "end", number, logs)
                if mode == "train" and heard.model.stop_training:
                    break
        return outputs if is_predicting else averages()

    def _whole_pass(self, mode: str, source: Source, progress: _Progress | None) -> list[Any]:
        if self._callbacks is not None:
            self._callbacks._call_begin_hook(mode)
        results = self._pass(mode, source, progress)
        if not results:
            raise ValueError("Empty training data: there was no batch left")
        if progress:
            progress.finish(dict(zip(self._names, results)))
        if self._callbacks is not None:
            self._callbacks._call_end_hook(mode)
        return results

    def run(self) -> Any:
        """The results of `evaluate` or `predict`."""
        results = self._whole_pass(self._mode, self._source, self._progress(self._source))
        if self._mode != "predict":
            return single(results)
        outputs, count = [*map(_joined, zip(*results))], self._source.samples
        for output in outputs if count else ():
            if (shape := shape_of(output)) and shape[0] not in (count, len(results)):
                raise ValueError(
                    f"Mismatch between expected batch size and model output batch size: {count} "
                    f"samples gave an output of shape {shape}; use predict_on_batch"
                )
        return single(outputs)

    def _announce(self, validation: Source | None) -> None:
        source = self._source
        if self._verbose and not isinstance(source, Generated):
            unit = "samples" if isinstance(source, Arrays) else "steps"
            tested = validation and (validation.samples or validation.steps)
            also = f", validate on {tested} {unit}" if tested else ""
            print(f"Train on {source.samples or source.steps} {unit}{also}")

    def fit(self, epochs: range, validation: Source | None, validated: Container[int]) -> Any:
        """`validated` holds the epochs, counted from 1, after which it validates."""
        callbacks: Any = self._callbacks
        source, names = self._source, self._names
        self._announce(validation)
        callbacks._call_begin_hook("train")
        for epoch in epochs:
            if callbacks.model.stop_training:
                break
            logs: dict[str, Any] = {}
            callbacks.on_epoch_begin(epoch, logs)
            if self._verbose and epochs.stop > 1:
                print(f"Epoch {epoch + 1}/{epochs.stop}")
            progress = self._progress(source)
            results = self._pass("train", source, progress)
            callbacks.model.stop_training = callbacks.model.stop_training or source.is_spent
            if not results:
                break
            logs.update(zip(names, results))
            if validation and epoch + 1 in validated and not callbacks.model.stop_training:
                tested = self._whole_pass("test", validation, None)
                logs.update(zip((f"val_{name}" for name in names), tested))
                callbacks.model.stop_training = callbacks.model.stop_training or validation.is_spent
            callbacks.on_epoch_end(epoch, logs)
            if progress:
                progress.finish({k: logs[k] for k in callbacks.params["metrics"] if k in logs})
        callbacks._call_end_hook("train")
        return self._model.history
