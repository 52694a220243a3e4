"""Additions to Estimators, under their older names."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._estimator.stopping import *
    from suiro._estimator.stopping import read_eval_metrics
    from suiro._estimator.estimator import add_metrics

_namespace.fill(globals())
