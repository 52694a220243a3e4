"""contrib.legacy_seq2seq under the names of TensorFlow's source files."""

from suiro._src.importing import views as _views

_views.add(__name__, {"ops": "", "ops.seq2seq": "contrib.legacy_seq2seq"})
