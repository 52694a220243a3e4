"""The saved model message."""

from suiro._proto import SavedModel
