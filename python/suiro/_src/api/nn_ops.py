"""Neural-network ops."""

from suiro._src.importing.registry import export

export("ops.atrous_ops", "required_space_to_batch_paddings", to="tf tf.python.ops.array_ops")
export("ops.atrous_ops", "with_space_to_batch", to="tf.nn tf.python.ops.nn_ops")

export(
    "ops.candidate_sampling_ops",
    "all_candidate_sampler fixed_unigram_candidate_sampler log_uniform_candidate_sampler "
    "uniform_candidate_sampler",
    to="tf.nn tf.random tf.python.ops.nn",
)
export(
    "ops.candidate_sampling_ops",
    "nce_loss sampled_softmax_loss",
    to="tf.nn tf.python.ops.nn_impl",
)
export("ops.candidate_sampling_ops", "compute_accidental_hits", to="tf.nn tf.python.ops.nn")

export(
    "ops.conv_nd_ops",
    "atrous_conv2d atrous_conv2d_transpose avg_pool1d avg_pool3d avg_pool_v2 "
    "conv1d_transpose conv3d conv3d_transpose conv_transpose convolution max_pool1d "
    "max_pool3d max_pool_v2 pool",
    to="tf.nn tf.python.ops.nn_ops",
)
export("ops.conv_nd_ops", "batch_norm_with_global_normalization", to="tf.nn tf.python.ops.nn_impl")
export("ops.conv_nd_ops", "max_pool_with_argmax", to="tf.nn tf.python.ops.gen_nn_ops")
export(
    "ops.conv_nd_ops",
    "local_response_normalization",
    to="tf.nn tf.python.ops.nn_ops",
    alias="tf.nn.lrn tf.python.ops.nn_ops.lrn",
)

export(
    "ops.conv_ops",
    "avg_pool avg_pool2d conv1d conv2d conv2d_backprop_filter conv2d_backprop_input "
    "depthwise_conv2d_native max_pool max_pool2d",
    to="tf.nn tf.python.ops.nn_ops",
)
export("ops.conv_ops", "depthwise_conv2d separable_conv2d", to="tf.nn tf.python.ops.nn_impl")
export("ops.conv_ops", "conv2d_transpose", to="tf.nn tf.python.ops.nn_ops", alias="tf.nn.deconv2d")
export(
    "ops.conv_ops",
    "depthwise_conv2d_native_backprop_filter",
    to="tf.nn tf.python.ops.nn_ops",
    alias="tf.nn.depthwise_conv2d_backprop_filter",
)
export(
    "ops.conv_ops",
    "depthwise_conv2d_native_backprop_input",
    to="tf.nn tf.python.ops.nn_ops",
    alias="tf.nn.depthwise_conv2d_backprop_input",
)

export(
    "ops.ctc_ops",
    "ctc_beam_search_decoder ctc_greedy_decoder ctc_loss",
    to="tf.nn tf.python.ops.ctc_ops",
)

export(
    "ops.moments_ops",
    "log_poisson_loss normalize_moments sufficient_statistics weighted_moments",
    to="tf.nn tf.python.ops.nn_impl",
)

export("ops.morphology_ops", "dilation2d erosion2d", to="tf.nn tf.python.ops.nn_ops")

export(
    "ops.nn_ops",
    "bias_add crelu dropout elu l2_loss leaky_relu relu relu6 selu "
    "softmax_cross_entropy_with_logits softmax_cross_entropy_with_logits_v2 "
    "sparse_softmax_cross_entropy_with_logits xw_plus_b",
    to="tf.nn tf.python.ops.nn_ops",
)
export(
    "ops.nn_ops",
    "batch_normalization fused_batch_norm moments relu_layer "
    "sigmoid_cross_entropy_with_logits swish weighted_cross_entropy_with_logits",
    to="tf.nn tf.python.ops.nn_impl",
)
export(
    "ops.nn_ops",
    "log_softmax softmax softplus softsign",
    to="tf.math tf.nn tf.python.ops.nn_ops",
)
export("ops.nn_ops", "embedding_lookup", to="tf.nn tf.python.ops.embedding_ops")
export("ops.nn_ops", "zero_fraction", to="tf.math tf.nn tf.python.ops.nn_impl")

export(
    "ops.weights_broadcast_ops",
    "assert_broadcastable broadcast_weights",
    to="tf.python.ops.weights_broadcast_ops",
)
export(
    "ops.weights_broadcast_ops",
    "remove_squeezable_dimensions",
    to="tf.python.ops.confusion_matrix",
)

export(
    "ops.conv_nd_ops", "conv3d_backprop_filter", to="tf.nn", alias="tf.nn.conv3d_backprop_filter_v2"
)
export(
    "ops.ctc_ops",
    "collapse_repeated ctc_beam_search_decoder_v2 ctc_loss_v2 ctc_unique_labels",
    to="tf.nn",
)
