"""Files, flags and logging under the names of TensorFlow's source files."""

from suiro._src.importing import namespace as _namespace
from suiro._src.importing import views as _views

_namespace.fill(globals())
_views.add(
    __name__,
    {
        "app": "app",
        "flags": "flags",
        "googletest": "test",
        "resource_loader": "resource_loader",
        "test": "test",
        "tf_logging": "logging",
    },
)
