"""The tensor message."""

from suiro._src.proto import TensorProto
