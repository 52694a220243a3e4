"""contrib.framework under the names of TensorFlow's source files."""

from suiro._src.importing import views as _views

_views.add(
    __name__,
    {"ops": "contrib.framework:arg_scope contrib.framework", "ops.variables": "contrib.framework"},
)
