"""The parts of tf.contrib that suiro provides."""

from suiro._src.importing import namespace as _namespace

_namespace.fill(globals())
