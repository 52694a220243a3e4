"""Estimators with scikit-learn's arguments, and readers of data sets."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.mode_keys import ModeKeys
    from suiro._src.contrib.learn import *
    from suiro.contrib.learn.python.learn import datasets

_namespace.fill(globals())
