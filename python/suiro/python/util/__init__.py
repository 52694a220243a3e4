"""Utilities under the names of TensorFlow's source files."""

from suiro import _namespace, _views

_namespace.fill(globals())
_views.add(__name__, {"compat": "compat", "nest": "nest nest:is_sequence=is_nested"})
