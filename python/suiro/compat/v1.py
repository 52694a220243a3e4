"""`suiro` itself, under the name by which TensorFlow 2 offers this API."""

import typing as _typing

import suiro as _suiro
from suiro._src.importing import views as _views

if _typing.TYPE_CHECKING:
    from suiro import *

_views.replace(__name__, _suiro)
