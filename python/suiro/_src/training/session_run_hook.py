"""What a monitored session and its hooks tell each other."""

from __future__ import annotations

import time
from typing import Any, NamedTuple


class SessionRunArgs(NamedTuple):
    """What to add to a run."""

    fetches: Any
    feed_dict: Any = None
    options: Any = None


class SessionRunValues(NamedTuple):
    """The values of the fetches that a hook added to a run."""

    results: Any
    options: Any
    run_metadata: Any


class SessionRunContext:
    """The run that a hook is called for."""

    def __init__(self, original_args: SessionRunArgs, session: Any) -> None:
        self.original_args = original_args
        self.session = session
        self.stop_requested = False

    def request_stop(self) -> None:
        """Makes the session's `should_stop` true after this run."""
        self.stop_requested = True


class SessionRunHook:
    """Code that a monitored session calls at these points of its life."""

    def begin(self) -> None:
        """Called while nodes can still be added to the graph."""

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Called once the variables are ready."""

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Called before each run, to which it may add."""
        return None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Called after each run that succeeds."""

    def end(self, session: Any) -> None:
        """Called before the session closes, unless an error closes it."""


class CheckpointSaverListener:
    """Code that a CheckpointSaverHook calls at these points."""

    def begin(self) -> None:
        """Called while nodes can still be added to the graph."""

    def before_save(self, session: Any, global_step_value: int) -> None:
        """Called before each save."""

    def after_save(self, session: Any, global_step_value: int) -> bool | None:
        """Called after each save. Returning True stops the training."""
        return None

    def end(self, session: Any, global_step_value: int) -> None:
        """Called before the session closes."""


class SecondOrStepTimer:
    """Is due at first, and then every so many seconds or else steps."""

    def __init__(self, every_secs: float | None = None, every_steps: int | None = None) -> None:
        if (every_secs is None) == (every_steps is None):
            raise ValueError("give an interval in seconds or in steps, but not both")
        self._every_secs, self._every_steps = every_secs, every_steps
        self.reset()

    def reset(self) -> None:
        """Makes it due."""
        self._last_step: int | None = None
        self._last_time = 0.0

    def should_trigger_for_step(self, step: int) -> bool:
        """Whether it is due."""
        if self._last_step is None or self._last_step == step:
            return self._last_step is None
        if self._every_steps is not None:
            return step >= self._last_step + self._every_steps
        return time.monotonic() >= self._last_time + (self._every_secs or 0)

    def update_last_triggered_step(self, step: int) -> tuple[Any, Any]:
        """Starts an interval. Returns the seconds and steps of the last one, or two Nones."""
        last_step, last_time = self._last_step, self._last_time
        self._last_step, self._last_time = step, time.monotonic()
        return (
            (None, None) if last_step is None else (self._last_time - last_time, step - last_step)
        )

    def last_triggered_step(self) -> int | None:
        """The step at which the interval began."""
        return self._last_step
