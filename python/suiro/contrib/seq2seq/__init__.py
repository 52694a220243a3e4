"""Dynamic decoders, attention and sequence losses."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._seq2seq.decoding import *
    from suiro._seq2seq.helpers import *
    from suiro._seq2seq.attention import *
    from suiro._seq2seq.beam_search import *

_namespace.fill(globals())
