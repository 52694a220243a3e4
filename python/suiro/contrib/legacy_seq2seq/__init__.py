"""Sequence models over lists that hold a tensor for each step."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.seq2seq.legacy_seq2seq import *

_namespace.fill(globals())
