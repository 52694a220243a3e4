"""contrib.rnn under the names of TensorFlow's source files."""

from suiro._src.importing import views as _views

_views.add(
    __name__,
    {
        "ops": "",
        "ops.core_rnn": "contrib.rnn",
        "ops.core_rnn_cell": "_src.rnn.contrib_cells:_linear=linear _src.rnn.contrib_cells:_Linear=Linear "
        "contrib.rnn",
        "ops.lstm_ops": "_src.rnn.block_cells",
        "ops.rnn": "contrib.rnn",
        "ops.rnn_cell": "_src.rnn.contrib_cells:_linear=linear contrib.rnn",
    },
)
