"""The callbacks that watch a logged value, and stop or slow the training."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.keras import backend
from suiro._src.keras.callbacks.base import Callback, Logs
from suiro._src.util import tf_logging


class Monitor(Callback):
    """Watches the value called `monitor`, of which "min", "max" or, by its name, "auto" is best."""

    best: Any

    def __init__(self, monitor: str, mode: str, verbose: int) -> None:
        if mode not in ("auto", "min", "max"):
            tf_logging.warning("%s takes the unknown mode %s as auto.", type(self).__name__, mode)
            mode = "auto"
        self.monitor, self.mode, self.verbose = monitor, mode, verbose
        rises = mode == "max" or (
            mode == "auto" and ("acc" in monitor or monitor.startswith("fmeasure"))
        )
        self.monitor_op: Any = np.greater if rises else np.less
        self.best = self._worst = -np.inf if rises else np.inf

    def get_monitor_value(self, logs: Logs) -> Any:
        """The value, or None with a warning."""
        value = (logs or {}).get(self.monitor)
        if value is None:
            known = ", ".join(logs or ())
            tf_logging.warning(
                "%s watches %s, but the logs have only %s.",
                type(self).__name__,
                self.monitor,
                known,
            )
        return value

    def _tell(self, epoch: int, news: str) -> None:
        if self.verbose > 0:
            print(f"\nEpoch {epoch + 1:05d}: {news}")


class EarlyStopping(Monitor):
    """Stops once the value has not improved by `min_delta` for `patience` epochs."""

    def __init__(
        self,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: int = 0,
        mode: str = "auto",
        baseline: Any = None,
        restore_best_weights: bool = False,
    ) -> None:
        super().__init__(monitor, mode, verbose)
        self.min_delta = math.copysign(min_delta, -self._worst)
        self.patience, self.baseline, self.restore_best_weights = (
            patience,
            baseline,
            restore_best_weights,
        )
        self.wait = self.stopped_epoch = 0
        self.best_weights: Any = None

    def on_train_begin(self, logs: Logs = None) -> None:
        self.wait = self.stopped_epoch = 0
        self.best = self._worst if self.baseline is None else self.baseline

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        current = self.get_monitor_value(logs)
        if current is None:
            return
        if self.monitor_op(current - self.min_delta, self.best):
            self.best, self.wait = current, 0
            if self.restore_best_weights:
                self.best_weights = self.model.get_weights()
            return
        self.wait += 1
        if self.wait >= self.patience:
            self.stopped_epoch, self.model.stop_training = epoch, True
            if self.restore_best_weights and self.best_weights is not None:
                if self.verbose > 0:
                    print("Restoring model weights from the end of the best epoch.")
                self.model.set_weights(self.best_weights)

    def on_train_end(self, logs: Logs = None) -> None:
        if self.stopped_epoch > 0 and self.verbose > 0:
            print(f"Epoch {self.stopped_epoch + 1:05d}: early stopping")


class TerminateOnNaN(Callback):
    """Stops at a batch whose loss is not finite."""

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        loss = (logs or {}).get("loss")
        if loss is not None and not math.isfinite(loss):
            print(f"Batch {batch}: Invalid loss, terminating training")
            self.model.stop_training = True


def _rate_variable(model: Any) -> Any:
    if not hasattr(model.optimizer, "lr"):
        raise ValueError('Optimizer must have a "lr" attribute, which those of tf.train lack.')
    if callable(model.optimizer.lr):
        raise ValueError("a callback cannot change a learning rate that is a schedule")
    return model.optimizer.lr


class LearningRateScheduler(Callback):
    """Sets each epoch's learning rate to `schedule(epoch, rate)` or `schedule(epoch)`."""

    def __init__(self, schedule: Callable[..., float], verbose: int = 0) -> None:
        self.schedule, self.verbose = schedule, verbose

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        variable = _rate_variable(self.model)
        try:
            rate = self.schedule(epoch, float(backend.get_value(variable)))
        except TypeError:
            rate = self.schedule(epoch)
        if not isinstance(rate, (float, np.floating)):
            raise ValueError(f'The output of the "schedule" function should be float, not {rate!r}')
        backend.set_value(variable, rate)
        if self.verbose > 0:
            print(
                f"\nEpoch {epoch + 1:05d}: LearningRateScheduler reducing learning rate to {rate}."
            )

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if logs is not None:
            logs["lr"] = backend.get_value(self.model.optimizer.lr)


class ReduceLROnPlateau(Monitor):
    """Multiplies the learning rate by `factor` once the value has stalled for `patience` epochs."""

    def __init__(
        self,
        monitor: str = "val_loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 0,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0,
        **kwargs: Any,
    ) -> None:
        if factor >= 1.0:
            raise ValueError(f"ReduceLROnPlateau needs a factor below 1, not {factor}")
        super().__init__(monitor, mode, verbose)
        self.factor, self.patience, self.cooldown, self.min_lr = factor, patience, cooldown, min_lr
        self.min_delta = kwargs.get("epsilon", min_delta)
        self._reset()

    def _reset(self) -> None:
        self.best, self.wait, self.cooldown_counter = self._worst, 0, 0

    def in_cooldown(self) -> bool:
        """Whether the rate was lowered in the last `cooldown` epochs."""
        return self.cooldown_counter > 0

    def on_train_begin(self, logs: Logs = None) -> None:
        self._reset()

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        logs = {} if logs is None else logs
        logs["lr"] = rate = backend.get_value(_rate_variable(self.model))
        current = self.get_monitor_value(logs)
        if current is None:
            return
        if self.in_cooldown():
            self.cooldown_counter -= 1
            self.wait = 0
        margin = self.min_delta if self._worst < 0 else -self.min_delta
        if self.monitor_op(current, self.best + margin):
            self.best, self.wait = current, 0
        elif not self.in_cooldown():
            self.wait += 1
            if self.wait >= self.patience and float(rate) > self.min_lr:
                lower = max(float(rate) * self.factor, self.min_lr)
                backend.set_value(self.model.optimizer.lr, lower)
                self.cooldown_counter, self.wait = self.cooldown, 0
                self._tell(epoch, f"ReduceLROnPlateau reducing learning rate to {lower}.")
