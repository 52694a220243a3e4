"""A queue of batches that are made ahead."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.providers import prefetch_queue

_namespace.fill(globals())
