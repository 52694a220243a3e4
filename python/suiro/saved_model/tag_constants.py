"""The usual tags of a SavedModel's graphs."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.saved_model.constants import GPU, SERVING, TPU, TRAINING

_namespace.fill(globals())
