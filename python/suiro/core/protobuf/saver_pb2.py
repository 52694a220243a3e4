"""The saver message."""

from suiro._src.proto import SaverDef
