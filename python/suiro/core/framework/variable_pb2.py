"""The variable messages."""

from suiro._proto import SaveSliceInfoDef, VariableDef
