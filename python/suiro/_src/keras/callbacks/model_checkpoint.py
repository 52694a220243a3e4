"""The callback that saves the model."""

from __future__ import annotations

import glob
import os
import re
from typing import Any

from suiro._src.keras.callbacks.base import Logs
from suiro._src.keras.callbacks.monitors import Monitor


class ModelCheckpoint(Monitor):
    """Saves after each epoch, or every `save_freq` samples.

    `filepath` may have fields for the epoch and the logs, as in "{epoch:02d}-{val_loss:.2f}.h5".
    """

    def __init__(
        self,
        filepath: Any,
        monitor: str = "val_loss",
        verbose: int = 0,
        save_best_only: bool = False,
        save_weights_only: bool = False,
        mode: str = "auto",
        save_freq: Any = "epoch",
        **kwargs: Any,
    ) -> None:
        if save_freq != "epoch" and not isinstance(save_freq, int):
            raise ValueError(f'Unrecognized save_freq: {save_freq}; give "epoch" or an integer')
        super().__init__(monitor, mode, verbose)
        self.filepath, self.save_freq = os.fspath(filepath), save_freq
        self.save_best_only, self.save_weights_only = save_best_only, save_weights_only
        self.period = kwargs.get("period", 1)
        self.load_weights_on_restart = kwargs.get("load_weights_on_restart", False)
        self.epochs_since_last_save = self._samples_since_last_save = self._current_epoch = 0

    def set_model(self, model: Any) -> None:
        self.model = model
        # A subclassed model has no config to save.
        if not getattr(model, "_is_graph_network", True) and type(model).__name__ != "Sequential":
            self.save_weights_only = True

    def on_train_begin(self, logs: Logs = None) -> None:
        if not self.load_weights_on_restart:
            return
        if latest := self._get_most_recently_modified_file_matching_pattern(self.filepath):
            try:
                self.model.load_weights(latest)
            except (OSError, ValueError) as error:
                raise ValueError(f"Error loading file from {latest}. Reason: {error}") from error

    def _get_most_recently_modified_file_matching_pattern(self, pattern: str) -> str | None:
        wildcards = "*".join(map(glob.escape, re.split(r"\{.*?\}", pattern)))
        paths = glob.glob(wildcards + ".index") or glob.glob(wildcards)
        latest = max(paths, key=lambda path: (os.path.getmtime(path), path), default=None)
        return latest and latest.removesuffix(".index")

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._current_epoch = epoch

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self.save_freq != "epoch":
            self._samples_since_last_save += (logs or {}).get("size", 1)
            if self._samples_since_last_save >= self.save_freq:
                self._save_model(self._current_epoch, logs)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self.epochs_since_last_save += 1
        if self.save_freq == "epoch" and self.epochs_since_last_save >= self.period:
            self._save_model(epoch, logs)

    def _save_model(self, epoch: int, logs: Logs) -> None:
        self.epochs_since_last_save = self._samples_since_last_save = 0
        path = self.filepath.format(epoch=epoch + 1, **(logs or {}))
        news = f"saving model to {path}"
        if self.save_best_only:
            current = self.get_monitor_value(logs)
            if current is None:
                return
            if not self.monitor_op(current, self.best):
                return self._tell(epoch, f"{self.monitor} did not improve from {self.best:0.5f}")
            news = f"{self.monitor} improved from {self.best:0.5f} to {current:0.5f}, {news}"
            self.best = current
        self._tell(epoch, news)
        (self.model.save_weights if self.save_weights_only else self.model.save)(
            path, overwrite=True
        )
