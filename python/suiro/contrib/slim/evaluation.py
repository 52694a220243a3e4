"""Loops of evaluation."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.loops import evaluate_once, evaluation_loop

_namespace.fill(globals())
