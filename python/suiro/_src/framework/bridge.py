"""Everything of the package that the extension module uses: see bindings/bridge.h."""

import os
from collections import namedtuple
from functools import cache
from typing import Any

from suiro import _engine
from suiro._src.framework.config import run_settings_of
from suiro._src.framework.conversion import describe, simplify
from suiro._src.framework.dtypes import ENGINE_DTYPES, DType, engine_dtype
from suiro._src.framework.errors import exception_for
from suiro._src.framework.fetches import as_feed_dict, expand_feed, expand_fetch, refuse_feed
from suiro._src.framework.graph import Graph
from suiro._src.framework.shapes import TensorShape
from suiro._src.framework.tensor import IndexedSlices, Operation, Tensor

__all__ = [
    "ENGINE_DTYPES",
    "PACKAGE_FOLDER",
    "DType",
    "Graph",
    "IndexedSlices",
    "Operation",
    "Tensor",
    "TensorShape",
    "as_feed_dict",
    "describe",
    "engine_dtype",
    "exception_for",
    "expand_feed",
    "expand_fetch",
    "named_outputs",
    "refuse_feed",
    "run_settings_of",
    "simplify",
]

# A node is credited to the innermost frame whose file is not under this.
PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep


@cache
def _outputs_class(op_type: str) -> Any:
    names = [name for name, _ in _engine.OpBuilder(op_type).outputs]
    return namedtuple(op_type, names, rename=True)


def named_outputs(op_type: str, outputs: list[Any]) -> Any:
    """The outputs of a node, as a namedtuple."""
    return _outputs_class(op_type)(*outputs)
