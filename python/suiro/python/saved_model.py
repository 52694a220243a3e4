"""`tf.saved_model`, under the name that programs also import it by."""

import sys as _sys

from suiro import saved_model as _saved_model

_sys.modules[__name__] = _saved_model
