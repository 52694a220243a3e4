"""`suiro` itself, under the name by which TensorFlow 2 offers this API."""

import sys as _sys
import typing as _typing

import suiro as _suiro

if _typing.TYPE_CHECKING:
    from suiro import *

_sys.modules[__name__] = _suiro
