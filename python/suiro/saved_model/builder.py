"""Writing SavedModels."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.saved_model.saved_models import SavedModelBuilder

_namespace.fill(globals())
