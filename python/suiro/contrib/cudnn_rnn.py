"""The cell that computes on a CPU what cuDNN's LSTM does."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.rnn.block_cells import CudnnCompatibleLSTMCell

_namespace.fill(globals())
