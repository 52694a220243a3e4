"""Files, flags, logging, devices, profiling and tests."""

from suiro._src.importing.registry import export

export("old_programs", "replace_tensorflow", to="tf")

export("platform.app", "run", to="tf.app tf.python.platform.app")

export(
    "platform.config",
    "VirtualDeviceConfiguration enable_tensor_float_32_execution get_memory_growth "
    "get_virtual_device_configuration set_memory_growth set_virtual_device_configuration "
    "tensor_float_32_execution_enabled",
    to="tf.config.experimental",
)
export(
    "platform.config",
    "experimental_list_devices get_visible_devices list_logical_devices "
    "list_physical_devices set_visible_devices",
    to="tf.config tf.config.experimental",
)
export("platform.config", "get_log_device_placement set_log_device_placement", to="tf.debugging")

export("platform.config", "is_built_with_rocm", to="tf.test")
export("testing.test_case", "is_built_with_cuda", alias="tf.test.is_built_with_gpu_support")

export("platform.engine_info", "gpu_counters suiro_version", to="tf")

export(
    "platform.file_io",
    "copy exists glob isdir listdir makedirs mkdir remove rename rmtree stat walk",
    to="tf.io.gfile",
)
export("platform.file_io", "GFile", to="tf.gfile tf.io.gfile")

export(
    "platform.gfile",
    "Copy DeleteRecursively Exists FastGFile Glob IsDirectory ListDirectory MakeDirs "
    "MkDir Open Remove Rename Stat Walk",
    to="tf.gfile",
)

export(
    "platform.resource_loader",
    "get_data_files_path get_path_to_datafile readahead_file_path",
    to="tf.resource_loader",
)

export(
    "platform.threading_config",
    "get_inter_op_parallelism_threads get_intra_op_parallelism_threads "
    "set_inter_op_parallelism_threads set_intra_op_parallelism_threads",
    to="tf.config.threading",
)

export("profiler.instruments", "Profiler find_nan print_plans", to="tf.debugging")

export("profiler.model_analyzer", "ProfileOptionBuilder profile", to="tf.profiler")

export("profiler.timeline", "Timeline", to="tf.python.client.timeline")

export("testing.gradient_checker", "compute_gradient compute_gradient_error", to="tf.test")

export(
    "testing.test_case",
    "get_temp_dir gpu_device_name is_built_with_cuda is_gpu_available",
    to="tf.test",
)
export("testing.test_case", "main mock", to="tf.test tf.python.platform.googletest")
export(
    "testing.test_case",
    "TestCase",
    to="tf.test tf.python.platform.googletest",
    alias="tf.python.framework.test_util.TensorFlowTestCase",
)

export(
    "util.compat",
    "as_bytes as_str as_str_any as_text bytes_or_text_types complex_types integral_types "
    "path_to_str real_types",
    to="tf.compat tf.python.util.compat",
)

export(
    "util.nest",
    "assert_same_structure flatten map_structure pack_sequence_as",
    to="tf.nest tf.python.util.nest",
)
export(
    "util.nest",
    "is_nested",
    to="tf.nest tf.python.util.nest",
    alias="tf.python.util.nest.is_sequence",
)

export(
    "util.tf_logging",
    "DEBUG ERROR FATAL INFO WARN debug error fatal flush get_verbosity info log "
    "log_every_n log_first_n log_if set_verbosity vlog warn warning",
    to="tf.logging",
)
export("util.tf_logging", "get_logger", to="tf")

export("version", "GIT_VERSION", to="tf tf.version", alias="tf.__git_version__")
export("version", "VERSION", to="tf tf.version", alias="tf.__version__")
