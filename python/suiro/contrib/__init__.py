"""The parts of tf.contrib that suiro provides."""

from suiro import _namespace

_namespace.fill(globals())
