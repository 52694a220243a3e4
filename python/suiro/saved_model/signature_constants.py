"""The usual keys and methods of signatures."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.saved_model.constants import CLASSIFY_INPUTS, CLASSIFY_METHOD_NAME
    from suiro._src.saved_model.constants import CLASSIFY_OUTPUT_CLASSES, CLASSIFY_OUTPUT_SCORES
    from suiro._src.saved_model.constants import DEFAULT_SERVING_SIGNATURE_DEF_KEY, PREDICT_INPUTS
    from suiro._src.saved_model.constants import (
        PREDICT_METHOD_NAME,
        PREDICT_OUTPUTS,
        REGRESS_INPUTS,
    )
    from suiro._src.saved_model.constants import REGRESS_METHOD_NAME, REGRESS_OUTPUTS

_namespace.fill(globals())
