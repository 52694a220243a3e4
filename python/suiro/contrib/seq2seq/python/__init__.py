"""contrib.seq2seq under the names of TensorFlow's source files."""

from suiro._src.importing import views as _views

_views.add(
    __name__,
    {
        "ops": "",
        "ops.attention_wrapper": "contrib.seq2seq",
        "ops.basic_decoder": "contrib.seq2seq",
        "ops.beam_search_decoder": "contrib.seq2seq",
        "ops.decoder": "contrib.seq2seq",
        "ops.helper": "contrib.seq2seq",
        "ops.loss": "contrib.seq2seq",
    },
)
