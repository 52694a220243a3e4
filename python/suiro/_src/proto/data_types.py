"""The DataType enum, and each of its values."""

from suiro._src import proto

DataType = proto.DataType
globals().update(DataType.items())


def __dir__() -> list[str]:
    return ["DataType", *DataType.keys()]
