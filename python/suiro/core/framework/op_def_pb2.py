"""The op def messages."""

from suiro._proto import OpDef, OpDeprecation, OpList
