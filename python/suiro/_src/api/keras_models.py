"""tf.keras itself, and its models."""

from suiro._src.importing.registry import export, module

_ENGINE = "tf.python.keras.engine"
_SAVING = "tf.python.keras.saving"
_MODELS = "tf.keras.models tf.python.keras.models"
_LAYERS = "tf.keras.layers"
_UTILS = "tf.python.keras.utils"

module("tf.keras", "Keras, as in TensorFlow 1.15 in graph mode.")
module("tf.python.keras", includes="tf.keras")
module("tf.contrib.keras", includes="tf.keras")
module("tf.contrib.keras.api.keras", same_as="tf.keras")
export("keras.saving.configs", "KERAS_VERSION", alias="tf.keras.__version__")
export("keras.saving.configs", "KERAS_VERSION", alias="tf.python.keras.__version__")

export("keras.engine.base_layer", "Layer", to=f"{_LAYERS} {_ENGINE} {_ENGINE}.base_layer")
export(
    "keras.engine.input_spec",
    "InputSpec",
    to=f"{_LAYERS} {_ENGINE} {_ENGINE}.input_spec {_ENGINE}.base_layer",
)
export("keras.engine.input_spec", "assert_input_compatibility", to=f"{_ENGINE}.input_spec")
export(
    "keras.engine.input_layer", "Input", to=f"tf.keras {_LAYERS} {_ENGINE} {_ENGINE}.input_layer"
)
export("keras.engine.input_layer", "Input", to="tf.python.keras.models")
export("keras.engine.input_layer", "InputLayer", to=f"{_LAYERS} {_ENGINE} {_ENGINE}.input_layer")
export("keras.engine.op_layers", "AddLoss AddMetric TensorFlowOpLayer", to=f"{_ENGINE}.base_layer")
export("keras.engine.node", "Node", to=f"{_ENGINE}.node")
export("keras.engine.network", "Network", to=f"{_ENGINE}.network")
export("keras.engine.training", "Model", to=f"tf.keras {_MODELS} {_ENGINE}.training")
export("keras.engine.sequential", "Sequential", to=f"tf.keras {_MODELS} {_ENGINE}.sequential")

export(
    "keras.engine.node",
    "get_source_inputs",
    to=f"tf.keras.utils {_ENGINE} {_UTILS}.layer_utils",
)
export("keras.engine.summary", "count_params print_summary", to=f"{_UTILS}.layer_utils")
export("keras.engine.shapes", "convert_shapes shape_type_conversion", to=f"{_UTILS}.tf_utils")
export(
    "keras.saving.weight_layouts",
    "convert_all_kernels_in_model",
    to=f"tf.keras.utils {_UTILS}.layer_utils",
)

export("keras.saving.cloning", "clone_model", to=_MODELS)
export(
    "keras.saving.configs",
    "model_from_config model_from_json model_from_yaml",
    to=f"{_MODELS} {_SAVING} {_SAVING}.model_config",
)
export("keras.saving.models", "load_model save_model", to=f"{_MODELS} {_SAVING} {_SAVING}.save")
export(
    "keras.saving.saved_models",
    "export_saved_model load_from_saved_model",
    to=f"tf.keras.experimental {_SAVING} {_SAVING}.saved_model_experimental",
)
export(
    "keras.saving.saved_models",
    "export_saved_model",
    alias="tf.contrib.saved_model.save_keras_model",
)
export(
    "keras.saving.saved_models",
    "load_from_saved_model",
    alias="tf.contrib.saved_model.load_keras_model",
)
export("estimator.from_keras", "model_to_estimator", to="tf.keras.estimator")
