"""What tf.compat.v2 holds beyond the objects that it shares with TensorFlow 1."""

from suiro._src.importing.registry import borrow, export, module

module("tf.compat.v2", "The names of TensorFlow 2 that work in a graph.")
borrow(
    "tf.compat.v2.compat",
    "tf.compat: as_bytes as_str as_str_any as_text dimension_at_index dimension_value",
)
module("tf.compat.v2.compat.v1", same_as="tf")
module("tf.compat.v2.compat.v2", same_as="tf.compat.v2")
module("tf.compat.v2.raw_ops", same_as="tf.raw_ops")

export("variables.kinds", "VariableV2", alias="tf.compat.v2.Variable")
export("contrib.v2_functions", "ConstantInitializer", alias="tf.compat.v2.constant_initializer")
export("version", "VERSION", alias="tf.compat.v2.__version__")

export("contrib.v2_functions", "argmax argmin", to="tf.compat.v2 tf.compat.v2.math")
export(
    "contrib.v2_functions",
    "boolean_mask cond convert_to_tensor gather gather_nd gradients hessians ones_like "
    "zeros_like pad shape size transpose tuple while_loop",
    to="tf.compat.v2",
)
export(
    "contrib.v2_functions",
    "assert_equal assert_greater assert_less assert_rank",
    to="tf.compat.v2 tf.compat.v2.debugging",
)
export(
    "contrib.v2_functions",
    "assert_greater_equal assert_less_equal assert_near assert_none_equal assert_negative "
    "assert_non_negative assert_non_positive assert_positive assert_rank_at_least "
    "assert_rank_in assert_scalar assert_all_finite",
    to="tf.compat.v2.debugging",
)
export(
    "contrib.v2_functions", "decode_csv parse_example parse_single_example", to="tf.compat.v2.io"
)
export("contrib.v2_functions", "confusion_matrix count_nonzero", to="tf.compat.v2.math")
export("contrib.v2_functions", "in_top_k", to="tf.compat.v2.math tf.compat.v2.nn")
export(
    "contrib.v2_functions",
    "conv1d conv2d crelu depth_to_space space_to_depth dropout embedding_lookup moments "
    "sigmoid_cross_entropy_with_logits sparse_softmax_cross_entropy_with_logits",
    to="tf.compat.v2.nn",
)
export("contrib.v2_functions", "poisson", to="tf.compat.v2.random")
export("contrib.v2_functions", "length substr", to="tf.compat.v2.strings")
export(
    "contrib.v2_functions",
    "reduce_all reduce_any reduce_logsumexp reduce_max reduce_mean reduce_min "
    "reduce_prod reduce_sum",
    to="tf.compat.v2 tf.compat.v2.math",
)

# TensorFlow 1's forms of these take all that TensorFlow 2's do, in the same order.
borrow(
    "tf.compat.v2",
    "tf: DeviceSpec VariableAggregation batch_to_space=batch_to_space_nd case constant device "
    "expand_dims name_scope norm reverse_sequence scalar_mul space_to_batch=space_to_batch_nd "
    "squeeze variable_creator_scope ones_initializer zeros_initializer",
)
borrow("tf.compat.v2.debugging", "tf.debugging: assert_integer assert_shapes assert_type")
borrow("tf.compat.v2.linalg", "tf.linalg: l2_normalize norm")
borrow("tf.compat.v2.lookup", "tf.lookup: StaticHashTable StaticVocabularyTable")
borrow("tf.compat.v2.math", "tf.math: bincount l2_normalize log_softmax scalar_mul softmax")
borrow(
    "tf.compat.v2.nn",
    "tf.nn: l2_normalize log_softmax softmax weighted_cross_entropy_with_logits "
    "softmax_cross_entropy_with_logits=softmax_cross_entropy_with_logits_v2",
)
borrow("tf.compat.v2.random", "tf: set_seed=set_random_seed")
borrow("tf.compat.v2.train", "tf.train: Checkpoint")
borrow("tf.compat.v2.initializers", "tf.keras.initializers: Initializer")
borrow("tf.compat.v2.keras.initializers", "tf.keras.initializers: Initializer")
