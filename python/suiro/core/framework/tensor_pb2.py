"""The tensor message."""

from suiro._proto import TensorProto
