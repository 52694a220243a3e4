"""Threads that keep queues full, and the Coordinator that stops them together."""

from __future__ import annotations

import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from suiro._src import proto
from suiro._src.framework import GraphKeys, Operation, add_to_collection, errors, get_default_graph
from suiro._src.framework.session import get_default_session
from suiro._src.util import tf_logging

# TensorFlow looks at its threads once a second, so it finds one that starts this long after the
# others have ended.
_LATE_START_SECONDS = 1.0


class Coordinator:
    """Lets any thread ask all the others to stop, and raises its error in the one that joins."""

    def __init__(self, clean_stop_exception_types: Any = None) -> None:
        clean = clean_stop_exception_types
        self._clean_types = (errors.OutOfRangeError,) if clean is None else tuple(clean)
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._error: BaseException | None = None
        self._threads: set[threading.Thread] = set()
        self._joined = False

    @property
    def joined(self) -> bool:
        return self._joined

    def request_stop(self, ex: Any = None) -> None:
        """Asks the threads to stop. `ex`, an exception or an exc_info, is for `join` to raise."""
        error = ex[1] if isinstance(ex, tuple) and len(ex) == 3 else ex
        if isinstance(error, self._clean_types):
            error = None
        elif error is not None and not isinstance(error, BaseException):
            error = sys.exc_info()[1] or ValueError(f"ex must be an exception, not {ex!r}")
        with self._lock:
            if self._joined and error is not None:
                raise error
            if not self._stop.is_set():
                if error is not None:
                    tf_logging.info("Error reported to Coordinator: %s, %s", type(error), error)
                self._error = error
                self._stop.set()

    def clear_stop(self) -> None:
        """Takes back a request to stop."""
        with self._lock:
            self._joined, self._error = False, None
            self._stop.clear()

    def should_stop(self) -> bool:
        """Whether a stop was requested."""
        return self._stop.is_set()

    @contextmanager
    def stop_on_exception(self) -> Iterator[None]:
        """A scope whose exception becomes a request to stop."""
        try:
            yield
        except BaseException as error:
            self.request_stop(error)

    def wait_for_stop(self, timeout: float | None = None) -> bool:
        """Waits for a request to stop. False if the time ran out first."""
        return self._stop.wait(timeout)

    def register_thread(self, thread: threading.Thread) -> None:
        """Makes `join` wait for `thread`."""
        with self._lock:
            self._threads.add(thread)

    def join(
        self,
        threads: Iterable[threading.Thread] | None = None,
        stop_grace_period_secs: float = 120,
        ignore_live_threads: bool = False,
    ) -> None:
        """Waits for the threads to end, then raises the first error that was reported."""
        given, deadline, patience = set(threads or ()), None, 0.0
        while True:
            with self._lock:
                known = self._threads | given
            # In this order, a thread that starts meanwhile is in one of the two.
            is_any_unstarted = any(getattr(thread, "ident", 0) is None for thread in known)
            waiting = [thread for thread in known if thread.is_alive()]
            if deadline is None and self.should_stop():
                deadline = time.monotonic() + stop_grace_period_secs
            if deadline is not None and (not waiting or time.monotonic() >= deadline):
                break
            if waiting:
                waiting[0].join(0.05)
                patience = time.monotonic() + _LATE_START_SECONDS
            elif is_any_unstarted and time.monotonic() < patience:
                self.wait_for_stop(0.05)
            elif self._threads <= known:
                break
        with self._lock:
            self._joined, self._threads = True, set()
        self.raise_requested_exception()
        if waiting:
            message = f"threads are still running: {', '.join(thread.name for thread in waiting)}"
            if not ignore_live_threads:
                raise RuntimeError(message)
            tf_logging.info(message)

    def raise_requested_exception(self) -> None:
        """Raises the error that `request_stop` was given, if any."""
        if self._error is not None:
            raise self._error


class LooperThread(threading.Thread):
    """Calls `target` or `run_loop` at an interval, or without pause if None, until told to stop."""

    def __init__(
        self,
        coord: Coordinator,
        timer_interval_secs: float | None,
        target: Callable[..., Any] | None = None,
        args: Any = None,
        kwargs: Any = None,
    ) -> None:
        if not isinstance(coord, Coordinator):
            raise ValueError(f"coord must be a Coordinator, not {coord!r}")
        if target is None and (args or kwargs):
            raise ValueError("args and kwargs need a target")
        super().__init__(daemon=True)
        self._coord, self._interval = coord, timer_interval_secs or 0.0
        self._call = target, args or (), kwargs or {}
        coord.register_thread(self)

    @staticmethod
    def loop(
        coord: Coordinator,
        timer_interval_secs: float | None,
        target: Callable[..., Any],
        args: Any = None,
        kwargs: Any = None,
    ) -> LooperThread:
        """Starts such a thread."""
        looper = LooperThread(coord, timer_interval_secs, target, args, kwargs)
        looper.start()
        return looper

    def run(self) -> None:
        with self._coord.stop_on_exception():
            self.start_loop()
            due = time.monotonic()
            while not self._coord.wait_for_stop(due - time.monotonic()):
                due += self._interval
                self.run_loop()
            self.stop_loop()

    def start_loop(self) -> None:
        """Called before the first turn."""

    def run_loop(self) -> None:
        """One turn."""
        target, args, kwargs = self._call
        if target is not None:
            target(*args, **kwargs)

    def stop_loop(self) -> None:
        """Called after the last turn."""


class QueueRunner:
    """Runs each of `enqueue_ops` over and over on a thread, and closes `queue` when all run out."""

    def __init__(
        self,
        queue: Any = None,
        enqueue_ops: Any = None,
        close_op: Operation | None = None,
        cancel_op: Operation | None = None,
        queue_closed_exception_types: Any = None,
        queue_runner_def: Any = None,
        import_scope: str | None = None,
    ) -> None:
        if queue_runner_def is not None:
            if queue is not None or enqueue_ops:
                raise ValueError(
                    "give a queue_runner_def, or a queue and enqueue ops, but not both"
                )
            queue, enqueue_ops, close_op, cancel_op = _named_ops(queue_runner_def, import_scope)
            codes = queue_runner_def.queue_closed_exception_types
            queue_closed_exception_types = list(map(errors.exception_type_from_error_code, codes))
        if queue is None or not enqueue_ops:
            raise ValueError("a QueueRunner needs a queue and a list of enqueue ops")
        self.queue = queue
        self.enqueue_ops = enqueue_ops
        self.close_op = close_op or queue.close()
        self.cancel_op = cancel_op or queue.close(cancel_pending_enqueues=True)
        self.queue_closed_exception_types = tuple(
            queue_closed_exception_types or [errors.OutOfRangeError]
        )
        self.exceptions_raised: list[Exception] = []
        self._lock = threading.Lock()
        self._running: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()

    @property
    def name(self) -> str:
        return self.queue.name

    def to_proto(self, export_scope: str | None = None) -> Any:
        """The QueueRunnerDef, without `export_scope` in its names; None if it is outside that."""
        prefix = _prefix_of(export_scope)
        if not self.name.startswith(prefix):
            return None
        ops = self.queue, self.close_op, self.cancel_op, *self.enqueue_ops
        queue, close, cancel, *enqueues = (op.name.removeprefix(prefix) for op in ops)
        kinds = self.queue_closed_exception_types
        return proto.QueueRunnerDef(
            queue_name=queue,
            enqueue_op_name=enqueues,
            close_op_name=close,
            cancel_op_name=cancel,
            queue_closed_exception_types=map(errors.error_code_from_exception_type, kinds),
        )

    @staticmethod
    def from_proto(queue_runner_def: Any, import_scope: str | None = None) -> QueueRunner:
        """The runner of the default graph's nodes that a QueueRunnerDef names."""
        return QueueRunner(queue_runner_def=queue_runner_def, import_scope=import_scope)

    def _run(self, sess: Any, enqueue_op: Any, coord: Coordinator | None) -> None:
        error = None
        try:
            while not (coord and coord.should_stop()):
                sess.run(enqueue_op)
        except Exception as raised:
            error = raised
        with self._lock:
            self._running[sess] -= 1
            is_last = self._running[sess] == 0
        if error is None or getattr(sess, "_closed", False):
            return
        if isinstance(error, self.queue_closed_exception_types):
            if is_last:
                _run_unless_closed(sess, self.close_op)
        elif coord:
            coord.request_stop(error)
        else:
            # Nothing else would end the wait of those who read from the queue.
            self.exceptions_raised.append(error)
            tf_logging.error("Exception in QueueRunner: %s", error)
            _run_unless_closed(sess, self.cancel_op)

    def _close_on_stop(self, sess: Any, coord: Coordinator) -> None:
        while not (coord.wait_for_stop(0.5) or getattr(sess, "_closed", False)):
            pass
        _run_unless_closed(sess, self.cancel_op)

    def create_threads(
        self, sess: Any, coord: Coordinator | None = None, daemon: bool = False, start: bool = False
    ) -> list[threading.Thread]:
        """The threads for `sess`; none if it has some running. All are daemons."""
        with self._lock:
            if self._running.get(sess, 0) > 0:
                return []
            self._running[sess] = len(self.enqueue_ops)
            self.exceptions_raised = []
        jobs: list[Any] = [(self._run, (sess, op, coord)) for op in self.enqueue_ops]
        if coord:
            jobs.append((self._close_on_stop, (sess, coord)))
        threads = [
            threading.Thread(None, target, f"QueueRunnerThread-{self.name}", args, daemon=True)
            for target, args in jobs
        ]
        for thread in threads:
            if coord:
                coord.register_thread(thread)
            if start:
                thread.start()
        return threads


def _prefix_of(scope: str | None) -> str:
    return scope.rstrip("/") + "/" if scope else ""


def _named_ops(message: Any, scope: str | None) -> tuple[Any, list[Any], Any, Any]:
    """The queue, and the ops that fill, close and cancel it."""
    names = message.queue_name, message.close_op_name, message.cancel_op_name
    queue, close, cancel, *enqueues = (
        get_default_graph().as_graph_element(_prefix_of(scope) + name)
        for name in (*names, *message.enqueue_op_name)
    )
    return queue, enqueues, close, cancel


def _run_unless_closed(sess: Any, op: Operation) -> None:
    with suppress(RuntimeError, errors.CancelledError):
        sess.run(op)


def add_queue_runner(qr: QueueRunner, collection: str = GraphKeys.QUEUE_RUNNERS) -> None:
    """Makes `start_queue_runners` start `qr`."""
    add_to_collection(collection, qr)


def start_queue_runners(
    sess: Any = None,
    coord: Coordinator | None = None,
    daemon: bool = True,
    start: bool = True,
    collection: str = GraphKeys.QUEUE_RUNNERS,
) -> list[threading.Thread]:
    """Starts the threads of all the graph's queue runners, and returns them."""
    sess = get_default_session() if sess is None else sess
    if sess is None:
        raise ValueError("there is no default Session; pass sess, or use `with sess.as_default():`")
    if not hasattr(sess, "run"):
        raise TypeError(f"sess must be a Session, not {sess!r}")
    if hasattr(sess, "should_stop"):  # A monitored session has started them.
        return []
    runners = sess.graph.get_collection(collection)
    return [t for qr in runners for t in qr.create_threads(sess, coord, daemon, start)]
