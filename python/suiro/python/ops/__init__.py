"""Ops under the names of TensorFlow's source files."""

from suiro import _namespace, _views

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
        "gen_array_ops": "tf",
        "gen_math_ops": "math tf",
        "gen_nn_ops": "nn",
        "gradients": "_flow.gradients",
        "gradients_impl": "_flow.gradients",
        "gen_image_ops": "image",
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
