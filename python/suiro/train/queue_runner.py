"""Threads that keep queues full."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._input.threads import QueueRunner, add_queue_runner, start_queue_runners

_namespace.fill(globals())
