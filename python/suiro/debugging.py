"""Assertions and checks of values, and instruments that watch runs."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.platform.config import get_log_device_placement, set_log_device_placement
    from suiro._src.profiler.instruments import *
    from suiro._src.ops.check_ops import *
    from suiro._src.ops.debug_ops import Assert, check_numerics
    from suiro._src.ops.debug_ops import verify_tensor_all_finite as assert_all_finite
    from suiro._src.ops.unary_ops import is_finite, is_inf, is_nan

_namespace.fill(globals())
