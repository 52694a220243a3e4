"""The names of a SavedModel's files and collections."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.model_constants import ASSETS_DIRECTORY, ASSETS_KEY, LEGACY_INIT_OP_KEY
    from suiro._files.model_constants import MAIN_OP_KEY, SAVED_MODEL_FILENAME_PB
    from suiro._files.model_constants import SAVED_MODEL_FILENAME_PBTXT, SAVED_MODEL_SCHEMA_VERSION
    from suiro._files.model_constants import VARIABLES_DIRECTORY, VARIABLES_FILENAME

_namespace.fill(globals())
