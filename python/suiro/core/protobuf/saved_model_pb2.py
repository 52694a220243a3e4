"""The saved model message."""

from suiro._src.proto import SavedModel
