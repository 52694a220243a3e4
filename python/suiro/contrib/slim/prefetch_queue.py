"""A queue of batches that are made ahead."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.slim_data import prefetch_queue

_namespace.fill(globals())
