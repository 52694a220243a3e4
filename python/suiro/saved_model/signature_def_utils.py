"""Making SignatureDefs."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.saved_model.signatures import build_signature_def, classification_signature_def
    from suiro._src.saved_model.signatures import is_valid_signature, predict_signature_def
    from suiro._src.saved_model.signatures import regression_signature_def

_namespace.fill(globals())
