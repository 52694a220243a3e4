"""Ops under the names of TensorFlow's source files."""

from suiro._src.importing import namespace as _namespace
from suiro._src.importing import views as _views

_GENERATED = (
    "array audio bitwise candidate_sampling control_flow ctc data_flow image io linalg list "
    "logging lookup manip math nn parsing random resource_variable set sparse spectral state "
    "stateless_random string"
)
# Ops that suiro builds from others, and whose public functions take the same arguments.
_COMPOSED = {
    "array": "tf:tensor_scatter_add tf:tensor_scatter_sub tf:tensor_scatter_update "
    "tf:unravel_index",
    "image": "image:decode_and_crop_jpeg",
    "nn": "nn:max_pool_with_argmax",
}

_namespace.fill(globals())
_views.add(
    __name__,
    {
        "array_ops": "tf",
        "check_ops": "_src.ops.check_ops",
        "clip_ops": "_src.ops.clip_ops",
        "confusion_matrix": "_src.ops.weights_broadcast_ops:remove_squeezable_dimensions tf:confusion_matrix",
        "control_flow_ops": "_src.ops.basic_ops:with_dependencies _src.ops.cond_ops:merge "
        "_src.ops.cond_ops:switch tf",
        "ctc_ops": "nn",
        "data_flow_ops": "tf",
        "embedding_ops": "nn",
        "functional_ops": "tf",
        **{
            f"gen_{area}_ops": f"_src.framework.gen_ops {_COMPOSED.get(area, '')}"
            for area in _GENERATED.split()
        },
        "gradients": "_src.ops.gradients",
        "gradients_impl": "_src.ops.gradients",
        "image_ops": "image",
        "init_ops": "_src.variables.initializers",
        "io_ops": "tf",
        "linalg_ops": "linalg tf",
        "logging_ops": "tf:Print tf:Assert",
        "lookup_ops": "contrib.lookup tf:tables_initializer",
        "losses": "",
        "losses.losses": "losses",
        "math_ops": "math tf",
        "metrics": "metrics",
        # Programs import this at the top, and use it only with several GPUs.
        "nccl_ops": "",
        "nn": "nn",
        "nn_impl": "nn",
        "nn_ops": "nn",
        "parsing_ops": "tf",
        "partitioned_variables": "_src.variables.partitioned_variables",
        "random_ops": "tf",
        "rnn": "nn",
        "rnn_cell": "contrib.rnn",
        "rnn_cell_impl": "contrib.rnn _src.rnn.base _src.rnn.base:_concat=batched_shape "
        "_src.rnn.base:_like_rnncell=is_cell _src.rnn.base:assert_like_rnncell "
        "_src.rnn.contrib_cells:_linear=linear _src.rnn.contrib_cells:_Linear=Linear",
        "script_ops": "tf:py_func",
        "sets": "sets",
        "sparse_ops": "tf",
        "special_math_ops": "tf:einsum",
        "standard_ops": "tf",
        "state_ops": "tf",
        "string_ops": "tf",
        "template": "_src.variables.template",
        "tensor_array_ops": "tf:TensorArray",
        "variable_scope": "_src.variables.variable_scope _src.variables.get_variable tf:variable=Variable",
        "variables": "_src.variables.variable _src.variables.variable_collections "
        "_src.variables.partitioned_variables:PartitionedVariable",
        "weights_broadcast_ops": "_src.ops.weights_broadcast_ops",
    },
)
