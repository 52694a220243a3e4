"""The node def message."""

from suiro._src.proto import NodeDef
