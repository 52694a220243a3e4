"""Sequence models over lists that hold a tensor for each step."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._seq2seq.unrolled import *

_namespace.fill(globals())
