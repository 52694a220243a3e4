"""The Supervisor, which saves and summarises from threads of its own."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import Graph, GraphKeys, dtypes, errors, get_collection, get_default_graph
from suiro._src.queues.queue_runner import Coordinator, LooperThread
from suiro._src.summary import summary_ops
from suiro._src.summary.writer import FileWriter
from suiro._src.training.basic_hooks import add_scalar
from suiro._src.training.session_manager import Scaffold, SessionManager, refuse_worker
from suiro._src.variables.variable_collections import (
    global_variables,
    global_variables_initializer,
    report_uninitialized_variables,
)

_USUAL = 0


def _or_usual(given: Any, key: str, make: Callable[[], Any]) -> Any:
    if not (isinstance(given, int) and given == _USUAL):
        return given
    return (get_collection(key) or [Scaffold.get_or_default(key, key, make)])[0]


class Supervisor:
    """Prepares a Session from `logdir`, and keeps checkpoints and summaries there.

    An argument left at USE_DEFAULT gets the usual op, and None switches it off.
    """

    USE_DEFAULT = _USUAL

    def __init__(
        self,
        graph: Graph | None = None,
        ready_op: Any = _USUAL,
        ready_for_local_init_op: Any = _USUAL,
        is_chief: bool = True,
        init_op: Any = _USUAL,
        init_feed_dict: Any = None,
        local_init_op: Any = _USUAL,
        logdir: Any = None,
        summary_op: Any = _USUAL,
        saver: Any = _USUAL,
        global_step: Any = _USUAL,
        save_summaries_secs: float = 120,
        save_model_secs: float = 600,
        recovery_wait_secs: float = 30,
        stop_grace_secs: float = 120,
        checkpoint_basename: str = "model.ckpt",
        session_manager: SessionManager | None = None,
        summary_writer: Any = _USUAL,
        init_fn: Callable[[Any], Any] | None = None,
        local_init_run_options: Any = None,
    ) -> None:
        if not is_chief:
            refuse_worker()
        self._graph = get_default_graph() if graph is None else graph
        with self._graph.as_default():
            self.ready_op = _or_usual(ready_op, GraphKeys.READY_OP, report_uninitialized_variables)
            self.ready_for_local_init_op = _or_usual(
                ready_for_local_init_op, GraphKeys.READY_FOR_LOCAL_INIT_OP, lambda: None
            )
            self.init_op = _or_usual(init_op, GraphKeys.INIT_OP, global_variables_initializer)
            local = _or_usual(
                local_init_op, GraphKeys.LOCAL_INIT_OP, Scaffold.default_local_init_op
            )
            self.saver = _or_usual(
                saver, GraphKeys.SAVERS, lambda: Saver() if global_variables() else None
            )
            self.summary_op = _or_usual(summary_op, GraphKeys.SUMMARY_OP, summary_ops.merge_all)
        self.global_step = self._usual_step() if isinstance(global_step, int) else global_step
        self.is_chief = True
        self.coord = Coordinator()
        self.init_feed_dict, self._init_fn = init_feed_dict, init_fn
        self.save_summaries_secs, self.save_model_secs = save_summaries_secs, save_model_secs
        self._logdir, self._grace = logdir, stop_grace_secs
        self.save_path = os.path.join(logdir, checkpoint_basename) if logdir else None
        if isinstance(summary_writer, int):
            summary_writer = FileWriter(logdir) if logdir else None
        self.summary_writer = summary_writer
        readiness = self.ready_op, self.ready_for_local_init_op
        self.session_manager = session_manager or SessionManager(
            local, *readiness, self._graph, recovery_wait_secs, local_init_run_options
        )
        self._graph.finalize()

    def _usual_step(self) -> Any:
        op = self._graph._find("global_step")
        step = op.outputs[0] if op is not None and op.outputs else None
        return (
            step
            if step is not None and step.dtype.base_dtype in (dtypes.int32, dtypes.int64)
            else None
        )

    def prepare_or_wait_for_session(
        self,
        master: str = "",
        config: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        start_standard_services: bool = True,
    ) -> Any:
        """A Session that is ready to run, with the queue runners started."""
        self.coord.clear_stop()
        if self.summary_writer:
            self.summary_writer.reopen()
            self.summary_writer.add_graph(self._graph)
        sess = self.session_manager.prepare_session(
            master,
            self.init_op,
            self.saver,
            self._logdir,
            wait_for_checkpoint=wait_for_checkpoint,
            max_wait_secs=max_wait_secs,
            config=config,
            init_feed_dict=self.init_feed_dict,
            init_fn=self._init_fn,
        )
        if start_standard_services:
            self.start_standard_services(sess)
            self.start_queue_runners(sess)
        return sess

    def start_standard_services(self, sess: Any) -> list[LooperThread]:
        """Starts the threads that write summaries, the rate of steps and checkpoints."""
        if not self._logdir:
            return []
        jobs: list[tuple[float, Callable[[], Any]]] = []
        if self.save_summaries_secs and self.summary_writer:
            if self.summary_op is not None:
                jobs.append(
                    (
                        self.save_summaries_secs,
                        lambda: self.summary_computed(sess, sess.run(self.summary_op)),
                    )
                )
            if self.global_step is not None:
                jobs.append((self.save_summaries_secs, self._step_counter(sess)))
        if self.saver and self.save_model_secs:
            jobs.append(
                (
                    self.save_model_secs,
                    lambda: self.saver.save(sess, self.save_path, self.global_step),
                )
            )
        return [self.loop(seconds, job) for seconds, job in jobs]

    def _step_counter(self, sess: Any) -> Callable[[], None]:
        last = sess.run(self.global_step), time.monotonic()

        def count() -> None:
            nonlocal last
            step, now = sess.run(self.global_step), time.monotonic()
            rate = (step - last[0]) / max(now - last[1], 1e-9)
            add_scalar(self.summary_writer, f"{self.global_step.op.name}/sec", rate, step)
            last = step, now

        return count

    def start_queue_runners(self, sess: Any, queue_runners: Any = None) -> list[Any]:
        """Starts the threads of `queue_runners`, or of all the graph's."""
        if queue_runners is None:
            queue_runners = self._graph.get_collection(GraphKeys.QUEUE_RUNNERS)
        return [t for qr in queue_runners for t in qr.create_threads(sess, self.coord, True, True)]

    def loop(
        self, timer_interval_secs: float | None, target: Any, args: Any = None, kwargs: Any = None
    ) -> LooperThread:
        """Starts a thread that calls `target` at an interval."""
        return LooperThread.loop(self.coord, timer_interval_secs, target, args, kwargs)

    def stop(
        self,
        threads: Any = None,
        close_summary_writer: bool = True,
        ignore_live_threads: bool = False,
    ) -> None:
        """Stops the threads, and raises the first error among them. The Session stays open."""
        self.coord.request_stop()
        try:
            self.coord.join(threads, self._grace, ignore_live_threads)
        finally:
            if close_summary_writer and self.summary_writer:
                self.summary_writer.close()

    def request_stop(self, ex: Any = None) -> None:
        """Asks the threads to stop."""
        self.coord.request_stop(ex)

    def should_stop(self) -> bool:
        """Whether a stop was requested."""
        return self.coord.should_stop()

    def stop_on_exception(self) -> Any:
        """A scope whose exception becomes a request to stop."""
        return self.coord.stop_on_exception()

    def wait_for_stop(self) -> None:
        """Waits for a request to stop."""
        self.coord.wait_for_stop()

    def summary_computed(self, sess: Any, summary: Any, global_step: Any = None) -> None:
        """Writes a summary, usually at the current step."""
        if not self.summary_writer:
            raise RuntimeError("this Supervisor has no summary writer; give it a logdir")
        if global_step is None and self.global_step is not None:
            global_step = sess.run(self.global_step)
        self.summary_writer.add_summary(summary, global_step)

    @contextmanager
    def managed_session(
        self,
        master: str = "",
        config: Any = None,
        start_standard_services: bool = True,
        close_summary_writer: bool = True,
    ) -> Iterator[Any]:
        """A scope with a prepared Session, which it stops and closes. OutOfRangeError ends it."""
        sess = self.prepare_or_wait_for_session(
            master, config, start_standard_services=start_standard_services
        )
        try:
            yield sess
        except Exception as error:
            self.request_stop(error)
        finally:
            try:
                self.stop(close_summary_writer=close_summary_writer)
            finally:
                sess.close()


def basic_train_loop(
    supervisor: Supervisor,
    train_step_fn: Any,
    args: Any = None,
    kwargs: Any = None,
    master: str = "",
) -> None:
    """Calls `train_step_fn(session, ...)` until told to stop, with a new session after an abort."""
    while True:
        with suppress(errors.AbortedError):
            with supervisor.managed_session(master) as session:
                while not supervisor.should_stop():
                    train_step_fn(session, *(args or ()), **(kwargs or {}))
            return
