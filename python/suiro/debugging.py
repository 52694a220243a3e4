"""Assertions and checks of values, and instruments that watch runs."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._config import get_log_device_placement, set_log_device_placement
    from suiro._diagnose.instruments import *
    from suiro._flow.checks import *
    from suiro._flow.debugging import Assert, check_numerics
    from suiro._flow.debugging import verify_tensor_all_finite as assert_all_finite
    from suiro._ops.unary import is_finite, is_inf, is_nan

_namespace.fill(globals())
