"""contrib.rnn under the names of TensorFlow's source files."""

from suiro import _views

_views.add(
    __name__,
    {
        "ops": "",
        "ops.core_rnn": "contrib.rnn",
        "ops.core_rnn_cell": "_rnn.variants:_linear=linear _rnn.variants:_Linear=Linear "
        "contrib.rnn",
        "ops.lstm_ops": "_rnn.blocks",
        "ops.rnn": "contrib.rnn",
        "ops.rnn_cell": "_rnn.variants:_linear=linear contrib.rnn",
    },
)
