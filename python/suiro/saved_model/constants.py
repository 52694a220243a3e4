"""The names of a SavedModel's files and collections."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.saved_model.constants import ASSETS_DIRECTORY, ASSETS_KEY, LEGACY_INIT_OP_KEY
    from suiro._src.saved_model.constants import MAIN_OP_KEY, SAVED_MODEL_FILENAME_PB
    from suiro._src.saved_model.constants import (
        SAVED_MODEL_FILENAME_PBTXT,
        SAVED_MODEL_SCHEMA_VERSION,
    )
    from suiro._src.saved_model.constants import VARIABLES_DIRECTORY, VARIABLES_FILENAME

_namespace.fill(globals())
