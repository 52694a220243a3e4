"""Writing graphs."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.graphs import write_graph

_namespace.fill(globals())
