"""Recurrent cells and networks."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.rnn.cells import *
    from suiro._src.rnn.dropout_wrapper import *
    from suiro._src.rnn.base import *
    from suiro._src.rnn.wrappers import *
    from suiro._src.rnn.static_rnn import *
    from suiro._src.rnn.dynamic_rnn import stack_bidirectional_dynamic_rnn
    from suiro._src.contrib.layer_norm_cell import *
    from suiro._src.rnn.contrib_cells import *
    from suiro._src.rnn.block_cells import *
    from suiro._src.rnn.indrnn_and_sru_cells import *

_namespace.fill(globals())
