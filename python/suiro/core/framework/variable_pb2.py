"""The variable messages."""

from suiro._src.proto import SaveSliceInfoDef, VariableDef
