"""Sessions that call hooks, and start and stop the queue runners."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from suiro._src import proto
from suiro._src.framework import errors, get_default_graph
from suiro._src.queues.queue_runner import Coordinator, start_queue_runners
from suiro._src.training.basic_hooks import CheckpointSaverHook, StepCounterHook, SummarySaverHook
from suiro._src.training.session_manager import ChiefSessionCreator, Scaffold, refuse_worker
from suiro._src.training.session_run_hook import (
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
)

_END_OF_INPUT = (errors.OutOfRangeError, StopIteration)
_USUAL: Any = object()


class _HookedSession:
    """Calls hooks before and after each run of a Session."""

    def __init__(self, sess: Any, hooks: list[SessionRunHook]) -> None:
        self._session, self._hooks = sess, hooks
        self._stop_requested = False

    @property
    def graph(self) -> Any:
        return self._session.graph

    def should_stop(self) -> bool:
        return self._stop_requested

    def close(self) -> None:
        self._session.close()

    def run(
        self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
    ) -> Any:
        context = SessionRunContext(SessionRunArgs(fetches, feed_dict), self._session)
        requests = [hook.before_run(context) or SessionRunArgs(None) for hook in self._hooks]
        feeds = dict(feed_dict or {})
        for request in requests:
            if request.feed_dict:
                if twice := feeds.keys() & request.feed_dict.keys():
                    raise RuntimeError(f"a hook feeds tensors that are fed already: {twice}")
                feeds.update(request.feed_dict)
            if request.options is not None:
                given, options = options, proto.RunOptions()
                options.MergeFrom(request.options)
                options.MergeFrom(given or request.options)
        added = {i: each.fetches for i, each in enumerate(requests) if each.fetches is not None}
        if options is not None and run_metadata is None:
            run_metadata = proto.RunMetadata()
        results, values = self._session.run((fetches, added), feeds, options, run_metadata)
        for i, hook in enumerate(self._hooks):
            hook.after_run(context, SessionRunValues(values.get(i), options, run_metadata))
        self._stop_requested = context.stop_requested
        return results


class MonitoredSession:
    """A Session that is ready to run. Its `with` block ends quietly at the end of the input."""

    class StepContext:
        """What `run_step_fn` gives its function. Runs of `session` call no hooks."""

        def __init__(self, session: Any, run_with_hooks_fn: Callable[..., Any]) -> None:
            self.session = session
            self.run_with_hooks = run_with_hooks_fn

        def request_stop(self) -> NoReturn:
            """Leaves the session's `with` block."""
            raise StopIteration

    def __init__(
        self,
        session_creator: Any = None,
        hooks: Iterable[SessionRunHook] | None = None,
        stop_grace_period_secs: float = 120,
    ) -> None:
        self._graph_was_finalized = get_default_graph().finalized
        self._hooks = list(hooks or ())
        self._grace = stop_grace_period_secs
        for hook in self._hooks:
            hook.begin()
        self._session = (session_creator or ChiefSessionCreator()).create_session()
        self._hooked = _HookedSession(self._session, self._hooks)
        self._coord = Coordinator(clean_stop_exception_types=[])
        start_queue_runners(self._session, self._coord)
        try:
            for hook in self._hooks:
                hook.after_create_session(self._session, self._coord)
        except BaseException:
            self._close(calls_hooks=False)
            raise

    @property
    def graph(self) -> Any:
        return self._session and self._session.graph

    def _tf_sess(self) -> Any:
        return self._session

    def run(
        self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
    ) -> Any:
        """As Session.run, with what the hooks add."""
        if self.should_stop():
            raise RuntimeError("this session was run after should_stop() became true")
        try:
            return self._hooked.run(fetches, feed_dict, options, run_metadata)
        except errors.OpError:
            # A queue runner's failure closes its queue, and is the better explanation.
            self._coord.raise_requested_exception()
            raise

    def run_step_fn(self, step_fn: Callable[[StepContext], Any]) -> Any:
        """Calls `step_fn`, which may run with or without the hooks."""
        return step_fn(self.StepContext(self._session, self.run))

    def should_stop(self) -> bool:
        """Whether a hook or a thread has asked to stop. Raises a thread's error."""
        if self._session is None or self._hooked.should_stop():
            return True
        self._coord.raise_requested_exception()
        return self._coord.should_stop()

    def close(self) -> None:
        """Ends the hooks, stops the threads and closes the Session."""
        if self._session is None:
            raise RuntimeError("this session is closed already")
        self._close(calls_hooks=True)

    def _close(self, calls_hooks: bool) -> None:
        session, self._session = self._session, None
        try:
            for hook in self._hooks if calls_hooks else ():
                hook.end(session)
        finally:
            self._coord.request_stop()
            session.close()
            if not self._graph_was_finalized:
                session.graph._unsafe_unfinalize()
            self._coord.join(stop_grace_period_secs=self._grace, ignore_live_threads=True)

    def __enter__(self) -> MonitoredSession:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        is_clean = error is None or isinstance(error, _END_OF_INPUT)
        if self._session is not None:
            self._close(calls_hooks=is_clean)
        return is_clean


class SingularMonitoredSession(MonitoredSession):
    """A MonitoredSession that takes the arguments of ChiefSessionCreator."""

    def __init__(
        self,
        hooks: Iterable[SessionRunHook] | None = None,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: Any = None,
        stop_grace_period_secs: float = 120,
        checkpoint_filename_with_path: Any = None,
    ) -> None:
        checkpoint = checkpoint_dir, checkpoint_filename_with_path
        creator = ChiefSessionCreator(scaffold, master, config, *checkpoint)
        super().__init__(creator, hooks, stop_grace_period_secs)

    def raw_session(self) -> Any:
        """The Session, whose runs call no hooks."""
        return self._session


def _interval(steps: Any, secs: Any, usual: tuple[Any, Any]) -> dict[str, Any]:
    if steps is _USUAL and secs is _USUAL:
        steps, secs = usual
    given = {"save_steps": steps, "save_secs": secs}
    return {key: value for key, value in given.items() if value is not _USUAL and (value or 0) > 0}


def MonitoredTrainingSession(
    master: str = "",
    is_chief: bool = True,
    checkpoint_dir: Any = None,
    scaffold: Scaffold | None = None,
    hooks: Iterable[SessionRunHook] | None = None,
    chief_only_hooks: Iterable[SessionRunHook] | None = None,
    save_checkpoint_secs: float | None = _USUAL,
    save_summaries_steps: int | None = _USUAL,
    save_summaries_secs: float | None = _USUAL,
    config: Any = None,
    stop_grace_period_secs: float = 120,
    log_step_count_steps: int | None = 100,
    max_wait_secs: float = 7200,
    save_checkpoint_steps: int | None = _USUAL,
    summary_dir: Any = None,
) -> MonitoredSession:
    """A MonitoredSession that resumes from, and saves to, `checkpoint_dir`.

    It usually saves every 600 seconds, and writes summaries every 100 steps.
    """
    if not is_chief:
        refuse_worker()
    scaffold = scaffold or Scaffold()
    all_hooks = list(chief_only_hooks or ())
    summary_dir = summary_dir or checkpoint_dir
    if summary_dir and (log_step_count_steps or 0) > 0:
        all_hooks.append(StepCounterHook(log_step_count_steps, output_dir=summary_dir))
    if summary_dir and (every := _interval(save_summaries_steps, save_summaries_secs, (100, None))):
        all_hooks.append(SummarySaverHook(output_dir=summary_dir, scaffold=scaffold, **every))
    every = _interval(save_checkpoint_steps, save_checkpoint_secs, (None, 600))
    if checkpoint_dir and every:
        all_hooks.append(CheckpointSaverHook(checkpoint_dir, scaffold=scaffold, **every))
    creator = ChiefSessionCreator(scaffold, master, config, checkpoint_dir)
    return MonitoredSession(creator, [*all_hooks, *(hooks or ())], stop_grace_period_secs)
