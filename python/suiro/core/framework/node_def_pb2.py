"""The node def message."""

from suiro._proto import NodeDef
