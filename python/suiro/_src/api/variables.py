"""Variables, their scopes and their initialisers."""

from suiro._src.importing.registry import export

export(
    "variables.get_variable",
    "get_local_variable get_variable",
    to="tf tf.python.ops.standard_ops tf.python.ops.variable_scope",
)

export(
    "variables.global_step",
    "assert_global_step create_global_step get_global_step get_or_create_global_step",
    to="tf.train tf.contrib.framework tf.contrib.slim tf.python.training.training "
    "tf.python.training.training_util tf.contrib.framework.python.ops "
    "tf.contrib.framework.python.ops.variables",
)
export(
    "variables.global_step",
    "global_step",
    to="tf.train tf.contrib.framework tf.contrib.slim tf.python.training.training "
    "tf.python.training.training_util",
)

export(
    "variables.initializers",
    "constant_initializer glorot_normal_initializer glorot_uniform_initializer "
    "ones_initializer orthogonal_initializer random_normal_initializer "
    "random_uniform_initializer truncated_normal_initializer "
    "uniform_unit_scaling_initializer variance_scaling_initializer zeros_initializer",
    to="tf tf.python.ops.init_ops",
)
export(
    "variables.initializers",
    "he_normal he_uniform lecun_normal lecun_uniform",
    to="tf.initializers tf.python.ops.init_ops",
)
export("variables.initializers", "Initializer", to="tf.python.ops.init_ops")
export(
    "variables.initializers",
    "Constant",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.constant",
)
export(
    "variables.initializers",
    "GlorotNormal",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.glorot_normal",
)
export(
    "variables.initializers",
    "GlorotUniform",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.glorot_uniform",
)
export(
    "variables.initializers",
    "Identity",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.identity",
)
export("variables.initializers", "Ones", to="tf.python.ops.init_ops", alias="tf.initializers.ones")
export(
    "variables.initializers",
    "Orthogonal",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.orthogonal",
)
export(
    "variables.initializers",
    "RandomNormal",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.random_normal",
)
export(
    "variables.initializers",
    "RandomUniform",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.random_uniform",
)
export(
    "variables.initializers",
    "TruncatedNormal",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.truncated_normal",
)
export(
    "variables.initializers",
    "UniformUnitScaling",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.uniform_unit_scaling",
)
export(
    "variables.initializers",
    "VarianceScaling",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.variance_scaling",
)
export(
    "variables.initializers",
    "Zeros",
    to="tf.python.ops.init_ops",
    alias="tf.initializers.zeros",
)

export(
    "variables.partitioned_variables",
    "create_partitioned_variables fixed_size_partitioner min_max_variable_partitioner "
    "variable_axis_size_partitioner",
    to="tf tf.python.ops.partitioned_variables",
)
export("variables.partitioned_variables", "PartitionedVariable", to="tf.python.ops.variables")

export(
    "variables.state_ops",
    "assign assign_add assign_sub count_up_to scatter_add scatter_div scatter_max "
    "scatter_min scatter_mul scatter_nd_add scatter_nd_sub scatter_nd_update scatter_sub "
    "scatter_update",
    to="tf tf.python.ops.standard_ops tf.python.ops.state_ops",
)

export(
    "variables.store",
    "disable_resource_variables enable_resource_variables resource_variables_enabled",
    to="tf",
)
export("variables.store", "variable_creator_scope", to="tf tf.python.ops.variable_scope")

export("variables.template", "Template", to="tf.python.ops.template")
export(
    "variables.template",
    "make_template",
    to="tf tf.python.ops.standard_ops tf.python.ops.template",
)

export(
    "variables.variable",
    "VariableAggregation VariableSynchronization",
    to="tf tf.python.ops.variable_scope tf.python.ops.variables",
)
export(
    "variables.variable",
    "Variable",
    to="tf tf.python.ops.state_ops tf.python.ops.variables",
    alias="tf.python.ops.variable_scope.variable",
)

export(
    "variables.variable_collections",
    "all_variables assert_variables_initialized global_variables initialize_all_variables "
    "initialize_local_variables initialize_variables local_variables model_variables "
    "moving_average_variables report_uninitialized_variables trainable_variables",
    to="tf tf.python.ops.variables",
)
export(
    "variables.variable_collections",
    "is_variable_initialized",
    to="tf tf.python.ops.state_ops tf.python.ops.variables",
)
export(
    "variables.variable_collections",
    "global_variables_initializer",
    to="tf tf.python.ops.variables",
    alias="tf.initializers.global_variables",
)
export(
    "variables.variable_collections",
    "local_variables_initializer",
    to="tf tf.python.ops.variables",
    alias="tf.initializers.local_variables",
)
export(
    "variables.variable_collections",
    "tables_initializer",
    to="tf tf.initializers tf.python.ops.lookup_ops tf.python.ops.standard_ops",
    alias="tf.initialize_all_tables tf.python.ops.standard_ops.initialize_all_tables",
)
export(
    "variables.variable_collections",
    "variables_initializer",
    to="tf tf.python.ops.variables",
    alias="tf.initializers.variables",
)

export(
    "variables.variable_scope",
    "AUTO_REUSE VariableScope get_variable_scope no_regularizer variable_op_scope",
    to="tf tf.python.ops.standard_ops tf.python.ops.variable_scope",
)
export("variables.variable_scope", "_ReuseMode", to="tf.python.ops.variable_scope")
export(
    "variables.variable_scope",
    "variable_scope",
    to="tf tf.python.ops.standard_ops tf.python.ops.variable_scope tf.python.training.slot_creator",
)

export("variables.state_ops", "batch_scatter_update", to="tf")
