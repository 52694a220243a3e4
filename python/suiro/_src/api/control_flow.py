"""Control flow, assertions and gradients."""

from suiro._src.importing.registry import export

export(
    "ops.check_ops",
    "assert_equal assert_greater assert_greater_equal assert_integer assert_less "
    "assert_less_equal assert_near assert_negative assert_non_negative "
    "assert_non_positive assert_none_equal assert_positive assert_proper_iterable "
    "assert_rank assert_rank_at_least assert_rank_in assert_type is_numeric_tensor",
    to="tf tf.debugging tf.python.ops.check_ops",
)
export(
    "ops.check_ops",
    "assert_same_float_dtype assert_scalar",
    to="tf tf.debugging tf.contrib.framework tf.python.ops.check_ops",
)
export(
    "ops.check_ops",
    "is_non_decreasing is_strictly_increasing",
    to="tf tf.debugging tf.math tf.python.ops.check_ops",
)

export(
    "ops.cond_ops",
    "case cond",
    to="tf tf.python.ops.control_flow_ops tf.python.ops.standard_ops",
)
export("ops.cond_ops", "merge switch", to="tf.python.ops.control_flow_ops")
export("ops.cond_ops", "switch_case", to="tf tf.python.ops.control_flow_ops")

export("ops.debug_ops", "add_check_numerics_ops timestamp", to="tf tf.python.ops.standard_ops")
export(
    "ops.debug_ops",
    "Assert",
    to="tf tf.debugging tf.python.ops.control_flow_ops tf.python.ops.logging_ops "
    "tf.python.ops.standard_ops",
)
export("ops.debug_ops", "Print", to="tf tf.python.ops.logging_ops tf.python.ops.standard_ops")
export("ops.debug_ops", "check_numerics", to="tf tf.debugging tf.python.ops.array_ops")
export("ops.debug_ops", "numpy_function", to="tf")
export("ops.debug_ops", "py_func", to="tf tf.python.ops.script_ops tf.python.ops.standard_ops")
export(
    "ops.debug_ops",
    "verify_tensor_all_finite",
    to="tf tf.python.ops.standard_ops",
    alias="tf.debugging.assert_all_finite",
)

export(
    "ops.gradients",
    "UnconnectedGradients gradients hessians",
    to="tf tf.python.ops.gradients tf.python.ops.gradients_impl",
)
export("ops.gradients", "AggregationMethod custom_gradient", to="tf tf.python.ops.gradients")
export("ops.gradients", "NoGradient RegisterGradient", to="tf tf.python.framework.ops")
export(
    "ops.gradients",
    "NotDifferentiable",
    to="tf tf.python.framework.ops",
    alias="tf.no_gradient tf.python.framework.ops.no_gradient",
)

export("ops.loop_ops", "foldl foldr scan", to="tf tf.python.ops.functional_ops")
export("ops.loop_ops", "map_fn", to="tf tf.python.ops.linalg_ops")
export(
    "ops.loop_ops",
    "while_loop",
    to="tf tf.python.ops.control_flow_ops tf.python.ops.standard_ops",
)

export("ops.print_ops", "print", to="tf")

export(
    "ops.tensor_array_ops",
    "TensorArray",
    to="tf tf.python.ops.data_flow_ops tf.python.ops.tensor_array_ops",
)

export("ops.check_ops", "assert_shapes", to="tf.debugging")
export("ops.gradients", "grad_pass_through", to="tf")
export("framework.v1_behavior", "control_flow_v2_enabled", to="tf")
