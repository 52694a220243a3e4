"""Checkpoints, MetaGraphs and SavedModels."""

from suiro._src.importing.registry import export

export(
    "checkpoint.checkpoint_utils",
    "checkpoint_exists get_checkpoint_mtimes get_checkpoint_state latest_checkpoint "
    "update_checkpoint_state",
    to="tf.train tf.python.training.checkpoint_management tf.python.training.saver "
    "tf.python.training.training",
)
export(
    "checkpoint.checkpoint_utils",
    "init_from_checkpoint list_variables load_checkpoint load_variable",
    to="tf.train tf.contrib.framework tf.python.training.checkpoint_utils "
    "tf.python.training.training",
)
export(
    "checkpoint.checkpoint_utils",
    "NewCheckpointReader",
    to="tf.train tf.python.pywrap_tensorflow tf.python.training.training",
)
export(
    "checkpoint.checkpoint_utils",
    "checkpoints_iterator",
    to="tf.train tf.contrib.training tf.python.training.checkpoint_utils",
)
export(
    "checkpoint.checkpoint_utils",
    "print_tensors_in_checkpoint_file",
    to="tf.python.tools.inspect_checkpoint",
)
export(
    "checkpoint.checkpoint_utils",
    "remove_checkpoint",
    to="tf.train tf.python.training.checkpoint_management tf.python.training.saver",
)

export(
    "checkpoint.meta_graph",
    "export_meta_graph import_meta_graph",
    to="tf.train tf.python.training.saver tf.python.training.training",
)

export("checkpoint.module", "Module", to="tf")

export("checkpoint.object_checkpoint", "Checkpoint", to="tf.train tf.python.training.training")
export(
    "checkpoint.object_checkpoint",
    "CheckpointManager",
    to="tf.train tf.python.training.checkpoint_management",
)

export("checkpoint.saveables", "SaveSpec SaveableObject", to="tf.python.training.saveable_object")
export("checkpoint.saveables", "BaseSaverBuilder", to="tf.python.training.saver")

export(
    "checkpoint.saver",
    "Saver",
    to="tf.train tf.python.training.saver tf.python.training.training",
)

export(
    "saved_model.constants",
    "CLASSIFY_INPUTS CLASSIFY_METHOD_NAME CLASSIFY_OUTPUT_CLASSES CLASSIFY_OUTPUT_SCORES "
    "DEFAULT_SERVING_SIGNATURE_DEF_KEY PREDICT_INPUTS PREDICT_METHOD_NAME PREDICT_OUTPUTS "
    "REGRESS_INPUTS REGRESS_METHOD_NAME REGRESS_OUTPUTS",
    to="tf.saved_model tf.saved_model.signature_constants",
)
export(
    "saved_model.constants",
    "ASSETS_DIRECTORY ASSETS_KEY LEGACY_INIT_OP_KEY MAIN_OP_KEY SAVED_MODEL_FILENAME_PB "
    "SAVED_MODEL_FILENAME_PBTXT SAVED_MODEL_SCHEMA_VERSION VARIABLES_DIRECTORY "
    "VARIABLES_FILENAME",
    to="tf.saved_model tf.saved_model.constants",
)
export(
    "saved_model.constants",
    "GPU SERVING TPU TRAINING",
    to="tf.saved_model tf.saved_model.tag_constants",
)

export("saved_model.freeze_graph", "freeze_graph", to="tf.python.tools.freeze_graph")

export("saved_model.saved_models", "Builder contains_saved_model", to="tf.saved_model")
export(
    "saved_model.saved_models",
    "load maybe_saved_model_directory",
    to="tf.saved_model tf.saved_model.loader",
)
export("saved_model.saved_models", "SavedModelBuilder", to="tf.saved_model.builder")
export("saved_model.saved_models", "main_op", to="tf.saved_model.main_op")
export(
    "saved_model.saved_models",
    "simple_save",
    to="tf.saved_model tf.python.saved_model.simple_save",
)

export(
    "saved_model.signatures",
    "build_signature_def classification_signature_def is_valid_signature "
    "predict_signature_def regression_signature_def",
    to="tf.saved_model tf.saved_model.signature_def_utils",
)
export(
    "saved_model.signatures",
    "build_tensor_info get_tensor_from_tensor_info",
    to="tf.saved_model tf.saved_model.utils",
)

export(
    "io.inference_graph",
    "ensure_graph_is_valid fold_batch_norms node_name_from_input optimize_for_inference",
    to="tf.python.tools.optimize_for_inference_lib",
)
export("io.inference_graph", "strip_unused", to="tf.python.tools.strip_unused_lib")
