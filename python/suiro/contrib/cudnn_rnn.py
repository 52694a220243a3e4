"""The cell that computes on a CPU what cuDNN's LSTM does."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._rnn.blocks import CudnnCompatibleLSTMCell

_namespace.fill(globals())
