"""What a Saver knows of a mutable table."""

from typing import NamedTuple

from suiro._src.framework import Tensor


class SavedTable(NamedTuple):
    """A mutable table, whose keys in a checkpoint are `name`-keys and `name`-values."""

    name: str
    handle: Tensor
