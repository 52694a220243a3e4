"""Making, reshaping, casting and indexing tensors."""

from suiro._src.importing.registry import export

export(
    "ops.array_ops",
    "broadcast_dynamic_shape broadcast_static_shape broadcast_to ensure_shape expand_dims "
    "fill meshgrid one_hot ones ones_like pad parallel_stack rank reverse_sequence "
    "reverse_v2 shape shape_n size slice split squeeze strided_slice transpose zeros "
    "zeros_like",
    to="tf tf.python.ops.array_ops",
)
export("ops.array_ops", "reshape reverse tile", to="tf tf.manip tf.python.ops.array_ops")
export("ops.array_ops", "invert_permutation", to="tf tf.math tf.python.ops.array_ops")
export("ops.array_ops", "roll", to="tf tf.manip tf.python.ops.standard_ops")
export(
    "ops.array_ops",
    "concat",
    to="tf tf.python.ops.array_ops",
    alias="tf.concat_v2 tf.python.ops.array_ops.concat_v2",
)
export(
    "ops.array_ops",
    "matrix_transpose",
    to="tf tf.linalg tf.python.ops.array_ops",
    alias="tf.linalg.transpose",
)
export(
    "ops.array_ops",
    "stack",
    to="tf tf.python.ops.array_ops",
    alias="tf.pack tf.python.ops.array_ops.pack",
)
export(
    "ops.array_ops",
    "unstack",
    to="tf tf.python.ops.array_ops",
    alias="tf.unpack tf.python.ops.array_ops.unpack",
)

export(
    "ops.basic_ops",
    "identity identity_n newaxis placeholder placeholder_with_default stop_gradient",
    to="tf tf.python.ops.array_ops",
)
export(
    "ops.basic_ops",
    "group no_op tuple",
    to="tf tf.python.ops.control_flow_ops tf.python.ops.standard_ops",
)
export("ops.basic_ops", "constant", to="tf tf.python.framework.constant_op tf.python.ops.array_ops")
export("ops.basic_ops", "with_dependencies", to="tf.python.ops.control_flow_ops")

export(
    "ops.bitwise_ops",
    "bitwise_and bitwise_or bitwise_xor invert left_shift right_shift",
    to="tf.bitwise",
)
export("ops.bitwise_ops", "decode_base64 encode_base64", to="tf tf.io tf.python.ops.string_ops")
export("ops.bitwise_ops", "bitcast", to="tf tf.python.ops.array_ops")

export(
    "ops.cast_ops",
    "to_complex128 to_complex64 to_double to_float to_int32 to_int64",
    to="tf tf.python.ops.math_ops",
)
export("ops.cast_ops", "cast saturate_cast", to="tf tf.dtypes tf.python.ops.math_ops")

export("ops.diag_ops", "eye", to="tf tf.linalg tf.python.ops.linalg_ops")
export("ops.diag_ops", "diag", to="tf tf.python.ops.array_ops", alias="tf.linalg.tensor_diag")
export(
    "ops.diag_ops",
    "diag_part",
    to="tf tf.python.ops.array_ops",
    alias="tf.linalg.tensor_diag_part",
)
export(
    "ops.diag_ops",
    "matrix_band_part",
    to="tf tf.python.ops.array_ops",
    alias="tf.linalg.band_part",
)
export("ops.diag_ops", "matrix_diag", to="tf tf.python.ops.array_ops", alias="tf.linalg.diag")
export(
    "ops.diag_ops",
    "matrix_diag_part",
    to="tf tf.python.ops.array_ops",
    alias="tf.linalg.diag_part",
)
export(
    "ops.diag_ops",
    "matrix_set_diag",
    to="tf tf.python.ops.array_ops",
    alias="tf.linalg.set_diag",
)

export(
    "ops.indexing_ops",
    "batch_gather boolean_mask gather sequence_mask setdiff1d unique unique_with_counts "
    "where where_v2",
    to="tf tf.python.ops.array_ops",
)
export(
    "ops.indexing_ops",
    "argsort sort",
    to="tf tf.contrib.framework tf.python.ops.standard_ops tf.contrib.framework.python.ops",
)
export("ops.indexing_ops", "dynamic_partition dynamic_stitch", to="tf tf.python.ops.data_flow_ops")
export("ops.indexing_ops", "gather_nd scatter_nd", to="tf tf.manip tf.python.ops.array_ops")
export("ops.indexing_ops", "in_top_k top_k", to="tf.math tf.nn tf.python.ops.nn_ops")

export("ops.range_ops", "lin_space linspace range", to="tf tf.python.ops.math_ops")

export("ops.removed_ops", "batch_matmul select", to="tf tf.python.ops.math_ops")

export(
    "ops.search_ops",
    "tensor_scatter_add tensor_scatter_sub tensor_scatter_update unravel_index",
    to="tf tf.python.ops.gen_array_ops",
)
export(
    "ops.search_ops",
    "tensor_scatter_nd_add tensor_scatter_nd_sub tensor_scatter_nd_update",
    to="tf",
)
export(
    "ops.search_ops",
    "histogram_fixed_width histogram_fixed_width_bins",
    to="tf tf.python.ops.standard_ops",
)
export("ops.search_ops", "searchsorted", to="tf tf.python.ops.array_ops")

export(
    "ops.space_to_batch_ops",
    "depth_to_space space_to_batch space_to_depth",
    to="tf tf.nn tf.python.ops.array_ops",
)
export(
    "ops.space_to_batch_ops",
    "batch_to_space_nd space_to_batch_nd",
    to="tf tf.manip tf.python.ops.array_ops",
)
export("ops.space_to_batch_ops", "batch_to_space", to="tf tf.python.ops.array_ops")
export("ops.space_to_batch_ops", "extract_image_patches", to="tf tf.image tf.python.ops.array_ops")

export("ops.tensor_util", "make_ndarray", to="tf tf.contrib.util")
export(
    "ops.tensor_util",
    "make_tensor_proto",
    to="tf tf.contrib.util tf.python.framework.tensor_util",
)

export("ops.array_ops", "repeat", to="tf")
export("ops.basic_ops", "guarantee_const", to="tf")
