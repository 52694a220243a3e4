"""The op def messages."""

from suiro._src.proto import OpDef, OpDeprecation, OpList
