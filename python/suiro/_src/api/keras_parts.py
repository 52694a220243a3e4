"""tf.keras, but for its layers and models."""

from suiro._src.importing.registry import export, module

_SOURCE = "tf.python.keras"
_LOOKUP = "deserialize get serialize"


def _both(source: str, path: str, names: str, private: str = "") -> None:
    """Exports from a module of tf.keras, and from its twin in TensorFlow's source."""
    export(f"keras.{source}", names, to=f"tf.keras.{path}")
    module(f"{_SOURCE}.{path}", includes=f"tf.keras.{path}")
    if private:
        export(f"keras.{source}", private, to=f"{_SOURCE}.{path}")


def _aliases(source: str, path: str, **spellings: str) -> None:
    for name, others in spellings.items():
        export(f"keras.{source}", name, alias=" ".join(f"{path}.{x}" for x in others.split()))


_both(
    "backend",
    "backend",
    """abs all any arange argmax argmin backend batch_dot batch_flatten batch_get_value
    batch_normalization batch_set_value bias_add binary_crossentropy cast cast_to_floatx
    categorical_crossentropy clear_session clip concatenate constant conv1d conv2d
    conv2d_transpose conv3d cos count_params ctc_batch_cost ctc_decode ctc_label_dense_to_sparse
    cumprod cumsum dot dropout dtype elu epsilon equal eval exp expand_dims eye flatten floatx
    foldl foldr function gather get_session get_uid get_value gradients greater greater_equal
    hard_sigmoid image_data_format in_test_phase in_top_k in_train_phase int_shape is_sparse
    l2_normalize learning_phase learning_phase_scope less less_equal local_conv1d local_conv2d
    log manual_variable_initialization map_fn max maximum mean min minimum moving_average_update
    name_scope ndim normalize_batch_in_training not_equal one_hot ones ones_like
    permute_dimensions placeholder pool2d pool3d pow print_tensor prod random_binomial
    random_normal random_normal_variable random_uniform random_uniform_variable relu repeat
    repeat_elements reset_uids reshape resize_images resize_volumes reverse rnn round
    separable_conv2d set_epsilon set_floatx set_image_data_format set_learning_phase set_session
    set_value shape sigmoid sign sin softmax softplus softsign sparse_categorical_crossentropy
    spatial_2d_padding spatial_3d_padding sqrt square squeeze stack std stop_gradient sum switch
    tanh temporal_padding tile to_dense transpose truncated_normal update update_add update_sub
    var variable zeros zeros_like""",
    private="""GraphExecutionFunction _get_session _initialize_variables conv3d_transpose
    depthwise_conv2d get_default_graph_uid_map get_graph identity is_keras_tensor is_placeholder
    local_conv logsumexp separable_conv1d symbolic_learning_phase track_tf_optimizer
    track_variable unique_object_name""",
)
_both(
    "activations",
    "activations",
    f"""{_LOOKUP} elu exponential hard_sigmoid linear relu selu sigmoid softmax softplus softsign
    tanh""",
)
_both("regularizers", "regularizers", f"{_LOOKUP} L1L2 Regularizer l1 l1_l2 l2")
_both(
    "constraints",
    "constraints",
    f"{_LOOKUP} Constraint MaxNorm MinMaxNorm NonNeg RadialConstraint UnitNorm",
)
_aliases(
    "constraints",
    "tf.keras.constraints",
    MaxNorm="max_norm",
    MinMaxNorm="min_max_norm",
    NonNeg="non_neg",
    RadialConstraint="radial_constraint",
    UnitNorm="unit_norm",
)
_aliases(
    "constraints", f"{_SOURCE}.constraints", MaxNorm="maxnorm", NonNeg="nonneg", UnitNorm="unitnorm"
)
_both(
    "initializers",
    "initializers",
    """Constant Identity Initializer Ones Orthogonal RandomNormal RandomUniform TruncatedNormal
    VarianceScaling Zeros constant deserialize get glorot_normal glorot_uniform he_normal
    he_uniform identity lecun_normal lecun_uniform normal ones orthogonal random_normal
    random_uniform serialize truncated_normal uniform zeros""",
    private="GlorotNormal GlorotUniform one zero",
)

_both(
    "losses",
    "losses",
    """BinaryCrossentropy CategoricalCrossentropy CategoricalHinge CosineSimilarity Hinge Huber
    KLDivergence LogCosh Loss MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredError
    MeanSquaredLogarithmicError Poisson SparseCategoricalCrossentropy SquaredHinge
    categorical_hinge cosine_similarity deserialize get logcosh serialize""",
    private="LABEL_DTYPES_FOR_LOSSES LossFunctionWrapper huber_loss is_categorical_crossentropy",
)
export(
    "keras.losses.functions",
    """KLD MAE MAPE MSE MSLE binary_crossentropy categorical_crossentropy cosine cosine_proximity
    hinge kld kullback_leibler_divergence mae mape mean_absolute_error
    mean_absolute_percentage_error mean_squared_error mean_squared_logarithmic_error mse msle
    poisson sparse_categorical_crossentropy squared_hinge""",
    to="tf.keras.losses tf.keras.metrics",
)
export(
    "keras.losses.weighting",
    "ReductionV2 compute_weighted_loss reduce_weighted_loss",
    to=f"{_SOURCE}.utils.losses_utils",
)
_both(
    "metrics",
    "metrics",
    """AUC Accuracy BinaryAccuracy BinaryCrossentropy CategoricalAccuracy CategoricalCrossentropy
    CategoricalHinge CosineSimilarity FalseNegatives FalsePositives Hinge KLDivergence
    LogCoshError Mean MeanAbsoluteError MeanAbsolutePercentageError MeanIoU MeanRelativeError
    MeanSquaredError MeanSquaredLogarithmicError MeanTensor Metric Poisson Precision Recall
    RootMeanSquaredError SensitivityAtSpecificity SparseCategoricalAccuracy
    SparseCategoricalCrossentropy SparseTopKCategoricalAccuracy SpecificityAtSensitivity
    SquaredHinge Sum TopKCategoricalAccuracy TrueNegatives TruePositives binary_accuracy
    categorical_accuracy deserialize get serialize sparse_categorical_accuracy
    sparse_top_k_categorical_accuracy top_k_categorical_accuracy""",
    private="""MeanMetricWrapper SensitivitySpecificityBase SumOverBatchSize
    SumOverBatchSizeMetricWrapper accuracy clone_metric clone_metrics""",
)
export(
    "keras.metrics.confusion",
    "AUCCurve AUCSummationMethod NEG_INF",
    to=f"{_SOURCE}.utils.metrics_utils",
)

_V2 = f"{_SOURCE}.optimizer_v2"
for _source, _file, _name in (
    ("adam", "adam", "Adam"),
    ("adam", "adamax", "Adamax"),
    ("adam", "nadam", "Nadam"),
    ("descent", "adadelta", "Adadelta"),
    ("descent", "adagrad", "Adagrad"),
    ("descent", "ftrl", "Ftrl"),
    ("descent", "gradient_descent", "SGD"),
    ("descent", "rmsprop", "RMSprop"),
):
    export(f"keras.optimizers.{_source}", _name, to=f"tf.keras.optimizers {_V2}.{_file}")
    if _name != "Ftrl":
        export(
            "keras.optimizers.legacy",
            _name,
            to=f"{_SOURCE}.optimizers",
            alias=f"{_SOURCE}.optimizers.{_name.lower()}",
        )
export(
    "keras.optimizers.optimizer_v2",
    "OptimizerV2",
    to=f"{_V2}.optimizer_v2",
    alias="tf.keras.optimizers.Optimizer",
)
export("keras.optimizers.base", "Optimizer TFOptimizer", to=f"{_SOURCE}.optimizers")
export("keras.optimizers.lookup", _LOOKUP, to=f"tf.keras.optimizers {_SOURCE}.optimizers")
export(
    "keras.optimizers.schedules",
    """ExponentialDecay InverseTimeDecay LearningRateSchedule PiecewiseConstantDecay
    PolynomialDecay deserialize serialize""",
    to=f"tf.keras.optimizers.schedules {_V2}.learning_rate_schedule",
)
export(
    "keras.optimizers.schedules",
    "CosineDecay CosineDecayRestarts LinearCosineDecay NoisyLinearCosineDecay",
    to=f"tf.keras.experimental {_V2}.learning_rate_schedule",
)
export(
    "keras.optimizers.loss_scale", "LossScaleOptimizer", to="tf.keras.mixed_precision.experimental"
)
export("keras.premade", "LinearModel", to=f"tf.keras.experimental {_SOURCE}.premade.linear")
export("keras.premade", "WideDeepModel", to=f"tf.keras.experimental {_SOURCE}.premade.wide_deep")

_both(
    "callbacks",
    "callbacks",
    """BaseLogger CSVLogger Callback EarlyStopping History LambdaCallback LearningRateScheduler
    ModelCheckpoint ProgbarLogger ReduceLROnPlateau RemoteMonitor TensorBoard TerminateOnNaN""",
    private="CallbackList configure_callbacks make_logs set_callback_parameters",
)
export("keras.callbacks.tensorboard", "TensorBoard", to=f"{_SOURCE}.callbacks_v1")

# Our module, TensorFlow's, the public names, and those that only TensorFlow's source has.
for _source, _file, _names, _private in (
    (
        "serialization",
        "generic_utils",
        """CustomObjectScope custom_object_scope deserialize_keras_object get_custom_objects
        serialize_keras_object""",
        "class_and_config_for_serialized_keras_object has_arg to_list to_snake_case",
    ),
    ("utils.arrays", "np_utils", "normalize to_categorical", ""),
    ("utils.downloads", "data_utils", "get_file", "_hash_file validate_file"),
    ("utils.drawing", "vis_utils", "model_to_dot plot_model", ""),
    ("utils.hdf5_matrix", "io_utils", "HDF5Matrix", "ask_to_proceed_with_overwrite"),
    ("utils.multi_gpu", "multi_gpu_utils", "multi_gpu_model", ""),
    ("utils.progress", "generic_utils", "Progbar", ""),
    (
        "utils.sequences",
        "data_utils",
        "GeneratorEnqueuer OrderedEnqueuer Sequence SequenceEnqueuer",
        "is_generator_or_sequence iter_sequence_infinite",
    ),
):
    _both(_source, "utils", _names)
    export(f"keras.{_source}", f"{_names} {_private}", to=f"{_SOURCE}.utils.{_file}")
export("keras.utils.sequences", "terminate_keras_multiprocessing_pools", to="tf.keras.experimental")
export("keras.engine.dependence", "get_reachable_from_inputs", to=f"{_SOURCE}.utils.tf_utils")
export("keras.backend.config", "normalize_data_format", to=f"{_SOURCE}.utils.conv_utils")
_both("scikit_learn", "wrappers.scikit_learn", "KerasClassifier KerasRegressor", "BaseWrapper")

_both(
    "preprocessing.sequence",
    "preprocessing.sequence",
    "TimeseriesGenerator make_sampling_table pad_sequences skipgrams",
)
_both(
    "preprocessing.text",
    "preprocessing.text",
    "Tokenizer hashing_trick one_hot text_to_word_sequence tokenizer_from_json",
)
for _source, _names in {
    "file_iterators": "DirectoryIterator",
    "files": "array_to_img img_to_array load_img save_img",
    "generator": "ImageDataGenerator",
    "iterators": "Iterator NumpyArrayIterator",
    "transforms": """apply_affine_transform apply_brightness_shift apply_channel_shift
        random_brightness random_channel_shift random_rotation random_shear random_shift
        random_zoom""",
}.items():
    _both(f"preprocessing.image.{_source}", "preprocessing.image", _names)

_both("datasets.boston_housing", "datasets.boston_housing", "load_data")
for _name in ("cifar10", "cifar100", "fashion_mnist", "mnist", "imdb", "reuters"):
    _path, _is_text = f"tf.keras.datasets.{_name}", _name in ("imdb", "reuters")
    _source = "keras.datasets.texts" if _is_text else "keras.datasets.images"
    export(_source, f"load_{_name}", alias=f"{_path}.load_data")
    module(f"{_SOURCE}.datasets.{_name}", includes=_path)
    if _is_text:
        export(_source, f"{_name}_word_index", alias=f"{_path}.get_word_index")

# TensorFlow's module, ours, how its models want their pixels, and the models.
for _file, _source, _preprocess, _names in (
    ("densenet", "densenet", "preprocess_torch_input", "DenseNet121 DenseNet169 DenseNet201"),
    ("imagenet_utils", "imagenet_utils", "preprocess_input", ""),
    ("inception_resnet_v2", "inception", "preprocess_tf_input", "InceptionResNetV2"),
    ("inception_v3", "inception", "preprocess_tf_input", "InceptionV3"),
    ("mobilenet", "mobilenet", "preprocess_tf_input", "MobileNet"),
    ("mobilenet_v2", "mobilenet", "preprocess_tf_input", "MobileNetV2"),
    ("nasnet", "nasnet", "preprocess_tf_input", "NASNetLarge NASNetMobile"),
    ("resnet", "resnet", "preprocess_input", "ResNet50 ResNet101 ResNet152"),
    ("resnet50", "resnet", "preprocess_input", "ResNet50"),
    ("resnet_v2", "resnet", "preprocess_tf_input", "ResNet50V2 ResNet101V2 ResNet152V2"),
    ("vgg16", "vgg", "preprocess_input", "VGG16"),
    ("vgg19", "vgg", "preprocess_input", "VGG19"),
    ("xception", "xception", "preprocess_tf_input", "Xception"),
):
    _path = f"tf.keras.applications.{_file}"
    _both("applications.imagenet_utils", f"applications.{_file}", "decode_predictions")
    export("keras.applications.imagenet_utils", _preprocess, alias=f"{_path}.preprocess_input")
    export(
        f"keras.applications.{_source}",
        _names,
        to=_path if _file == "resnet50" else f"tf.keras.applications {_path}",
    )
module(f"{_SOURCE}.applications", includes="tf.keras.applications")
