"""Hooks that end training on the evidence of its evaluations."""

from __future__ import annotations

import glob
import operator
import os
from collections.abc import Callable
from typing import Any

from suiro._engine import local_path
from suiro._src.summary.writer import summary_iterator
from suiro._src.training.session_run_hook import SecondOrStepTimer, SessionRunArgs, SessionRunHook
from suiro._src.util import tf_logging
from suiro._src.variables.global_step import get_global_step


def evaluations_in(pattern: str) -> dict[int, dict[str, float]]:
    """The numbers in the matching event files, by rising step and by tag."""
    found: dict[int, dict[str, float]] = {}
    for path in sorted(glob.glob(local_path(pattern))):
        for event in summary_iterator(path):
            for value in event.summary.value:
                if value.HasField("simple_value"):
                    found.setdefault(event.step, {})[value.tag] = value.simple_value
    return dict(sorted(found.items()))


def read_eval_metrics(eval_dir: str) -> dict[int, dict[str, float]]:
    """The evaluations that were written to a folder, by step."""
    return evaluations_in(os.path.join(glob.escape(eval_dir), "events.out.tfevents.*"))


class _StopWhen(SessionRunHook):
    def __init__(self, should_stop: Callable[[], bool], timer: SecondOrStepTimer) -> None:
        self._should_stop, self._timer = should_stop, timer

    def before_run(self, run_context: Any) -> SessionRunArgs:
        return SessionRunArgs(get_global_step(run_context.session.graph))

    def after_run(self, run_context: Any, run_values: Any) -> None:
        if self._timer.should_trigger_for_step(run_values.results):
            self._timer.update_last_triggered_step(run_values.results)
            if self._should_stop():
                tf_logging.info("Stopping early at step %d", run_values.results)
                run_context.request_stop()


def make_early_stopping_hook(
    estimator: Any,
    should_stop_fn: Callable[[], bool],
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """A hook that asks `should_stop_fn` every so many seconds or else steps."""
    return _StopWhen(should_stop_fn, SecondOrStepTimer(run_every_secs, run_every_steps))


def _history(estimator: Any, eval_dir: Any, metric: str, min_steps: int) -> list[tuple[int, float]]:
    results = read_eval_metrics(eval_dir or estimator.eval_dir())
    return [(step, result[metric]) for step, result in results.items() if step >= min_steps]


def _threshold_hook(is_past: Callable[[float, float], bool]) -> Callable[..., SessionRunHook]:
    def make_hook(
        estimator: Any,
        metric_name: str,
        threshold: float,
        eval_dir: Any = None,
        min_steps: int = 0,
        run_every_secs: float | None = 60,
        run_every_steps: int | None = None,
    ) -> SessionRunHook:
        """A hook that stops training once an evaluation's metric is past `threshold`."""

        def should_stop() -> bool:
            history = _history(estimator, eval_dir, metric_name, min_steps)
            return any(is_past(value, threshold) for _, value in history)

        return make_early_stopping_hook(estimator, should_stop, run_every_secs, run_every_steps)

    return make_hook


def _has_stalled(history: list[tuple[int, float]], is_better: Any, patience: int) -> bool:
    best = None
    for step, value in history:
        if best is None or is_better(value, best[1]):
            best = step, value
        if step - best[0] >= patience:
            return True
    return False


stop_if_higher_hook = _threshold_hook(operator.gt)
stop_if_lower_hook = _threshold_hook(operator.lt)


def stop_if_no_increase_hook(
    estimator: Any,
    metric_name: str,
    max_steps_without_increase: int,
    eval_dir: Any = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """A hook that stops training when a metric's highest value is that many steps old."""

    def should_stop() -> bool:
        history = _history(estimator, eval_dir, metric_name, min_steps)
        return _has_stalled(history, operator.gt, max_steps_without_increase)

    return make_early_stopping_hook(estimator, should_stop, run_every_secs, run_every_steps)


def stop_if_no_decrease_hook(
    estimator: Any,
    metric_name: str,
    max_steps_without_decrease: int,
    eval_dir: Any = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """A hook that stops training when a metric's lowest value is that many steps old."""

    def should_stop() -> bool:
        history = _history(estimator, eval_dir, metric_name, min_steps)
        return _has_stalled(history, operator.lt, max_steps_without_decrease)

    return make_early_stopping_hook(estimator, should_stop, run_every_secs, run_every_steps)
