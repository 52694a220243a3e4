"""Making SignatureDefs."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.signatures import build_signature_def, classification_signature_def
    from suiro._files.signatures import is_valid_signature, predict_signature_def
    from suiro._files.signatures import regression_signature_def

_namespace.fill(globals())
