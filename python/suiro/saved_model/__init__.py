"""SavedModels: a graph, its variables and its signatures, in one folder."""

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
    from suiro._src.saved_model.constants import GPU, SERVING, TPU, TRAINING
    from suiro._src.saved_model.constants import CLASSIFY_INPUTS, CLASSIFY_METHOD_NAME
    from suiro._src.saved_model.constants import CLASSIFY_OUTPUT_CLASSES, CLASSIFY_OUTPUT_SCORES
    from suiro._src.saved_model.constants import DEFAULT_SERVING_SIGNATURE_DEF_KEY, PREDICT_INPUTS
    from suiro._src.saved_model.constants import (
        PREDICT_METHOD_NAME,
        PREDICT_OUTPUTS,
        REGRESS_INPUTS,
    )
    from suiro._src.saved_model.constants import REGRESS_METHOD_NAME, REGRESS_OUTPUTS
    from suiro._src.saved_model.saved_models import load, maybe_saved_model_directory
    from suiro._src.saved_model.signatures import build_tensor_info, get_tensor_from_tensor_info
    from suiro._src.saved_model.signatures import build_signature_def, classification_signature_def
    from suiro._src.saved_model.signatures import is_valid_signature, predict_signature_def
    from suiro._src.saved_model.signatures import regression_signature_def
    from suiro._src.saved_model.saved_models import Builder, contains_saved_model, simple_save

_namespace.fill(globals())
