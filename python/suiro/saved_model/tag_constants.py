"""The usual tags of a SavedModel's graphs."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.model_constants import GPU, SERVING, TPU, TRAINING

_namespace.fill(globals())
