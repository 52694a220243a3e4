"""The callbacks that total, keep, show and send the logs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from suiro._src.keras.callbacks.base import Callback, Logs
from suiro._src.keras.utils.progress import Progbar
from suiro._src.util import tf_logging


class BaseLogger(Callback):
    """Averages the batches' logs for the epoch's, but takes the last of `stateful_metrics`."""

    _only_totals = True

    def __init__(self, stateful_metrics: Iterable[str] | None = None) -> None:
        self.stateful_metrics = set(stateful_metrics or ())

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self.seen = 0
        self.totals: dict[str, Any] = {}

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        logs, totals = logs or {}, self.totals
        size = logs.get("size", 0)
        self.seen += size * logs.get("num_steps", 1)
        for name, value in logs.items():
            if name in self.stateful_metrics:
                totals[name] = value
            else:
                number = float(value) if isinstance(value, np.floating) else value
                totals[name] = totals.get(name, 0) + number * size

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        for name in self.params["metrics"]:
            if logs is not None and name in self.totals and self.seen:
                total = self.totals[name]
                logs[name] = total if name in self.stateful_metrics else total / self.seen


class History(Callback):
    """Keeps each epoch's logs in `history`, as lists by name. `fit` returns one."""

    def __init__(self) -> None:
        self.epoch: list[int] = []
        self.history: dict[str, list[Any]] = {}

    def on_train_begin(self, logs: Logs = None) -> None:
        self.epoch, self.history = [], {}

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self.epoch.append(epoch)
        for name, value in (logs or {}).items():
            self.history.setdefault(name, []).append(value)


class ProgbarLogger(Callback):
    """Shows a bar that counts "samples" or "steps", with the metrics."""

    def __init__(
        self, count_mode: str = "samples", stateful_metrics: Iterable[str] | None = None
    ) -> None:
        if count_mode not in ("samples", "steps"):
            raise ValueError(f"Unknown `count_mode`: {count_mode}; it must be samples or steps")
        self.use_steps = count_mode == "steps"
        self.stateful_metrics = set(stateful_metrics or ())

    def on_train_begin(self, logs: Logs = None) -> None:
        self.verbose, self.epochs = self.params["verbose"], self.params["epochs"]

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        unit = "step" if self.use_steps else "sample"
        self.seen, self.target = 0, self.params[unit + "s"]
        self.log_values: list[tuple[str, Any]] = []
        if self.verbose and self.epochs > 1:
            print(f"Epoch {epoch + 1}/{self.epochs}")
        self.progbar = Progbar(
            self.target,
            verbose=self.verbose,
            stateful_metrics=self.stateful_metrics,
            unit_name=unit,
        )

    def _shown(self, logs: dict[str, Any]) -> list[tuple[str, Any]]:
        return [(name, logs[name]) for name in self.params["metrics"] if name in logs]

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        logs = logs or {}
        self.seen += logs.get("num_steps", 1) * (1 if self.use_steps else logs.get("size", 0))
        if self.verbose:
            self.log_values = self._shown(logs)
            # The last batch waits for the validation's results, to end the line with them.
            if self.target is None or self.seen < self.target:
                self.progbar.update(self.seen, self.log_values)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if self.verbose:
            self.progbar.finish(self.seen, self.log_values, self._shown(logs or {}))


class CSVLogger(Callback):
    """Writes a row of logs for each epoch."""

    def __init__(self, filename: Any, separator: str = ",", append: bool = False) -> None:
        self.filename, self.sep, self.append = filename, separator, append
        self.keys: list[str] | None = None

    def on_train_begin(self, logs: Logs = None) -> None:
        import csv

        self.append_header = not (
            self.append and os.path.exists(self.filename) and os.path.getsize(self.filename)
        )
        mode = "a" if self.append else "w"
        self.csv_file = open(self.filename, mode, newline="", encoding="utf-8")  # noqa: SIM115
        self.writer = csv.writer(self.csv_file, delimiter=self.sep)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        logs = logs or {}
        if self.keys is None:
            # Validation may skip the first epochs.
            self.keys = sorted({*logs, *getattr(self, "params", {}).get("metrics", ())})
        if self.append_header:
            self.writer.writerow(["epoch", *self.keys])
            self.append_header = False
        values = (logs.get(name, "NA") for name in self.keys)
        cells = (f'"[{", ".join(map(str, x))}]"' if np.ndim(x) else str(x) for x in values)
        self.writer.writerow([epoch, *cells])
        self.csv_file.flush()

    def on_train_end(self, logs: Logs = None) -> None:
        self.csv_file.close()


class RemoteMonitor(Callback):
    """Posts each epoch's logs to `root + path`, as JSON or as the form's `field`."""

    def __init__(
        self,
        root: str = "http://localhost:9000",
        path: str = "/publish/epoch/end/",
        field: str = "data",
        headers: Any = None,
        send_as_json: bool = False,
    ) -> None:
        self.root, self.path, self.field = root, path, field
        self.headers, self.send_as_json = headers, send_as_json

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        import json
        from urllib.parse import urlencode
        from urllib.request import Request, urlopen

        text = json.dumps({"epoch": epoch, **(logs or {})}, default=lambda array: array.tolist())
        body = text if self.send_as_json else urlencode({self.field: text})
        kind = {"Content-Type": "application/json"} if self.send_as_json else {}
        try:
            urlopen(
                Request(self.root + self.path, body.encode(), {**kind, **(self.headers or {})})
            ).close()
        except OSError as error:
            tf_logging.warning("RemoteMonitor could not reach %s: %s", self.root, error)
