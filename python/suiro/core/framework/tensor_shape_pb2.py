"""The tensor shape message."""

from suiro._proto import TensorShapeProto
