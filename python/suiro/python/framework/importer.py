"""Importing graphs."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.graphs import import_graph_def

_namespace.fill(globals())
