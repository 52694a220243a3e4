"""Estimators with scikit-learn's arguments, and readers of data sets."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.modes import ModeKeys
    from suiro._contrib.learn import *
    from suiro.contrib.learn.python.learn import datasets

_namespace.fill(globals())
