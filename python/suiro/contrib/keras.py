"""`tf.keras`, under another of its import paths."""

from suiro import _views, keras

_views.replace(__name__, keras)
