"""Neural-network ops."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.ops.indexing_ops import in_top_k, top_k
    from suiro._src.rnn.dynamic_rnn import bidirectional_dynamic_rnn, dynamic_rnn
    from suiro._src.rnn.static_rnn import (
        static_bidirectional_rnn,
        static_rnn,
        static_state_saving_rnn,
    )
    from suiro._src.ops.nn_ops import *
    from suiro._src.ops.conv_ops import *
    from suiro._src.ops.reduction_ops import l2_normalize
    from suiro._src.ops.unary_ops import sigmoid, tanh
    from suiro._src.ops.conv_ops import conv2d_transpose as deconv2d
    from suiro._src.rnn.static_rnn import (
        static_bidirectional_rnn as bidirectional_rnn,
        static_rnn as rnn,
    )
    from suiro.contrib import legacy_seq2seq as seq2seq
    from suiro._src.ops.ctc_ops import *
    from suiro._src.ops.candidate_sampling_ops import *
    from suiro._src.ops.conv_nd_ops import *
    from suiro._src.ops.conv_nd_ops import local_response_normalization as lrn
    from suiro._src.ops.space_to_batch_ops import depth_to_space, space_to_batch, space_to_depth
    from suiro._src.ops.sparse_ops import embedding_lookup_sparse
    from suiro._src.ops.sparse_id_ops import safe_embedding_lookup_sparse
    from suiro._src.ops.moments_ops import *
    from suiro._src.rnn.raw_rnn import *
    from suiro._src.ops.morphology_ops import *
    from suiro._src.ops.atrous_ops import with_space_to_batch
    from suiro._src.ops.conv_ops import (
        depthwise_conv2d_native_backprop_filter as depthwise_conv2d_backprop_filter,
        depthwise_conv2d_native_backprop_input as depthwise_conv2d_backprop_input,
    )

_namespace.fill(globals())
