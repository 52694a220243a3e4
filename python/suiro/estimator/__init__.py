"""Estimators: models that train, evaluate and predict from input functions."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.estimator.specs import *
    from suiro._src.estimator.estimator import *
    from suiro._src.training.session_run_hook import *
    from suiro._src.training.basic_hooks import *
    from suiro.estimator import inputs
    from suiro._src.estimator.canned import *
    from suiro._src.estimator.exporters import *
    from suiro.estimator import experimental, export, tpu

_namespace.fill(globals())
