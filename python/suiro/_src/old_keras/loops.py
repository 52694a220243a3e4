"""Runs a model over a source's batches, and tells callbacks and the progress bar."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

import keras
import numpy as np
from keras.utils.generic_utils import unpack_singleton

from suiro._src.old_keras.feeding import Source


def reset_metrics(model: Any) -> None:
    """Makes each running metric start again."""
    for metric in getattr(model, "stateful_metric_functions", ()):
        metric.reset_states()


def run_batch(model: Any, mode: str, feeds: list[Any]) -> list[Any]:
    """The results of one step. `mode` is train, test or predict."""
    getattr(model, f"_make_{mode}_function")()
    function = getattr(model, f"{mode}_function")
    dense = [
        value.toarray() if hasattr(value, "toarray") and not keras.backend.is_sparse(to) else value
        for value, to in zip(feeds, function.inputs)
    ]
    phase = [mode == "train"] if len(function.inputs) > len(feeds) else []
    return function(dense + phase)


class Loop:
    """One call of `fit`, `evaluate` or `predict`."""

    def __init__(self, model: Any, callbacks: Any, verbose: int) -> None:
        self._model, self._verbose = model, verbose
        self._callbacks = list(callbacks or ())
        self._shown = getattr(model, "callback_model", None) or model

    def _tell(self, event: str, *args: Any) -> None:
        for callback in self._callbacks:
            getattr(callback, event)(*args)

    def _start(self, mode: str, source: Source, **params: Any) -> None:
        getattr(self._model, f"_make_{mode}_function")()
        params = {
            "batch_size": source.batch_size,
            "epochs": 1,
            "steps": source.steps,
            "samples": source.samples,
            "verbose": self._verbose,
            "do_validation": False,
            "metrics": [] if mode == "predict" else list(self._model.metrics_names),
            **params,
        }
        self._tell("set_model", self._shown)
        self._tell("set_params", params)

    def _bar(self, source: Source, verbose: int) -> Any:
        # It is given running values, which it must not average again.
        names = getattr(self._model, "metrics_names", [])
        names = [*names, *(f"val_{name}" for name in names)]
        target = source.samples or source.steps or 1
        return keras.utils.Progbar(target, verbose=verbose, stateful_metrics=names)

    def _measure(self, mode: str, source: Source, bar: Any) -> tuple[dict[str, Any], int]:
        """The results over one pass, and its length. The bar's last update is the caller's."""
        model, seen, weight = self._model, 0, 0
        totals = dict.fromkeys(model.metrics_names, 0.0)
        results: dict[str, Any] = {}
        reset_metrics(model)
        for step, (feeds, size) in enumerate(source):
            logs = {"batch": step, "size": size}
            self._tell(f"on_{mode}_batch_begin", step, logs)
            seen += size if source.samples else 1
            # As in TensorFlow, a generator's batches count by their sizes only in training.
            count = size if source.samples or mode == "train" else 1
            weight += count
            for name, value in zip(model.metrics_names, run_batch(model, mode, feeds)):
                logs[name] = results[name] = value
                if name not in model.stateful_metric_names:
                    totals[name] += np.float64(value) * count
                    results[name] = totals[name] / weight
            self._tell(f"on_{mode}_batch_end", step, logs)
            if bar.verbose and seen < bar.target:
                bar.update(seen, results.items())
            if mode == "train" and self._shown.stop_training:
                break
        return results, seen

    def _test(self, source: Source, verbose: int) -> dict[str, Any]:
        bar = self._bar(source, verbose)
        self._tell("on_test_begin", None)
        results, seen = self._measure("test", source, bar)
        if not seen:
            raise ValueError("the data gave no batch to evaluate")
        if verbose:
            bar.update(seen, results.items())
        self._tell("on_test_end", None)
        return results

    def evaluate(self, source: Source) -> Any:
        """The loss, and then the metrics if there are any."""
        self._start("test", source)
        return unpack_singleton(list(self._test(source, self._verbose).values()))

    def predict(self, source: Source) -> Any:
        """The model's outputs for all the batches."""
        self._start("predict", source)
        bar, seen, batches = self._bar(source, self._verbose), 0, []
        self._tell("on_predict_begin", None)
        for step, (feeds, size) in enumerate(source):
            logs: dict[str, Any] = {"batch": step, "size": size}
            self._tell("on_predict_batch_begin", step, logs)
            batches.append(run_batch(self._model, "predict", feeds))
            self._tell("on_predict_batch_end", step, {**logs, "outputs": batches[-1]})
            seen += size if source.samples else 1
            if self._verbose:
                bar.update(seen)
        if not batches:
            raise ValueError("the data gave no batch to predict")
        self._tell("on_predict_end", None)
        return unpack_singleton([np.concatenate(parts) for parts in zip(*batches)])

    def fit(
        self, source: Source, epochs: range, validation: Source | None, validated: Container[int]
    ) -> Any:
        """Trains, and returns the History. `validated` counts epochs from 1."""
        model = self._model
        model.history = keras.callbacks.History()
        self._callbacks.append(model.history)
        names = list(model.metrics_names)
        if validation:
            model._make_test_function()
            names += [f"val_{name}" for name in names]
        self._start(
            "train", source, epochs=epochs.stop, do_validation=bool(validation), metrics=names
        )
        if validation and validation.arrays:  # For the histograms of Keras's TensorBoard.
            phase = [0.0] if model._uses_dynamic_learning_phase() else []
            for callback in self._callbacks:
                callback.validation_data = validation.arrays + phase
        if self._verbose and source.samples and validation and validation.samples:
            print(f"Train on {source.samples} samples, validate on {validation.samples} samples")
        self._shown.stop_training = False
        self._tell("on_train_begin", {})
        for epoch in epochs:
            if self._shown.stop_training:
                break
            self._epoch(epoch, epochs.stop, source, validation if epoch + 1 in validated else None)
        self._tell("on_train_end", {})
        return model.history

    def _epoch(self, epoch: int, epochs: int, source: Source, validation: Source | None) -> None:
        self._tell("on_epoch_begin", epoch, {})
        if self._verbose and epochs > 1:
            print(f"Epoch {epoch + 1}/{epochs}")
        bar = self._bar(source, self._verbose)
        logs, seen = self._measure("train", source, bar)
        if source.is_spent:
            self._shown.stop_training = True
        if not seen:
            if not self._model.history.epoch:
                raise ValueError("the data gave no batch to train on")
            return
        if validation and not self._shown.stop_training:
            logs.update({f"val_{name}": value for name, value in self._test(validation, 0).items()})
        if self._verbose:
            bar.update(seen, logs.items())
        self._tell("on_epoch_end", epoch, logs)


def add_to_keras() -> None:
    """Gives Keras's Callback the events that tf.keras adds."""
    base = keras.callbacks.Callback
    base.on_train_batch_begin = lambda self, batch, logs=None: self.on_batch_begin(batch, logs)
    base.on_train_batch_end = lambda self, batch, logs=None: self.on_batch_end(batch, logs)
    for mode in ("test", "predict"):
        for moment in ("begin", "end"):
            setattr(base, f"on_{mode}_{moment}", lambda self, logs=None: None)
            setattr(base, f"on_{mode}_batch_{moment}", lambda self, batch, logs=None: None)
