"""The usual hooks of a monitored session."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._engine import local_path
from suiro._src import proto
from suiro._src.framework import GraphKeys, Operation, get_default_graph
from suiro._src.profiler.timeline import Timeline
from suiro._src.summary.writer import FileWriterCache
from suiro._src.training.session_run_hook import (
    SecondOrStepTimer,
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
)
from suiro._src.util import nest, tf_logging
from suiro._src.variables.global_step import get_global_step


def add_scalar(writer: Any, tag: str, value: float, step: int) -> None:
    """Writes one number for TensorBoard."""
    writer.add_summary(
        proto.Summary(value=[proto.Summary.Value(tag=tag, simple_value=value)]), step
    )


class _StepHook(SessionRunHook):
    """A hook that follows the global step. A fetched variable has its value after the run."""

    def begin(self) -> None:
        self._step = get_global_step()
        if self._step is None:
            raise RuntimeError(
                f"{type(self).__name__} needs a global step; call get_or_create_global_step()"
            )

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return SessionRunArgs(self._step)


class StopAtStepHook(_StepHook):
    """Stops when the global step has grown by `num_steps`, or has reached `last_step`."""

    def __init__(self, num_steps: int | None = None, last_step: int | None = None) -> None:
        if (num_steps is None) == (last_step is None):
            raise ValueError("give exactly one of num_steps and last_step")
        self._num_steps, self._last_step = num_steps, last_step

    def after_create_session(self, session: Any, coord: Any) -> None:
        if self._last_step is None:
            self._last_step = session.run(self._step) + self._num_steps

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if run_values.results >= self._last_step:
            run_context.request_stop()


class GlobalStepWaiterHook(_StepHook):
    """Checks that the global step has reached `wait_until_step`, as no other worker can move it."""

    def __init__(self, wait_until_step: int) -> None:
        self._wanted = wait_until_step

    def after_create_session(self, session: Any, coord: Any) -> None:
        if session.run(self._step) < self._wanted:
            raise NotImplementedError("suiro does not support waiting for the workers of a cluster")


class CheckpointSaverHook(_StepHook):
    """Saves at the start, at an interval and at the end."""

    def __init__(
        self,
        checkpoint_dir: Any,
        save_secs: float | None = None,
        save_steps: int | None = None,
        saver: Any = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Any = None,
        listeners: Any = None,
    ) -> None:
        if saver is not None and scaffold is not None:
            raise ValueError("give a saver or a scaffold, but not both")
        self._folder = os.fspath(checkpoint_dir)
        self._prefix = os.path.join(self._folder, checkpoint_basename)
        self._saver, self._scaffold = saver, scaffold
        self._timer = SecondOrStepTimer(save_secs, save_steps)
        self._listeners = list(listeners or ())

    def begin(self) -> None:
        super().begin()
        self._writer = FileWriterCache.get(self._folder)
        for listener in self._listeners:
            listener.begin()

    def after_create_session(self, session: Any, coord: Any) -> None:
        if self._saver is None:
            savers = session.graph.get_collection(GraphKeys.SAVERS)
            if self._scaffold is None and len(savers) != 1:
                raise RuntimeError(f"the graph has {len(savers)} savers; give the hook a saver")
            self._saver = self._scaffold.saver if self._scaffold else savers[0]
        self._writer.add_graph(session.graph)
        self._save(session, session.run(self._step))

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step = run_values.results
        if self._timer.should_trigger_for_step(step) and self._save(run_context.session, step):
            run_context.request_stop()

    def end(self, session: Any) -> None:
        step = session.run(self._step)
        if step != self._timer.last_triggered_step():
            self._save(session, step)
        for listener in self._listeners:
            listener.end(session, step)
        self._writer.flush()

    def _save(self, session: Any, step: int) -> bool:
        """Returns whether a listener asks to stop."""
        tf_logging.info("Saving checkpoints for %d into %s.", step, self._prefix)
        self._timer.update_last_triggered_step(step)
        for listener in self._listeners:
            listener.before_save(session, step)
        self._saver.save(session, self._prefix, global_step=step)
        answers = [listener.after_save(session, step) for listener in self._listeners]
        return any(answers)


class _WritingHook(_StepHook):
    def __init__(self, timer: SecondOrStepTimer, output_dir: Any, summary_writer: Any) -> None:
        self._timer, self._folder, self._writer = timer, output_dir, summary_writer

    def begin(self) -> None:
        super().begin()
        if self._writer is None and self._folder:
            self._writer = FileWriterCache.get(self._folder)

    def end(self, session: Any = None) -> None:
        if self._writer is not None:
            self._writer.flush()


class StepCounterHook(_WritingHook):
    """Logs and writes the number of steps a second."""

    def __init__(
        self,
        every_n_steps: int | None = 100,
        every_n_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
    ) -> None:
        super().__init__(SecondOrStepTimer(every_n_secs, every_n_steps), output_dir, summary_writer)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step = run_values.results
        if not self._timer.should_trigger_for_step(step):
            return
        seconds, steps = self._timer.update_last_triggered_step(step)
        if seconds:
            tag = f"{self._step.op.name}/sec"
            tf_logging.info("%s: %g", tag, steps / seconds)
            if self._writer is not None:
                add_scalar(self._writer, tag, steps / seconds, step)


class SummarySaverHook(_WritingHook):
    """Writes `summary_op`, or the scaffold's, at an interval."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
        scaffold: Any = None,
        summary_op: Any = None,
    ) -> None:
        if (scaffold is None) == (summary_op is None):
            raise ValueError("give exactly one of scaffold and summary_op")
        super().__init__(SecondOrStepTimer(save_secs, save_steps), output_dir, summary_writer)
        self._scaffold, self._summary_op = scaffold, summary_op
        self._next_step = 0

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        summaries = self._scaffold.summary_op if self._scaffold else self._summary_op
        if summaries is None or not self._timer.should_trigger_for_step(self._next_step):
            summaries = []
        return SessionRunArgs([self._step, *nest.flatten(summaries)])

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step, *summaries = run_values.results
        self._next_step = step + 1
        if summaries and self._writer is not None:
            self._timer.update_last_triggered_step(step)
            for summary in summaries:
                self._writer.add_summary(summary, step)


class ProfilerHook(_WritingHook):
    """Traces a step at an interval, into `timeline-STEP.json` and for TensorBoard."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: Any = "",
        show_dataflow: bool = True,
        show_memory: bool = False,
    ) -> None:
        super().__init__(SecondOrStepTimer(save_secs, save_steps), output_dir or os.curdir, None)
        self._format = show_dataflow, show_memory
        self._next_step: int | None = None

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        step = self._next_step
        self._is_due = step is not None and self._timer.should_trigger_for_step(step)
        options = (
            proto.RunOptions(trace_level=proto.RunOptions.FULL_TRACE) if self._is_due else None
        )
        return SessionRunArgs(self._step, options=options)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step = int(run_values.results)
        if self._next_step is None:
            self._timer.update_last_triggered_step(step - 1)
        self._next_step = step + 1
        if self._is_due:
            self._timer.update_last_triggered_step(step)
            trace = Timeline(run_values.run_metadata.step_stats)
            path = os.path.join(self._folder, f"timeline-{step}.json")
            with open(local_path(path), "w", encoding="utf-8") as file:
                file.write(trace.generate_chrome_trace_format(*self._format))
            self._writer.add_run_metadata(run_values.run_metadata, f"step_{step}")


class LoggingTensorHook(SessionRunHook):
    """Logs a list or a dict of tensors, or of their names, at an interval."""

    def __init__(
        self,
        tensors: Any,
        every_n_iter: int | None = None,
        every_n_secs: float | None = None,
        at_end: bool = False,
        formatter: Callable[[dict[Any, Any]], str] | None = None,
    ) -> None:
        if every_n_iter is not None and every_n_iter <= 0:
            raise ValueError(f"every_n_iter must be positive, not {every_n_iter}")
        only_at_end = at_end and every_n_iter is None and every_n_secs is None
        self._timer = None if only_at_end else SecondOrStepTimer(every_n_secs, every_n_iter)
        is_dict = isinstance(tensors, dict)
        self._tensors = dict(sorted(tensors.items())) if is_dict else {t: t for t in tensors}
        self._at_end, self._formatter = at_end, formatter

    def begin(self) -> None:
        graph = get_default_graph()
        self._fetches = {}
        for tag, tensor in self._tensors.items():
            element = graph.as_graph_element(tensor)
            self._fetches[tag] = element.outputs[0] if isinstance(element, Operation) else element
        self._runs = 0
        if self._timer:
            self._timer.reset()

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        is_due = self._timer and self._timer.should_trigger_for_step(self._runs)
        return SessionRunArgs(self._fetches) if is_due else None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if run_values.results is not None:
            self._log(run_values.results)
        self._runs += 1

    def end(self, session: Any) -> None:
        if self._at_end:
            self._log(session.run(self._fetches))

    def _log(self, values: dict[Any, Any]) -> None:
        seconds = self._timer.update_last_triggered_step(self._runs)[0] if self._timer else None
        with np.printoptions(suppress=True):
            if self._formatter:
                tf_logging.info(self._formatter(values))
            else:
                text = ", ".join(f"{tag} = {value!s}" for tag, value in values.items())
                tf_logging.info(text if seconds is None else f"{text} ({seconds:.3f} sec)")


class NanLossDuringTrainingError(RuntimeError):
    """The loss became NaN."""


class NanTensorHook(SessionRunHook):
    """Raises NanLossDuringTrainingError, or just stops, when the loss is NaN."""

    def __init__(self, loss_tensor: Any, fail_on_nan_loss: bool = True) -> None:
        self._loss, self._raises = loss_tensor, fail_on_nan_loss

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return SessionRunArgs(self._loss)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if np.isnan(run_values.results):
            message = "the loss is NaN; try a smaller learning rate, or `suiro run --find-nan`"
            if self._raises:
                raise NanLossDuringTrainingError(message)
            tf_logging.warning(message)
            run_context.request_stop()


class FinalOpsHook(SessionRunHook):
    """Runs `final_ops` at the end, and keeps their values in `final_ops_values`."""

    def __init__(self, final_ops: Any, final_ops_feed_dict: Any = None) -> None:
        self._fetches, self._feeds = final_ops, final_ops_feed_dict
        self.final_ops_values: Any = None

    def end(self, session: Any) -> None:
        if self._fetches is not None:
            self.final_ops_values = session.run(self._fetches, self._feeds)


class FeedFnHook(SessionRunHook):
    """Feeds each run what `feed_fn` returns."""

    def __init__(self, feed_fn: Callable[[], Any]) -> None:
        self.feed_fn = feed_fn

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return SessionRunArgs(None, self.feed_fn())
