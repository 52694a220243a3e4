"""Recurrent cells and networks, and sequence-to-sequence models."""

from suiro._src.importing.registry import export

export(
    "rnn.base",
    "LSTMStateTuple RNNCell",
    to="tf.nn.rnn_cell tf.contrib.rnn tf.python.ops.rnn_cell_impl "
    "tf.contrib.rnn.python.ops.core_rnn_cell",
)
export(
    "rnn.base",
    "LayerRNNCell",
    to="tf.contrib.rnn tf.python.ops.rnn_cell tf.python.ops.rnn_cell_impl",
)
export("rnn.base", "assert_like_rnncell", to="tf.python.ops.rnn_cell_impl")
export("rnn.base", "batched_shape", alias="tf.python.ops.rnn_cell_impl._concat")
export("rnn.base", "is_cell", alias="tf.python.ops.rnn_cell_impl._like_rnncell")

export(
    "rnn.block_cells",
    "FusedRNNCellAdaptor GRUBlockCell GRUBlockCellV2 TimeReversedFusedRNN",
    to="tf.contrib.rnn",
)
export(
    "rnn.block_cells",
    "LSTMBlockCell LSTMBlockFusedCell",
    to="tf.contrib.rnn tf.contrib.rnn.python.ops.lstm_ops",
)
export("rnn.block_cells", "CudnnCompatibleLSTMCell", to="tf.contrib.cudnn_rnn")

export(
    "rnn.cells",
    "BasicLSTMCell BasicRNNCell GRUCell LSTMCell",
    to="tf.nn.rnn_cell tf.contrib.rnn tf.python.ops.rnn_cell_impl "
    "tf.contrib.rnn.python.ops.core_rnn_cell",
)

export(
    "rnn.contrib_cells",
    "AttentionCellWrapper Conv1DLSTMCell Conv2DLSTMCell Conv3DLSTMCell ConvLSTMCell "
    "HighwayWrapper NASCell",
    to="tf.contrib.rnn tf.contrib.rnn.python.ops.rnn_cell",
)
export(
    "rnn.contrib_cells",
    "Linear",
    alias="tf.python.ops.rnn_cell_impl._Linear tf.contrib.rnn.python.ops.core_rnn_cell._Linear",
)
export(
    "rnn.contrib_cells",
    "linear",
    alias="tf.python.ops.rnn_cell_impl._linear "
    "tf.contrib.rnn.python.ops.core_rnn_cell._linear "
    "tf.contrib.rnn.python.ops.rnn_cell._linear",
)

export(
    "rnn.dropout_wrapper",
    "DropoutWrapper",
    to="tf.nn.rnn_cell tf.contrib.rnn tf.python.ops.rnn_cell_impl "
    "tf.contrib.rnn.python.ops.core_rnn_cell",
)

export(
    "rnn.dynamic_rnn",
    "bidirectional_dynamic_rnn dynamic_rnn",
    to="tf.nn tf.python.ops.nn tf.python.ops.rnn",
)
export(
    "rnn.dynamic_rnn",
    "stack_bidirectional_dynamic_rnn",
    to="tf.contrib.rnn tf.contrib.rnn.python.ops.rnn",
)

export(
    "rnn.indrnn_and_sru_cells",
    "IndRNNCell IndyGRUCell IndyLSTMCell SRUCell UGRNNCell",
    to="tf.contrib.rnn tf.contrib.rnn.python.ops.rnn_cell",
)

export("rnn.raw_rnn", "raw_rnn", to="tf.nn tf.python.ops.nn tf.python.ops.rnn")

export(
    "rnn.static_rnn",
    "stack_bidirectional_rnn",
    to="tf.contrib.rnn tf.contrib.rnn.python.ops.rnn",
)
export(
    "rnn.static_rnn",
    "static_state_saving_rnn",
    to="tf.nn tf.contrib.rnn tf.python.ops.nn tf.python.ops.rnn tf.contrib.rnn.python.ops.core_rnn",
)
export(
    "rnn.static_rnn",
    "static_bidirectional_rnn",
    to="tf.nn tf.contrib.rnn tf.python.ops.rnn tf.contrib.rnn.python.ops.core_rnn",
    alias="tf.nn.bidirectional_rnn tf.python.ops.rnn.bidirectional_rnn",
)
export(
    "rnn.static_rnn",
    "static_rnn",
    to="tf.nn tf.contrib.rnn tf.python.ops.nn tf.python.ops.rnn tf.contrib.rnn.python.ops.core_rnn",
    alias="tf.nn.rnn tf.python.ops.rnn.rnn",
)

export(
    "rnn.wrappers",
    "EmbeddingWrapper InputProjectionWrapper OutputProjectionWrapper",
    to="tf.contrib.rnn tf.python.ops.rnn_cell tf.contrib.rnn.python.ops.core_rnn_cell",
)
export(
    "rnn.wrappers",
    "DeviceWrapper ResidualWrapper",
    to="tf.nn.rnn_cell tf.contrib.rnn tf.python.ops.rnn_cell_impl",
)
export(
    "rnn.wrappers",
    "MultiRNNCell",
    to="tf.nn.rnn_cell tf.contrib.rnn tf.python.ops.rnn_cell_impl "
    "tf.contrib.rnn.python.ops.core_rnn_cell",
)

export(
    "seq2seq.attention",
    "AttentionMechanism AttentionWrapper AttentionWrapperState BahdanauAttention "
    "LuongAttention hardmax",
    to="tf.contrib.seq2seq tf.contrib.seq2seq.python.ops.attention_wrapper",
)

export(
    "seq2seq.beam_search",
    "BeamSearchDecoder BeamSearchDecoderOutput BeamSearchDecoderState "
    "FinalBeamSearchDecoderOutput tile_batch",
    to="tf.contrib.seq2seq tf.contrib.seq2seq.python.ops.beam_search_decoder",
)
export("seq2seq.beam_search", "gather_tree", to="tf.contrib.seq2seq")

export(
    "seq2seq.decoding",
    "BasicDecoder BasicDecoderOutput",
    to="tf.contrib.seq2seq tf.contrib.seq2seq.python.ops.basic_decoder",
)
export(
    "seq2seq.decoding",
    "Decoder dynamic_decode",
    to="tf.contrib.seq2seq tf.contrib.seq2seq.python.ops.decoder",
)
export(
    "seq2seq.decoding",
    "sequence_loss",
    to="tf.contrib.seq2seq tf.contrib.seq2seq.python.ops.loss",
)

export(
    "seq2seq.helpers",
    "CustomHelper GreedyEmbeddingHelper Helper InferenceHelper SampleEmbeddingHelper "
    "ScheduledEmbeddingTrainingHelper TrainingHelper",
    to="tf.contrib.seq2seq tf.contrib.seq2seq.python.ops.helper",
)

export(
    "seq2seq.legacy_seq2seq",
    "attention_decoder basic_rnn_seq2seq embedding_attention_decoder "
    "embedding_attention_seq2seq embedding_rnn_decoder embedding_rnn_seq2seq "
    "model_with_buckets rnn_decoder sequence_loss sequence_loss_by_example "
    "tied_rnn_seq2seq",
    to="tf.contrib.legacy_seq2seq",
)
