"""Writing SavedModels."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.saved_models import SavedModelBuilder

_namespace.fill(globals())
