"""Recurrent cells."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.rnn.cells import *
    from suiro._src.rnn.dropout_wrapper import *
    from suiro._src.rnn.base import LSTMStateTuple, RNNCell
    from suiro._src.rnn.wrappers import DeviceWrapper, MultiRNNCell, ResidualWrapper

_namespace.fill(globals())
