"""Printing what a checkpoint holds."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.checkpoint.checkpoint_utils import print_tensors_in_checkpoint_file

_namespace.fill(globals())
