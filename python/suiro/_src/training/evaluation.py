"""Evaluating one checkpoint, for as many runs as the hooks and the input allow."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro._src.framework import GraphKeys, dtypes, get_collection
from suiro._src.training.basic_hooks import FinalOpsHook
from suiro._src.training.monitored_session import MonitoredSession
from suiro._src.training.session_manager import ChiefSessionCreator
from suiro._src.training.session_run_hook import SessionRunHook
from suiro._src.util import tf_logging
from suiro._src.variables.get_variable import get_local_variable


def get_or_create_eval_step() -> Any:
    """The local variable that counts the runs of an evaluation."""
    found = get_collection(GraphKeys.EVAL_STEP)
    if len(found) > 1:
        raise ValueError(f"the collection EVAL_STEP must hold one variable, but holds {found}")
    keys = [GraphKeys.EVAL_STEP]
    return (
        found[0] if found else get_local_variable("eval_step", [], dtypes.int64, collections=keys)
    )


class StopAfterNEvalsHook(SessionRunHook):
    """Ends an evaluation after `num_evals` runs, or never if that is None."""

    def __init__(self, num_evals: int | None, log_progress: bool = True) -> None:
        self._num_evals, self._log_progress, self._done = num_evals, log_progress, 0

    def after_create_session(self, session: Any, coord: Any) -> None:
        self._done = 0

    def after_run(self, run_context: Any, run_values: Any) -> None:
        self._done += 1
        if self._log_progress:
            tf_logging.info("Evaluated %d of %s", self._done, self._num_evals or "all")
        if self._num_evals is not None and self._done >= self._num_evals:
            run_context.request_stop()


def evaluate_once(
    checkpoint_path: Any,
    master: str = "",
    scaffold: Any = None,
    eval_ops: Any = None,
    feed_dict: Any = None,
    final_ops: Any = None,
    final_ops_feed_dict: Any = None,
    hooks: Iterable[SessionRunHook] | None = None,
    config: Any = None,
) -> Any:
    """Restores, runs `eval_ops` until a hook or the input ends, and gives `final_ops`' values."""
    count = get_or_create_eval_step().assign_add(1)
    last = FinalOpsHook(final_ops, final_ops_feed_dict)
    creator = ChiefSessionCreator(scaffold, master, config, None, checkpoint_path)
    with MonitoredSession(creator, [*(hooks or ()), last]) as session:
        while eval_ops is not None and not session.should_stop():
            session.run((eval_ops, count), feed_dict)
    return last.final_ops_values
