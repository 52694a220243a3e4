"""The saver message."""

from suiro._proto import SaverDef
