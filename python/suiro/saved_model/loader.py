"""Loading SavedModels."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.saved_models import load, maybe_saved_model_directory

_namespace.fill(globals())
