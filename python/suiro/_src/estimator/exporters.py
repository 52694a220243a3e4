"""Exporting a model as `train_and_evaluate` evaluates it."""

from __future__ import annotations

import glob
import os
import shutil
from collections.abc import Callable
from typing import Any

from suiro._engine import local_path, sync_folder
from suiro._src.estimator.early_stopping import evaluations_in


def _sync_export(export: str) -> None:
    """Not even a power cut may take the new export once an old one is gone."""
    for folder, _, names in os.walk(export):
        for name in names:
            with open(os.path.join(folder, name), "rb") as file:
                os.fsync(file.fileno())
        sync_folder(folder)
    sync_folder(os.path.dirname(export))


class Exporter:
    """Something with a `name`, whose `export` is called after each evaluation."""

    def export(
        self,
        estimator: Any,
        export_path: str,
        checkpoint_path: str,
        eval_result: dict[str, Any],
        is_the_final_export: bool,
    ) -> Any:
        """Exports to `export_path` if it sees fit, and gives the result or None."""
        raise NotImplementedError(f"{type(self).__name__} must define export")


class LatestExporter(Exporter):
    """Exports after each evaluation, and keeps the newest few, or all for None."""

    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: Any = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        if exports_to_keep is not None and exports_to_keep <= 0:
            raise ValueError(f"exports_to_keep must be positive, not {exports_to_keep}")
        self.name = name
        self._arguments = serving_input_receiver_fn, assets_extra, as_text
        self._kept = exports_to_keep

    def _is_wanted(self, estimator: Any, result: dict[str, Any], is_final: bool) -> bool:
        return True

    def export(
        self,
        estimator: Any,
        export_path: str,
        checkpoint_path: str,
        eval_result: dict[str, Any],
        is_the_final_export: bool,
    ) -> Any:
        if not self._is_wanted(estimator, eval_result, is_the_final_export):
            return None
        written = estimator.export_saved_model(export_path, *self._arguments, checkpoint_path)
        if self._kept is not None:
            base = local_path(export_path)
            stamps = sorted(n for n in os.listdir(base) if len(n) == 10 and n.isdigit())
            if len(stamps) > self._kept:
                _sync_export(local_path(written))
            for stamp in stamps[: -self._kept]:
                shutil.rmtree(os.path.join(base, stamp))
        return written


class FinalExporter(LatestExporter):
    """Exports once, when training has reached its last step."""

    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: Any = None,
        as_text: bool = False,
    ) -> None:
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, None)

    def _is_wanted(self, estimator: Any, result: dict[str, Any], is_final: bool) -> bool:
        return is_final


def _has_lower_loss(best_eval_result: dict[str, Any], current_eval_result: dict[str, Any]) -> bool:
    return current_eval_result["loss"] < best_eval_result["loss"]


class BestExporter(LatestExporter):
    """Exports when an evaluation beats all earlier ones, those of earlier runs included."""

    def __init__(
        self,
        name: str = "best_exporter",
        serving_input_receiver_fn: Any = None,
        event_file_pattern: str | None = "eval/*.tfevents.*",
        compare_fn: Callable[..., bool] = _has_lower_loss,
        assets_extra: Any = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, exports_to_keep)
        self._pattern, self._compare = event_file_pattern, compare_fn
        self._best: dict[str, Any] | None = None

    def _offer(self, result: dict[str, Any]) -> bool:
        best = self._best
        if best is not None and not self._compare(
            best_eval_result=best, current_eval_result=result
        ):
            return False
        self._best = result
        return True

    def _is_wanted(self, estimator: Any, result: dict[str, Any], is_final: bool) -> bool:
        if self._best is None and self._pattern:
            pattern = os.path.join(glob.escape(estimator.model_dir), self._pattern)
            for step, earlier in evaluations_in(pattern).items():
                if step != result["global_step"]:
                    self._offer(earlier)
        return self._offer(result)
