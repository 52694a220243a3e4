"""Estimators with a model function."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._estimator.specs import *
    from suiro._estimator.estimator import *
    from suiro._harness.hook import *
    from suiro._harness.hooks import *
    from suiro.estimator import inputs

_namespace.fill(globals())
