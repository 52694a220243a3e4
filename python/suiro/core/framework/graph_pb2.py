"""The graph message."""

from suiro._src.proto import GraphDef
