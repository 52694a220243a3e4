"""Printing what a checkpoint holds."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.checkpoints import print_tensors_in_checkpoint_file

_namespace.fill(globals())
