"""Neural-network ops."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.indexing import in_top_k, top_k
    from suiro._rnn.dynamic import bidirectional_dynamic_rnn, dynamic_rnn
    from suiro._rnn.static import static_bidirectional_rnn, static_rnn, static_state_saving_rnn
    from suiro._ops.nn import *
    from suiro._ops.convolution import *
    from suiro._ops.reductions import l2_normalize
    from suiro._ops.unary import sigmoid, tanh
    from suiro._ops.convolution import conv2d_transpose as deconv2d
    from suiro._rnn.static import static_bidirectional_rnn as bidirectional_rnn, static_rnn as rnn
    from suiro.contrib import legacy_seq2seq as seq2seq
    from suiro._ops.ctc import *
    from suiro._ops.candidates import *
    from suiro._ops.windows import *
    from suiro._ops.windows import local_response_normalization as lrn
    from suiro._ops.blocks import depth_to_space, space_to_batch, space_to_depth
    from suiro._sparse.ops import embedding_lookup_sparse
    from suiro._sparse.combining import safe_embedding_lookup_sparse
    from suiro._ops.statistics import *
    from suiro._rnn.raw import *
    from suiro._ops.morphology import *
    from suiro._ops.dilation import with_space_to_batch
    from suiro._ops.convolution import (
        depthwise_conv2d_native_backprop_filter as depthwise_conv2d_backprop_filter,
        depthwise_conv2d_native_backprop_input as depthwise_conv2d_backprop_input,
    )

_namespace.fill(globals())
