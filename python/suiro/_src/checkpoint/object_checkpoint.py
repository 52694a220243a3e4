"""tf.train.Checkpoint and CheckpointManager."""

from __future__ import annotations

import os
import time
from typing import Any

from suiro import _engine
from suiro._src.checkpoint import object_graph, object_storage
from suiro._src.checkpoint.checkpoint_utils import get_checkpoint_state, remove_checkpoint
from suiro._src.framework import Tensor, dtypes, errors, get_default_graph
from suiro._src.variables.variable import Variable

_SECONDS_PER_HOUR = 3600


class Checkpoint:
    """Saves the variables that its attributes lead to, each under its path from here."""

    def __init__(self, **kwargs: Any) -> None:
        self._storage = object_storage.Storage()
        self._save_counter: Any = None
        for name, value in sorted(kwargs.items()):
            if not object_graph.is_trackable(value):
                raise ValueError(
                    f"a Checkpoint cannot hold {name}={value!r}; it takes variables, layers, "
                    "models, modules, templates, optimizers, tables, and lists and dicts of them"
                )
            setattr(self, name, value)

    def _tracked(self) -> dict[str, Any]:
        named = dict(vars(self))
        named["save_counter"] = named.pop("_save_counter")
        return named

    @property
    def save_counter(self) -> Any:
        """The variable that numbers the checkpoints."""
        return self._counter(get_default_graph())

    def _counter(self, owner: Any) -> Any:
        if self._save_counter is None:
            with object_storage.outside_scopes(owner):
                self._save_counter = Variable(
                    0, False, name="save_counter", dtype=dtypes.int64, use_resource=True
                )
                self._increment = self._save_counter.assign_add(1).read_value()
        return self._save_counter

    def _next_number(self, session: Any) -> int:
        counter = self._counter(session.graph)
        try:
            return int(session.run(self._increment))
        except errors.FailedPreconditionError:
            session.run(counter.initializer)
            return int(session.run(self._increment))

    def write(self, file_prefix: Any, session: Any = None) -> str:
        """Writes exactly this prefix, and neither counts nor lists it."""
        prefix = os.fsdecode(file_prefix)
        self._storage.write(self, prefix, object_storage.session_or_default(session))
        return prefix

    def save(self, file_prefix: Any, session: Any = None) -> str:
        """Writes `file_prefix`-N, lists it as its folder's latest, and returns that prefix."""
        session = object_storage.session_or_default(session)
        prefix = self.write(f"{os.fsdecode(file_prefix)}-{self._next_number(session)}", session)
        object_storage.record(prefix)
        return prefix

    def restore(self, save_path: Any) -> object_storage.Restoration:
        """Changes no variable: call `run_restore_ops` or `initialize_or_restore` on the result."""
        variables = list(object_graph.ObjectGraph(self).variables().values())
        self._counter(
            object_storage.handle_of(variables[0]).graph if variables else get_default_graph()
        )
        return object_storage.Restoration(self, self._storage, save_path)


class CheckpointManager:
    """Keeps the latest checkpoints in a folder, and takes over those that it finds there."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: Any,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
    ) -> None:
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"max_to_keep is {max_to_keep}; it must be positive, or None for all")
        self._checkpoint, self._max_to_keep = checkpoint, max_to_keep
        self._period = (keep_checkpoint_every_n_hours or 0) * _SECONDS_PER_HOUR
        self._stem = os.path.join(os.fsdecode(directory), checkpoint_name)
        self._latest: str | None = None
        # The time of each checkpoint that may yet be removed, and of the last that never will be.
        self._times: dict[str, float] = {}
        self._preserved = time.time() - 1
        if (state := get_checkpoint_state(directory)) is not None:
            self._latest = state.model_checkpoint_path
            self._preserved = min(state.last_preserved_timestamp, time.time())
            listed = zip(state.all_model_checkpoint_paths, state.all_model_checkpoint_timestamps)
            self._times = {prefix: at for prefix, at in listed if at > self._preserved}

    @property
    def latest_checkpoint(self) -> str | None:
        """The newest prefix, or None."""
        return self._latest

    @property
    def checkpoints(self) -> list[str]:
        """Those that it may yet remove, oldest first."""
        return list(self._times)

    def save(self, checkpoint_number: Any = None) -> str:
        """Writes a checkpoint from the default Session, and then removes those beyond the limit."""
        session = object_storage.session_or_default(None)
        number = self._checkpoint._next_number(session)
        if checkpoint_number is not None:
            is_tensor = isinstance(checkpoint_number, (Variable, Tensor))
            number = int(session.run(checkpoint_number) if is_tensor else checkpoint_number)
        prefix = self._latest = self._checkpoint.write(f"{self._stem}-{number}", session)
        self._times = {old: at for old, at in self._times.items() if _place(old) != _place(prefix)}
        self._times[prefix] = time.time()
        expired = self._expire()
        if expired:
            # Not even a power cut may take the new checkpoint once an old one is gone.
            _engine.sync_checkpoint(prefix)
        object_storage.record(prefix, self._times, self._preserved)
        if expired:
            _engine.sync_folder(os.path.dirname(prefix))
        for old in expired:
            remove_checkpoint(old)
        return prefix

    def _expire(self) -> list[str]:
        expired = []
        while self._max_to_keep and len(self._times) > self._max_to_keep:
            oldest = next(iter(self._times))
            saved_at = self._times.pop(oldest)
            if self._period and saved_at - self._period >= self._preserved:
                self._preserved = saved_at
            else:
                expired.append(oldest)
        return expired


def _place(prefix: str) -> str:
    return os.path.realpath(_engine.local_path(prefix))
