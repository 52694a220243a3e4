"""Estimators: models that train, evaluate and predict from input functions."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._estimator.specs import *
    from suiro._estimator.estimator import *
    from suiro._harness.hook import *
    from suiro._harness.hooks import *
    from suiro.estimator import inputs
    from suiro._estimator.canned import *
    from suiro._estimator.exporters import *
    from suiro.estimator import experimental, export, tpu

_namespace.fill(globals())
