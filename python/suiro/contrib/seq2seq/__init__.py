"""Dynamic decoders, attention and sequence losses."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.seq2seq.decoding import *
    from suiro._src.seq2seq.helpers import *
    from suiro._src.seq2seq.attention import *
    from suiro._src.seq2seq.beam_search import *

_namespace.fill(globals())
