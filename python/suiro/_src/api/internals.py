"""The private helpers of TensorFlow that libraries use."""

from suiro._src.importing.registry import borrow, export, module

_UTIL, _FRAMEWORK, _OPS = "tf.python.util", "tf.python.framework", "tf.python.ops"
_COLUMNS = "tf.python.feature_column.feature_column"

export(
    "util.deprecation",
    "deprecated_arg_values deprecated_argument_lookup silence",
    to=f"{_UTIL}.deprecation",
)
export("util.deprecation", "deprecated deprecated_args", to=f"{_UTIL}.deprecation")
export("util.modules", "LazyLoader", to=f"{_UTIL}.lazy_loader")
export("util.modules", "make_all remove_undocumented", to=f"{_UTIL}.all_util")
export("util.nest", "is_namedtuple", alias=f"{_UTIL}.nest._is_namedtuple")
export("util.nest", "sequence_like", alias=f"{_UTIL}.nest._sequence_like")
export(
    "util.nest_paths",
    "assert_shallow_structure flatten_dict_items flatten_up_to flatten_with_joined_string_paths "
    "flatten_with_tuple_paths flatten_with_tuple_paths_up_to get_traverse_shallow_structure "
    "map_structure_up_to map_structure_with_paths map_structure_with_tuple_paths yield_flat_paths",
    to=f"{_UTIL}.nest",
)
export("util.tf_decorator", "TFDecorator make_decorator unwrap", to=f"{_UTIL}.tf_decorator")
export(
    "util.tf_decorator",
    "tf_export",
    to=f"{_UTIL}.tf_export",
    alias=f"{_UTIL}.tf_export.keras_export {_UTIL}.tf_export.estimator_export "
    f"{_UTIL}.deprecation.deprecated_endpoints",
)
export("util.tf_decorator", "unchanged", alias=f"{_UTIL}.dispatch.add_dispatch_support")
export("util.tf_decorator", "contextmanager", to=f"{_UTIL}.tf_contextlib")
export(
    "util.tf_inspect",
    "ArgSpec FullArgSpec _inspect currentframe getargspec getcallargs getdoc getfile getframeinfo "
    "getfullargspec getmembers getmodule getmro getsource getsourcefile getsourcelines isbuiltin "
    "isclass isfunction isgenerator ismethod ismodule isroutine stack",
    to=f"{_UTIL}.tf_inspect",
)
export("util.tf_inspect", "fn_args has_kwargs", to=f"{_UTIL}.function_utils")

export(
    "framework.internals",
    "EagerTensor _get_graph_from_inputs convert_n_to_tensor name_from_scope_name "
    "prepend_name_scope register_proto_function strip_name_scope uid",
    to=f"{_FRAMEWORK}.ops",
)
export("framework.internals", "CompositeTensor", to=f"{_FRAMEWORK}.composite_tensor")
export(
    "framework.internals",
    "never",
    alias=f"tf.python.tf2.enabled {_FRAMEWORK}.ops.executing_eagerly_outside_functions "
    f"{_FRAMEWORK}.test_util.IsMklEnabled {_FRAMEWORK}.test_util.is_xla_enabled "
    f"{_OPS}.control_flow_util.GraphOrParentsInXlaContext {_OPS}.control_flow_util.InXlaContext "
    f"{_OPS}.control_flow_util.IsInXLAContext {_OPS}.control_flow_util.EnableControlFlowV2",
)
export("framework.op_defs", "get_registered_ops", to=f"{_FRAMEWORK}.op_def_registry")
export(
    "framework.internals",
    "TypeSpec",
    to=f"{_FRAMEWORK}.type_spec",
    alias=f"{_FRAMEWORK}.type_spec.BatchableTypeSpec",
)
export(
    "framework.internals",
    "evaluate_constant",
    alias="tf.python.pywrap_tensorflow.TF_TryEvaluateConstant_wrapper",
)
export("framework.internals", "CodeTransformer", alias="tf.python.autograph.pyct.transformer.Base")
export(
    "framework.fetches", "register_session_run_conversion_functions", to="tf.python.client.session"
)
export("rnn.base", "_zero_state_tensors", to=f"{_OPS}.rnn_cell_impl")
export("ops.cond_ops", "_case_helper", to=f"{_OPS}.control_flow_ops")
export("ops.graph_walks", "constant_value_as_shape", to=f"{_FRAMEWORK}.tensor_util")
export("ops.graph_walks", "get_backward_walk_ops", to=f"{_OPS}.op_selector tf.contrib.graph_editor")
export(
    "util.tf_decorator",
    "unchanged",
    alias="tf.python.keras.utils.tf_utils.register_symbolic_tensor_type",
)
borrow(f"{_FRAMEWORK}.common_shapes", "tf: broadcast_shape=broadcast_static_shape")

export(
    "platform.whole_files",
    "atomic_write_string_to_file read_file_to_string write_string_to_file",
    to="tf.python.lib.io.file_io",
)
export("platform.file_io", "GFile", alias="tf.python.lib.io.file_io.FileIO")

export("training.monitored_session", "_HookedSession", to="tf.python.training.monitored_session")

for _name in ("StopAfterNEvalsHook", "evaluate_once", "get_or_create_eval_step"):
    export(
        "training.evaluation",
        _name,
        to="tf.contrib.training",
        alias=f"tf.python.training.evaluation._{_name}",
    )

export("ops.array_ops", "shape_internal", to=f"{_OPS}.array_ops")

export("variables.kinds", "RefVariable", to=f"{_OPS}.variables")
export(
    "variables.kinds", "ResourceVariable is_resource_variable", to=f"{_OPS}.resource_variable_ops"
)
export("variables.variable_scope", "_pure_variable_scope", to=f"{_OPS}.variable_scope")

export("feature_column.base", "DenseColumn", to=f"{_COLUMNS}_v2")
export("feature_column.base", "CategoricalColumn FeatureColumn", to=f"{_COLUMNS}_v2")
export("feature_column.base", "OldDenseColumn", alias=f"{_COLUMNS}._DenseColumn")

export(
    "contrib.text_preprocessing",
    "VocabularyProcessor tokenizer",
    to="tf.contrib.learn.python.learn.preprocessing.text",
)

module(f"{_OPS}.rnn.rnn_cell_impl", same_as=f"{_OPS}.rnn_cell_impl")

export(
    "ops.linear_operators",
    "matrix_triangular_solve_with_broadcast",
    to=f"{_OPS}.linalg.linear_operator_util",
)

# Libraries import these whether or not they use them. They hold nothing.
module("tf.contrib.eager.python.tfe")
module("tf.contrib.tensor_forest.python.ops.data_ops")
module("tf.contrib.tensor_forest.python.tensor_forest")
module("tf.python.autograph.pyct.common_transformers.anf")
