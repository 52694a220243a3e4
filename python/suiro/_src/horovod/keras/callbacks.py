"""Keras callbacks for training on several ranks."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.horovod import collectives
from suiro._src.horovod.job import size
from suiro._src.horovod.keras.signatures import in_either_order
from suiro._src.keras import backend
from suiro._src.keras.callbacks.base import Callback
from suiro._src.keras.engine.network import Network


def _backend_of(model: Any) -> Any:
    """Standalone Keras has a session of its own."""
    is_standalone = "keras" in sys.modules and not isinstance(model, Network)
    return sys.modules["keras"].backend if is_standalone else backend


def broadcast_global_variables(root_rank: int) -> None:
    """Gives the variables in Keras's session the values that they have on `root_rank`."""
    _broadcast(root_rank, None)


def _broadcast(root_rank: int, model: Any) -> None:
    _backend_of(model).get_session().run(collectives.broadcast_global_variables(root_rank))


class BroadcastGlobalVariablesCallback(Callback):
    """Gives every rank the variables of `root_rank` before the first step."""

    def __init__(self, root_rank: int, device: str = "") -> None:
        super().__init__()
        self.root_rank = root_rank
        self.broadcast_done = False

    def on_train_begin(self, logs: Any = None) -> None:
        if not self.broadcast_done:
            _broadcast(self.root_rank, self.model)
        self.broadcast_done = True


class MetricAverageCallback(Callback):
    """Averages each epoch's metrics over the ranks, for the callbacks that come after it."""

    def __init__(self, device: str = "") -> None:
        super().__init__()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        everyones = collectives.allgather_object(logs or {}, name="metrics")
        for metric in logs or {}:
            logs[metric] = np.mean([each[metric] for each in everyones if metric in each], axis=0)


class LearningRateScheduleCallback(Callback):
    """From `start_epoch` to before `end_epoch`, sets the rate to `initial_lr * multiplier(epoch)`.

    Without `staircase`, it does so at every batch, with a fractional epoch. With
    `momentum_correction`, that batch's momentum is scaled as the rate was, since Keras's velocities
    have the old rate in them.
    """

    @in_either_order
    def __init__(
        self,
        multiplier: float | Callable[[float], float],
        start_epoch: int = 0,
        end_epoch: int | None = None,
        staircase: bool = True,
        momentum_correction: bool = True,
        steps_per_epoch: int | None = None,
        initial_lr: float | None = None,
    ) -> None:
        super().__init__()
        self.multiplier = multiplier if callable(multiplier) else lambda epoch: multiplier
        self.start_epoch = start_epoch
        self.end_epoch = end_epoch
        self.staircase = staircase or not callable(multiplier)
        self.momentum_correction = momentum_correction
        self.steps_per_epoch: Any = steps_per_epoch
        self.initial_lr: Any = initial_lr
        self._epoch = 0
        self._usual_momentum = None

    def _rate(self) -> Any:
        return _backend_of(self.model).get_value(self.model.optimizer.lr)

    def on_train_begin(self, logs: Any = None) -> None:
        if self.initial_lr is None:
            self.initial_lr = self._rate()
        if not (self.staircase or self.steps_per_epoch):
            params = self.params
            self.steps_per_epoch = params.get("steps") or max(
                1, params["samples"] // params["batch_size"]
            )

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._epoch = epoch

    def on_batch_begin(self, batch: int, logs: Any = None) -> None:
        has_ended = self.end_epoch is not None and self._epoch >= self.end_epoch
        if self._epoch < self.start_epoch or has_ended or (self.staircase and batch > 0):
            return
        time = self._epoch if self.staircase else self._epoch + batch / self.steps_per_epoch
        optimizer, before = self.model.optimizer, self._rate()
        rate = self.initial_lr * self.multiplier(time)
        _backend_of(self.model).set_value(optimizer.lr, rate)
        if self.momentum_correction and hasattr(optimizer, "momentum") and before != 0:
            self._usual_momentum = _backend_of(self.model).get_value(optimizer.momentum)
            _backend_of(self.model).set_value(
                optimizer.momentum, self._usual_momentum * rate / before
            )

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        if self._usual_momentum is not None:
            _backend_of(self.model).set_value(self.model.optimizer.momentum, self._usual_momentum)
        self._usual_momentum = None

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if logs is not None:
            logs["lr"] = self._rate()


class LearningRateWarmupCallback(LearningRateScheduleCallback):
    """Raises the rate evenly, from `initial_lr / size()` to `initial_lr` after `warmup_epochs`."""

    @in_either_order
    def __init__(
        self,
        warmup_epochs: int = 5,
        momentum_correction: bool = True,
        steps_per_epoch: int | None = None,
        verbose: int = 0,
        initial_lr: float | None = None,
    ) -> None:
        def multiplier(epoch: float) -> float:
            progress = (epoch + 1 / self.steps_per_epoch) / warmup_epochs
            return (1 + progress * (size() - 1)) / size()

        super().__init__(
            multiplier=multiplier,
            end_epoch=warmup_epochs,
            staircase=False,
            momentum_correction=momentum_correction,
            steps_per_epoch=steps_per_epoch,
            initial_lr=initial_lr,
        )
        self.verbose = verbose

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        super().on_epoch_end(epoch, logs)
        if self.verbose and epoch + 1 == self.end_epoch:
            print(f"\nEpoch {epoch + 1}: the learning rate has warmed up to {self._rate():g}.")
