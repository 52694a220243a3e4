"""Threads that keep queues full."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.queues.queue_runner import QueueRunner, add_queue_runner, start_queue_runners

_namespace.fill(globals())
