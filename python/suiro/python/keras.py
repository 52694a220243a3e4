"""`tf.keras`, under another of its import paths."""

from suiro._src.importing import views as _views
from suiro import keras

_views.replace(__name__, keras)
