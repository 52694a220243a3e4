"""Ops under the names of TensorFlow's source files."""

from suiro import _namespace, _views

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
        "check_ops": "_flow.checks",
        "clip_ops": "_training.clipping",
        "confusion_matrix": "_models.weights:remove_squeezable_dimensions tf:confusion_matrix",
        "control_flow_ops": "_ops.basic:with_dependencies _flow.branches:merge "
        "_flow.branches:switch tf",
        "ctc_ops": "nn",
        "data_flow_ops": "tf",
        "embedding_ops": "nn",
        "functional_ops": "tf",
        **{
            f"gen_{area}_ops": f"_framework.generated {_COMPOSED.get(area, '')}"
            for area in _GENERATED.split()
        },
        "gradients": "_flow.gradients",
        "gradients_impl": "_flow.gradients",
        "image_ops": "image",
        "init_ops": "_variables.initializers",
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
        "partitioned_variables": "_variables.partitions",
        "random_ops": "tf",
        "rnn": "nn",
        "rnn_cell": "contrib.rnn",
        "rnn_cell_impl": "contrib.rnn _rnn.base _rnn.base:_concat=batched_shape "
        "_rnn.base:_like_rnncell=is_cell _rnn.base:assert_like_rnncell "
        "_rnn.variants:_linear=linear _rnn.variants:_Linear=Linear",
        "script_ops": "tf:py_func",
        "sets": "sets",
        "sparse_ops": "tf",
        "special_math_ops": "tf:einsum",
        "standard_ops": "tf",
        "state_ops": "tf",
        "string_ops": "tf",
        "template": "_variables.template",
        "tensor_array_ops": "tf:TensorArray",
        "variable_scope": "_variables.scopes _variables.sharing tf:variable=Variable",
        "variables": "_variables.variable _variables.lists "
        "_variables.partitions:PartitionedVariable",
        "weights_broadcast_ops": "_models.weights",
    },
)
