"""The DataType enum, and each of its values."""

from suiro._src.proto import DataType

globals().update(DataType.items())
