"""Utilities under the names of TensorFlow's source files."""

from suiro._src.importing import namespace as _namespace
from suiro._src.importing import views as _views

_namespace.fill(globals())
_views.add(__name__, {"compat": "compat", "nest": "nest nest:is_sequence=is_nested"})
