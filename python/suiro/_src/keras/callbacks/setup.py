"""Prepares the callbacks of a loop, whose mode is "train", "test" or "predict"."""

from __future__ import annotations

from typing import Any

from suiro._src.keras.callbacks.base import CallbackList
from suiro._src.keras.callbacks.loggers import BaseLogger, History, ProgbarLogger


def configure_callbacks(
    callbacks: Any,
    model: Any,
    do_validation: bool = False,
    batch_size: int | None = None,
    epochs: int | None = None,
    steps_per_epoch: int | None = None,
    samples: int | None = None,
    verbose: int = 1,
    count_mode: str = "steps",
    mode: str = "train",
) -> CallbackList:
    """The program's callbacks, with those that every training has, ready to be called."""
    if isinstance(callbacks, CallbackList):
        return callbacks
    listed = list(callbacks or ())
    if mode == "train":
        model.history = History()
        listed = [
            BaseLogger(),
            *listed,
            model.history,
            *[ProgbarLogger(count_mode)] * bool(verbose),
        ]
    ready = CallbackList(listed)
    ready.set_model(getattr(model, "callback_model", None) or model)
    set_callback_parameters(
        ready, model, do_validation, batch_size, epochs, steps_per_epoch, samples, verbose, mode
    )
    ready.model.stop_training = False
    return ready


def set_callback_parameters(
    callback_list: CallbackList,
    model: Any,
    do_validation: bool = False,
    batch_size: int | None = None,
    epochs: int | None = None,
    steps_per_epoch: int | None = None,
    samples: int | None = None,
    verbose: int = 1,
    mode: str = "train",
) -> None:
    """Gives the callbacks the loop's settings and the names of the model's metrics."""
    names = [] if mode == "predict" else list(getattr(model, "metrics_names", ()))
    for callback in callback_list:
        if isinstance(callback, (BaseLogger, ProgbarLogger)):
            callback.stateful_metrics = set(names[1:])
    callback_list.set_params(
        {
            "batch_size": batch_size,
            "epochs": epochs,
            "steps": steps_per_epoch,
            "samples": samples,
            "verbose": verbose,
            "do_validation": do_validation,
            "metrics": names + [f"val_{name}" for name in names if do_validation],
        }
    )


def make_logs(
    model: Any, logs: dict[str, Any], outputs: Any, mode: str, prefix: str = ""
) -> dict[str, Any]:
    """`logs`, with a batch's or an epoch's results added by name."""
    if mode == "predict":
        logs["outputs"] = outputs
    else:
        logs.update(
            (prefix + name, x) for name, x in zip(getattr(model, "metrics_names", ()), outputs)
        )
    return logs
