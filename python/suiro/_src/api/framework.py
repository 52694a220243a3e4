"""Graphs, tensors, types, shapes, sessions and errors."""

from suiro._src.importing.registry import export

export("framework.collections", "GraphKeys", to="tf tf.python.framework.ops")

export(
    "framework.conversion",
    "convert_to_tensor convert_to_tensor_or_indexed_slices register_tensor_conversion_function",
    to="tf tf.python.framework.ops",
)
export(
    "framework.conversion",
    "get_static_value",
    to="tf",
    alias="tf.contrib.util.constant_value tf.python.framework.tensor_util.constant_value",
)
export(
    "framework.conversion",
    "is_tensor",
    to="tf tf.contrib.framework tf.python.framework.tensor_util",
    alias="tf.python.framework.ops.is_dense_tensor_like",
)

export("framework.device_list", "list_local_devices", to="tf.python.client.device_lib")

export("framework.devices", "DeviceSpec", to="tf tf.python.framework.device")

export("framework.drawing", "draw", to="tf")

export(
    "framework.dtypes",
    "DType as_dtype bfloat16 bool complex128 complex64 double float16 float32 float64 "
    "half int16 int32 int64 int8 qint16 qint32 qint8 quint16 quint8 resource uint16 "
    "uint32 uint64 uint8 variant",
    to="tf tf.dtypes tf.python.framework.dtypes",
)
export(
    "framework.dtypes",
    "string",
    to="tf tf.dtypes tf.python.framework.dtypes tf.python.ops.standard_ops",
)

export(
    "framework.errors",
    "ABORTED ALREADY_EXISTS AbortedError AlreadyExistsError CANCELLED CancelledError "
    "DATA_LOSS DEADLINE_EXCEEDED DataLossError DeadlineExceededError FAILED_PRECONDITION "
    "FailedPreconditionError INTERNAL INVALID_ARGUMENT InternalError InvalidArgumentError "
    "NOT_FOUND NotFoundError OK OUT_OF_RANGE OutOfRangeError PERMISSION_DENIED "
    "PermissionDeniedError RESOURCE_EXHAUSTED ResourceExhaustedError UNAUTHENTICATED "
    "UNAVAILABLE UNIMPLEMENTED UNKNOWN UnauthenticatedError UnavailableError "
    "UnimplementedError UnknownError error_code_from_exception_type "
    "exception_type_from_error_code",
    to="tf.errors",
)
export("framework.errors", "OpError", to="tf tf.errors")

export(
    "framework.graph",
    "Graph add_to_collection add_to_collections get_collection get_collection_ref "
    "get_default_graph reset_default_graph",
    to="tf tf.python.framework.ops",
)

export(
    "framework.scopes",
    "colocate_with container control_dependencies device init_scope name_scope op_scope",
    to="tf tf.python.framework.ops",
)

export("framework.session", "InteractiveSession Session", to="tf tf.python.client.session")
export("framework.session", "BaseSession", to="tf.python.client.session")
export("framework.session", "get_default_session", to="tf tf.python.framework.ops")

export(
    "framework.shape_makers",
    "as_dimension as_shape matrix scalar unknown_shape vector",
    to="tf.python.framework.tensor_shape",
)

export("framework.tensor_spec", "TensorSpec", to="tf tf.python.framework.tensor_spec")
export("framework.shapes", "Dimension TensorShape", to="tf tf.python.framework.tensor_shape")
export(
    "framework.shapes",
    "dimension_at_index dimension_value",
    to="tf tf.compat tf.python.framework.tensor_shape",
)

export("framework.tensor", "IndexedSlices Operation", to="tf tf.python.framework.ops")
export(
    "framework.tensor",
    "Tensor",
    to="tf tf.python.framework.ops",
    alias="tf.python.framework.ops._TensorLike",
)

export(
    "framework.v1_behavior",
    "disable_control_flow_v2 disable_v2_behavior disable_v2_tensorshape enable_v2_behavior",
    to="tf",
)
export(
    "framework.v1_behavior",
    "disable_eager_execution disable_tensor_equality enable_eager_execution",
    to="tf tf.python.framework.ops",
)
export("framework.v1_behavior", "executing_eagerly", to="tf tf.python.eager.context")
