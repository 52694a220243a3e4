"""Recurrent cells and networks."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._rnn.cells import *
    from suiro._rnn.dropout import *
    from suiro._rnn.base import *
    from suiro._rnn.wrappers import *
    from suiro._rnn.static import *
    from suiro._rnn.dynamic import stack_bidirectional_dynamic_rnn
    from suiro._rnn.normalized import *
    from suiro._rnn.variants import *
    from suiro._rnn.blocks import *
    from suiro._rnn.light import *

_namespace.fill(globals())
