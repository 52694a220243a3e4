"""Recurrent cells."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._rnn.cells import *
    from suiro._rnn.dropout import *
    from suiro._rnn.base import LSTMStateTuple, RNNCell
    from suiro._rnn.wrappers import DeviceWrapper, MultiRNNCell, ResidualWrapper

_namespace.fill(globals())
