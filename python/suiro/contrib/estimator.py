"""Additions to Estimators, under their older names."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.estimator.early_stopping import *
    from suiro._src.estimator.early_stopping import read_eval_metrics
    from suiro._src.estimator.estimator import add_metrics

_namespace.fill(globals())
