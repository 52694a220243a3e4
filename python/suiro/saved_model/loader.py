"""Loading SavedModels."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.saved_model.saved_models import load, maybe_saved_model_directory

_namespace.fill(globals())
