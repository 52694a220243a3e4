"""The graph message."""

from suiro._proto import GraphDef
