"""Loops of evaluation."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.slim_learning import evaluate_once, evaluation_loop

_namespace.fill(globals())
