"""Making a Session whose variables are restored or initialised."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from suiro._src.checkpoint.checkpoint_utils import checkpoints_iterator, get_checkpoint_state
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import (
    Graph,
    GraphKeys,
    add_to_collection,
    errors,
    get_collection,
    get_default_graph,
)
from suiro._src.framework.session import Session
from suiro._src.ops import basic_ops
from suiro._src.summary import summary_ops
from suiro._src.util import compat
from suiro._src.variables.variable_collections import (
    global_variables,
    global_variables_initializer,
    local_variables_initializer,
    report_uninitialized_variables,
    tables_initializer,
)


def refuse_worker() -> NoReturn:
    """Raises the error for a session that would wait for a chief in another process."""
    raise NotImplementedError("suiro does not support clusters, so is_chief must be True")


def _unready(session: Any, ready_op: Any) -> str:
    """The variables that `ready_op` reports; empty if there are none."""
    if ready_op is None:
        return ""
    try:
        names = session.run(ready_op)
    except errors.FailedPreconditionError as error:
        return error.message
    return "" if names is None else ", ".join(map(compat.as_str_any, names.flat))


class SessionManager:
    """Restores a model if it has a checkpoint, and otherwise initialises it."""

    def __init__(
        self,
        local_init_op: Any = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        graph: Graph | None = None,
        recovery_wait_secs: float = 30,
        local_init_run_options: Any = None,
    ) -> None:
        self._graph = get_default_graph() if graph is None else graph
        self._local_init_op, self._local_init_options = local_init_op, local_init_run_options
        self._ready_op, self._ready_for_local_init_op = ready_op, ready_for_local_init_op

    def _restored(
        self, master: str, config: Any, saver: Any, folder: Any, path: Any
    ) -> tuple[Any, bool]:
        if folder and path:
            raise ValueError("give checkpoint_dir or checkpoint_filename_with_path, but not both")
        session = Session(master, self._graph, config)
        state = get_checkpoint_state(folder) if saver and folder else None
        path = state.model_checkpoint_path if state else path
        if not (saver and path):
            return session, False
        saver.restore(session, path)
        if state:
            saver.recover_last_checkpoints(state.all_model_checkpoint_paths)
        return session, True

    def _finish(self, session: Any) -> str:
        """Initialises local state. Returns the variables that are still not ready."""
        if self._local_init_op is not None:
            if missing := _unready(session, self._ready_for_local_init_op):
                return missing
            session.run(self._local_init_op, options=self._local_init_options)
        return _unready(session, self._ready_op)

    def prepare_session(
        self,
        master: str,
        init_op: Any = None,
        saver: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        config: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Any], Any] | None = None,
    ) -> Any:
        """A Session that is ready to run."""
        if wait_for_checkpoint and checkpoint_dir:
            next(checkpoints_iterator(checkpoint_dir, timeout=max_wait_secs), None)
        source = saver, checkpoint_dir, checkpoint_filename_with_path
        session, is_restored = self._restored(master, config, *source)
        if not is_restored and init_op is not None:
            session.run(init_op, init_feed_dict)
        if not is_restored and init_fn is not None:
            init_fn(session)
        if missing := self._finish(session):
            raise RuntimeError(f"the init ops left these variables uninitialized: {missing}")
        return session

    def recover_session(
        self,
        master: str,
        saver: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        config: Any = None,
    ) -> tuple[Any, bool]:
        """A Session, and whether a checkpoint made it ready."""
        if wait_for_checkpoint and checkpoint_dir:
            next(checkpoints_iterator(checkpoint_dir, timeout=max_wait_secs), None)
        source = saver, checkpoint_dir, checkpoint_filename_with_path
        session, is_restored = self._restored(master, config, *source)
        return session, not self._finish(session) and is_restored


class Scaffold:
    """The ops that start and save a model. `finalize` makes the usual ones for those not given."""

    def __init__(
        self,
        init_op: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Scaffold, Any], Any] | None = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        local_init_op: Any = None,
        summary_op: Any = None,
        saver: Any = None,
        copy_from_scaffold: Scaffold | None = None,
    ) -> None:
        if not isinstance(copy_from_scaffold, (Scaffold, type(None))):
            raise TypeError(f"copy_from_scaffold must be a Scaffold, not {copy_from_scaffold!r}")

        def chosen(given: Any, field: str) -> Any:
            return getattr(copy_from_scaffold, field, None) if given is None else given

        self.init_op = chosen(init_op, "init_op")
        self.init_feed_dict = chosen(init_feed_dict, "init_feed_dict")
        self._user_init_fn = chosen(init_fn, "_user_init_fn")
        self.ready_op = chosen(ready_op, "ready_op")
        self.ready_for_local_init_op = chosen(ready_for_local_init_op, "ready_for_local_init_op")
        self.local_init_op = chosen(local_init_op, "local_init_op")
        self.summary_op = chosen(summary_op, "summary_op")
        self.saver = chosen(saver, "saver")

    @property
    def init_fn(self) -> Callable[[Any], Any] | None:
        """What to call on a Session after `init_op`."""
        return self._user_init_fn and (lambda session: self._user_init_fn(self, session))

    @staticmethod
    def get_or_default(arg_name: str, collection_key: str, default_constructor: Any) -> Any:
        """The one item of a collection, which is made and added if there is none."""
        items = get_collection(collection_key)
        if len(items) > 1:
            raise RuntimeError(
                f"the collection '{collection_key}' has several items; pass {arg_name}"
            )
        if items:
            return items[0]
        if (made := default_constructor()) is not None:
            add_to_collection(collection_key, made)
        return made

    @staticmethod
    def default_local_init_op() -> Any:
        """An op that initialises the local variables and the tables."""
        return basic_ops.group(local_variables_initializer(), tables_initializer())

    def finalize(self) -> Scaffold:
        """Makes the missing ops, and finalizes the default graph."""
        for field, key, make in (
            ("init_op", GraphKeys.INIT_OP, global_variables_initializer),
            ("ready_op", GraphKeys.READY_OP, report_uninitialized_variables),
            (
                "ready_for_local_init_op",
                GraphKeys.READY_FOR_LOCAL_INIT_OP,
                lambda: report_uninitialized_variables(global_variables()),
            ),
            ("local_init_op", GraphKeys.LOCAL_INIT_OP, self.default_local_init_op),
            ("summary_op", GraphKeys.SUMMARY_OP, summary_ops.merge_all),
            ("saver", GraphKeys.SAVERS, lambda: Saver(allow_empty=True)),
        ):
            if getattr(self, field) is None:
                setattr(self, field, self.get_or_default(field, key, make))
        self.saver.build()
        get_default_graph().finalize()
        return self


class SessionCreator:
    """The base of what a MonitoredSession gets its Session from."""

    def create_session(self) -> Any:
        """A Session that is ready to run."""
        raise NotImplementedError(f"{type(self).__name__} must define create_session")


class ChiefSessionCreator(SessionCreator):
    """Restores a checkpoint if there is one, and otherwise initialises."""

    def __init__(
        self,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
    ) -> None:
        self._scaffold = scaffold or Scaffold()
        self._master, self._config = master, config
        self._checkpoint = checkpoint_dir, checkpoint_filename_with_path

    def create_session(self) -> Any:
        parts = self._scaffold.finalize()
        manager = SessionManager(parts.local_init_op, parts.ready_op, parts.ready_for_local_init_op)
        return manager.prepare_session(
            self._master,
            parts.init_op,
            parts.saver,
            *self._checkpoint,
            config=self._config,
            init_feed_dict=parts.init_feed_dict,
            init_fn=parts.init_fn,
        )
