"""Sparse tensors, sets and strings."""

from suiro._src.importing.registry import export

export(
    "ops.set_ops",
    "set_difference",
    to="tf.sets tf.contrib.metrics tf.python.ops.sets",
    alias="tf.sets.difference",
)
export(
    "ops.set_ops",
    "set_intersection",
    to="tf.sets tf.contrib.metrics tf.python.ops.sets",
    alias="tf.sets.intersection",
)
export(
    "ops.set_ops",
    "set_size",
    to="tf.sets tf.contrib.metrics tf.python.ops.sets",
    alias="tf.sets.size",
)
export(
    "ops.set_ops",
    "set_union",
    to="tf.sets tf.contrib.metrics tf.python.ops.sets",
    alias="tf.sets.union",
)

export("ops.sparse_id_ops", "cross cross_hashed expand_dims eye", to="tf.sparse")
export(
    "ops.sparse_id_ops",
    "safe_embedding_lookup_sparse",
    to="tf.nn tf.contrib.layers tf.python.ops.embedding_ops tf.contrib.layers.python.layers",
)
export(
    "ops.sparse_id_ops",
    "sparse_merge",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.merge",
)
export(
    "ops.sparse_id_ops",
    "sparse_reset_shape",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.reset_shape",
)
export(
    "ops.sparse_id_ops",
    "sparse_split",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.split",
)

export("ops.sparse_ops", "bincount", to="tf tf.math tf.python.ops.math_ops")
export("ops.sparse_ops", "edit_distance", to="tf tf.python.ops.array_ops")
export("ops.sparse_ops", "embedding_lookup_sparse", to="tf.nn tf.python.ops.embedding_ops")
export("ops.sparse_ops", "sparse_to_dense", to="tf tf.python.ops.sparse_ops")
export("ops.sparse_ops", "sparse_add", to="tf tf.python.ops.sparse_ops", alias="tf.sparse.add")
export(
    "ops.sparse_ops",
    "sparse_concat",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.concat",
)
export(
    "ops.sparse_ops",
    "sparse_fill_empty_rows",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.fill_empty_rows",
)
export(
    "ops.sparse_ops",
    "sparse_reduce_max",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.reduce_max",
)
export(
    "ops.sparse_ops",
    "sparse_reduce_sum",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.reduce_sum",
)
export(
    "ops.sparse_ops",
    "sparse_reorder",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.reorder",
)
export(
    "ops.sparse_ops",
    "sparse_reshape",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.reshape",
)
export(
    "ops.sparse_ops",
    "sparse_retain",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.retain",
)
export(
    "ops.sparse_ops",
    "sparse_segment_mean",
    to="tf tf.python.ops.math_ops",
    alias="tf.sparse.segment_mean",
)
export(
    "ops.sparse_ops",
    "sparse_segment_sqrt_n",
    to="tf tf.python.ops.math_ops",
    alias="tf.sparse.segment_sqrt_n",
)
export(
    "ops.sparse_ops",
    "sparse_segment_sum",
    to="tf tf.python.ops.math_ops",
    alias="tf.sparse.segment_sum",
)
export("ops.sparse_ops", "sparse_slice", to="tf tf.python.ops.sparse_ops", alias="tf.sparse.slice")
export(
    "ops.sparse_ops",
    "sparse_softmax",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.softmax",
)
export(
    "ops.sparse_ops",
    "sparse_tensor_dense_matmul",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.matmul tf.sparse.sparse_dense_matmul",
)
export(
    "ops.sparse_ops",
    "sparse_tensor_to_dense",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.to_dense",
)
export(
    "ops.sparse_ops",
    "sparse_to_indicator",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.to_indicator",
)
export(
    "ops.sparse_ops",
    "sparse_transpose",
    to="tf tf.python.ops.sparse_ops",
    alias="tf.sparse.transpose",
)

export("ops.sparse_tensor", "SparseTensor", to="tf tf.sparse tf.python.framework.sparse_tensor")
export("ops.sparse_tensor", "SparseTensorValue", to="tf tf.python.framework.sparse_tensor")
export("ops.sparse_tensor", "convert_to_tensor_or_sparse_tensor", to="tf tf.contrib.framework")
export(
    "ops.sparse_tensor",
    "sparse_placeholder",
    to="tf tf.python.ops.array_ops",
    alias="tf.sparse.placeholder",
)

export("ops.string_ops", "length lower regex_full_match split upper", to="tf.strings")
export(
    "ops.string_ops",
    "as_string reduce_join regex_replace substr",
    to="tf tf.strings tf.python.ops.string_ops",
)
export("ops.string_ops", "string_split", to="tf tf.python.ops.string_ops")
export("ops.string_ops", "string_format", alias="tf.strings.format")
export("ops.string_ops", "string_join", to="tf tf.python.ops.string_ops", alias="tf.strings.join")
export("ops.string_ops", "string_strip", to="tf tf.python.ops.string_ops", alias="tf.strings.strip")
export(
    "ops.string_ops",
    "string_to_hash_bucket",
    to="tf tf.python.ops.string_ops",
    alias="tf.strings.to_hash_bucket",
)
export(
    "ops.string_ops",
    "string_to_hash_bucket_fast",
    to="tf tf.python.ops.string_ops",
    alias="tf.strings.to_hash_bucket_fast",
)
export(
    "ops.string_ops",
    "string_to_number",
    to="tf tf.python.ops.parsing_ops tf.python.ops.string_ops",
    alias="tf.strings.to_number",
)

export("ops.sparse_entry_ops", "from_dense", to="tf.sparse")
for _name in ("mask", "maximum", "minimum", "reduce_max_sparse", "reduce_sum_sparse"):
    export("ops.sparse_entry_ops", f"sparse_{_name}", to="tf", alias=f"tf.sparse.{_name}")
export("ops.string_ops", "as_string", to="tf.dtypes")
