"""Arithmetic and reductions."""

from suiro._src.importing.registry import export

export("ops.float_bits_ops", "nextafter", to="tf.math")

export(
    "ops.clip_ops",
    "clip_by_average_norm clip_by_global_norm clip_by_norm clip_by_value",
    to="tf tf.python.ops.clip_ops",
)
export("ops.clip_ops", "global_norm", to="tf tf.linalg tf.python.ops.clip_ops")

export(
    "ops.math_ops",
    "accumulate_n add add_n atan2 divide equal floordiv floormod greater greater_equal "
    "less less_equal logical_and logical_or logical_xor maximum minimum mod not_equal "
    "polygamma pow scalar_mul squared_difference truediv zeta",
    to="tf tf.math tf.python.ops.math_ops",
)
export(
    "ops.math_ops",
    "div div_no_nan floor_div realdiv truncatediv truncatemod",
    to="tf tf.python.ops.math_ops",
)
export("ops.math_ops", "multiply_no_nan polyval xdivy xlogy", to="tf.math tf.python.ops.math_ops")
export("ops.math_ops", "complex", to="tf tf.dtypes tf.python.ops.math_ops")
export("ops.math_ops", "divide_no_nan", to="tf.math")
export(
    "ops.math_ops",
    "multiply",
    to="tf tf.math tf.python.ops.math_ops",
    alias="tf.mul tf.python.ops.math_ops.mul",
)
export(
    "ops.math_ops",
    "subtract",
    to="tf tf.math tf.python.ops.math_ops",
    alias="tf.sub tf.python.ops.math_ops.sub",
)

export(
    "ops.quantization_ops",
    "fake_quant_with_min_max_args fake_quant_with_min_max_args_gradient "
    "fake_quant_with_min_max_vars fake_quant_with_min_max_vars_gradient "
    "fake_quant_with_min_max_vars_per_channel "
    "fake_quant_with_min_max_vars_per_channel_gradient",
    to="tf tf.quantization tf.python.ops.array_ops",
)

export(
    "ops.reduction_ops",
    "argmax argmin count_nonzero cumprod cumsum reduce_all reduce_any reduce_logsumexp "
    "reduce_max reduce_mean reduce_min reduce_prod reduce_sum",
    to="tf tf.math tf.python.ops.math_ops",
)
export(
    "ops.reduction_ops",
    "reduce_euclidean_norm reduce_std reduce_variance",
    to="tf.math tf.python.ops.math_ops",
)
export("ops.reduction_ops", "arg_max arg_min", to="tf tf.python.ops.math_ops")
export("ops.reduction_ops", "l2_normalize", to="tf.linalg tf.math tf.nn tf.python.ops.nn_impl")
export("ops.reduction_ops", "norm", to="tf tf.linalg tf.python.ops.linalg_ops")

export(
    "ops.segment_ops",
    "segment_max segment_mean segment_min segment_prod segment_sum unsorted_segment_max "
    "unsorted_segment_mean unsorted_segment_min unsorted_segment_prod "
    "unsorted_segment_sqrt_n unsorted_segment_sum",
    to="tf tf.math tf.python.ops.math_ops",
)

export("ops.special_math_ops", "betainc igamma igammac", to="tf tf.math tf.python.ops.math_ops")
export("ops.special_math_ops", "bessel_i0 bessel_i1", to="tf.math")
export("ops.special_math_ops", "bessel_i0e bessel_i1e", to="tf.math tf.python.ops.math_ops")

export(
    "ops.unary_ops",
    "acos acosh angle asin asinh atan atanh ceil conj cos cosh digamma erf erfc exp expm1 "
    "floor imag lgamma log log1p log_sigmoid logical_not real rint round rsqrt sign sin "
    "sinh sqrt square tan",
    to="tf tf.math tf.python.ops.math_ops",
)
export(
    "ops.unary_ops",
    "is_finite is_inf is_nan",
    to="tf tf.debugging tf.math tf.python.ops.math_ops",
)
export(
    "ops.unary_ops",
    "sigmoid tanh",
    to="tf tf.math tf.nn tf.python.ops.math_ops tf.python.ops.nn",
)
export(
    "ops.unary_ops",
    "abs",
    to="tf tf.math tf.python.ops.math_ops",
    alias="tf.complex_abs tf.python.ops.math_ops.complex_abs",
)
export(
    "ops.unary_ops",
    "negative",
    to="tf tf.math tf.python.ops.math_ops",
    alias="tf.neg tf.python.ops.math_ops.neg",
)
export(
    "ops.unary_ops",
    "reciprocal",
    to="tf tf.math tf.python.ops.math_ops",
    alias="tf.inv tf.python.ops.math_ops.inv",
)

export("ops.math_ops", "reciprocal_no_nan", to="tf.math")
