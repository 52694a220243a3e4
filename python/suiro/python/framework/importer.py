"""Importing graphs."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.io.graph_io import import_graph_def

_namespace.fill(globals())
