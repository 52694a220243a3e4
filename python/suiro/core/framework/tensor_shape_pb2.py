"""The tensor shape message."""

from suiro._src.proto import TensorShapeProto
