"""Trained models as functions."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.predictors import *

_namespace.fill(globals())
