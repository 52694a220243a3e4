"""The public objects that tf.compat.v2 and TensorFlow's source modules hold.

Written by tests/python/names/record_source_modules.py.
"""

from suiro._src.importing.registry import borrow

borrow(
    "tf.compat.v2",
    "tf: AggregationMethod Assert CriticalSection DType GradientTape Graph IndexedSlices "
    "IndexedSlicesSpec Module Operation OptionalSpec RaggedTensor RaggedTensorSpec "
    "RegisterGradient SparseTensor SparseTensorSpec Tensor TensorArray TensorArraySpec "
    "TensorShape TensorSpec TypeSpec UnconnectedGradients VariableSynchronization abs acos acosh "
    "add add_n argsort as_dtype as_string asin asinh atan atan2 atanh bfloat16 bitcast bool "
    "broadcast_dynamic_shape broadcast_static_shape broadcast_to cast clip_by_global_norm "
    "clip_by_norm clip_by_value complex complex128 complex64 concat control_dependencies cos cosh"
    " cumsum custom_gradient divide double dynamic_partition dynamic_stitch edit_distance einsum "
    "enable_v2_behavior ensure_shape equal executing_eagerly exp extract_volume_patches eye fill "
    "fingerprint float16 float32 float64 floor foldl foldr function get_logger get_static_value "
    "grad_pass_through greater greater_equal group guarantee_const half histogram_fixed_width "
    "histogram_fixed_width_bins identity identity_n import_graph_def init_scope int16 int32 int64"
    " int8 is_tensor less less_equal linspace load_library load_op_library logical_and "
    "logical_not logical_or make_ndarray make_tensor_proto map_fn matmul matrix_square_root "
    "maximum meshgrid minimum multiply negative newaxis no_gradient no_op "
    "nondifferentiable_batch_function not_equal numpy_function one_hot ones parallel_stack pow "
    "print py_function qint16 qint32 qint8 quint16 quint8 range rank realdiv recompute_grad "
    "register_tensor_conversion_function repeat required_space_to_batch_paddings reshape resource"
    " reverse roll round saturate_cast scan scatter_nd searchsorted sequence_mask shape_n sigmoid"
    " sign sin sinh slice sort space_to_batch_nd split sqrt square stack stop_gradient "
    "strided_slice string subtract switch_case tan tanh tensor_scatter_nd_add "
    "tensor_scatter_nd_sub tensor_scatter_nd_update tensordot tile timestamp truediv truncatediv "
    "truncatemod uint16 uint32 uint64 uint8 unique unique_with_counts unravel_index unstack "
    "variant vectorized_map where=where_v2 zeros",
)
borrow("tf.compat.v2.audio", "tf.audio: decode_wav encode_wav")
borrow("tf.compat.v2.autograph", "tf.autograph: set_verbosity trace")
borrow(
    "tf.compat.v2.autograph.experimental",
    "tf.autograph.experimental: Feature do_not_convert set_loop_options",
)
borrow(
    "tf.compat.v2.bitwise",
    "tf.bitwise: bitwise_and bitwise_or bitwise_xor invert left_shift right_shift",
)
borrow(
    "tf.compat.v2.config",
    "tf.config: experimental_connect_to_cluster experimental_connect_to_host "
    "experimental_list_devices experimental_run_functions_eagerly get_soft_device_placement "
    "set_soft_device_placement",
)
borrow(
    "tf.compat.v2.config.experimental",
    "tf.config.experimental: VirtualDeviceConfiguration get_device_policy get_memory_growth "
    "get_synchronous_execution get_virtual_device_configuration get_visible_devices "
    "list_logical_devices list_physical_devices set_device_policy set_memory_growth "
    "set_synchronous_execution set_virtual_device_configuration set_visible_devices",
)
borrow(
    "tf.compat.v2.config.optimizer",
    "tf.config.optimizer: get_experimental_options get_jit set_experimental_options set_jit",
)
borrow(
    "tf.compat.v2.config.threading",
    "tf.config.threading: get_inter_op_parallelism_threads get_intra_op_parallelism_threads "
    "set_inter_op_parallelism_threads set_intra_op_parallelism_threads",
)
borrow("tf.compat.v2.data", "tf.data: DatasetSpec Options")
borrow(
    "tf.compat.v2.data.experimental",
    "tf.data.experimental: AUTOTUNE CheckpointInputPipelineHook DistributeOptions "
    "INFINITE_CARDINALITY MapVectorizationOptions OptimizationOptions Optional Reducer "
    "StatsOptions TFRecordWriter ThreadingOptions UNKNOWN_CARDINALITY bucket_by_sequence_length "
    "bytes_produced_stats cardinality copy_to_device dense_to_sparse_batch enumerate_dataset "
    "from_variant get_next_as_optional get_single_element get_structure group_by_reducer "
    "group_by_window ignore_errors latency_stats make_saveable_from_iterator map_and_batch "
    "parallel_interleave parse_example_dataset prefetch_to_device rejection_resample scan "
    "shuffle_and_repeat take_while to_variant unbatch unique",
)
borrow(
    "tf.compat.v2.debugging",
    "tf.debugging: Assert assert_proper_iterable assert_same_float_dtype check_numerics "
    "get_log_device_placement is_numeric_tensor set_log_device_placement",
)
borrow(
    "tf.compat.v2.distribute",
    "tf.distribute: CrossDeviceOps HierarchicalCopyAllReduce InputContext InputReplicationMode "
    "NcclAllReduce ReduceOp ReductionToOneDevice ReplicaContext Server experimental_set_strategy "
    "get_replica_context get_strategy has_strategy in_cross_replica_context",
)
borrow(
    "tf.compat.v2.distribute.cluster_resolver",
    "tf.distribute.cluster_resolver: ClusterResolver GCEClusterResolver KubernetesClusterResolver"
    " SimpleClusterResolver SlurmClusterResolver TFConfigClusterResolver TPUClusterResolver "
    "UnionResolver",
)
borrow(
    "tf.compat.v2.distribute.experimental", "tf.distribute.experimental: CollectiveCommunication"
)
borrow(
    "tf.compat.v2.dtypes",
    "tf.dtypes: DType QUANTIZED_DTYPES as_dtype bfloat16 bool cast complex complex128 complex64 "
    "double float16 float32 float64 half int16 int32 int64 int8 qint16 qint32 qint8 quint16 "
    "quint8 resource saturate_cast string uint16 uint32 uint64 uint8 variant",
)
borrow(
    "tf.compat.v2.errors",
    "tf.errors: ABORTED ALREADY_EXISTS AbortedError AlreadyExistsError CANCELLED CancelledError "
    "DATA_LOSS DEADLINE_EXCEEDED DataLossError DeadlineExceededError FAILED_PRECONDITION "
    "FailedPreconditionError INTERNAL INVALID_ARGUMENT InternalError InvalidArgumentError "
    "NOT_FOUND NotFoundError OK OUT_OF_RANGE OpError OutOfRangeError PERMISSION_DENIED "
    "PermissionDeniedError RESOURCE_EXHAUSTED ResourceExhaustedError UNAUTHENTICATED UNAVAILABLE "
    "UNIMPLEMENTED UNKNOWN UnauthenticatedError UnavailableError UnimplementedError UnknownError",
)
borrow(
    "tf.compat.v2.estimator",
    "tf.estimator: BestExporter BinaryClassHead BoostedTreesClassifier BoostedTreesEstimator "
    "BoostedTreesRegressor CheckpointSaverHook CheckpointSaverListener EstimatorSpec EvalSpec "
    "Exporter FeedFnHook FinalExporter FinalOpsHook GlobalStepWaiterHook Head LatestExporter "
    "LoggingTensorHook LogisticRegressionHead ModeKeys MultiClassHead MultiHead MultiLabelHead "
    "NanLossDuringTrainingError NanTensorHook PoissonRegressionHead ProfilerHook RegressionHead "
    "RunConfig SecondOrStepTimer SessionRunArgs SessionRunContext SessionRunHook SessionRunValues"
    " StepCounterHook StopAtStepHook SummarySaverHook TrainSpec VocabInfo WarmStartSettings "
    "add_metrics train_and_evaluate",
)
borrow(
    "tf.compat.v2.estimator.experimental",
    "tf.estimator.experimental: InMemoryEvaluatorHook LinearSDCA "
    "build_raw_supervised_input_receiver_fn call_logit_fn make_early_stopping_hook "
    "make_stop_at_checkpoint_step_hook stop_if_higher_hook stop_if_lower_hook "
    "stop_if_no_decrease_hook stop_if_no_increase_hook",
)
borrow(
    "tf.compat.v2.estimator.export",
    "tf.estimator.export: ClassificationOutput ExportOutput PredictOutput RegressionOutput "
    "ServingInputReceiver TensorServingInputReceiver build_parsing_serving_input_receiver_fn "
    "build_raw_serving_input_receiver_fn",
)
borrow("tf.compat.v2.experimental", "tf.experimental: function_executor_type")
borrow(
    "tf.compat.v2.feature_column",
    "tf.feature_column: bucketized_column categorical_column_with_hash_bucket "
    "categorical_column_with_identity categorical_column_with_vocabulary_list crossed_column "
    "embedding_column indicator_column numeric_column "
    "sequence_categorical_column_with_hash_bucket sequence_categorical_column_with_identity "
    "sequence_categorical_column_with_vocabulary_file "
    "sequence_categorical_column_with_vocabulary_list sequence_numeric_column "
    "weighted_categorical_column",
)
borrow("tf.compat.v2.graph_util", "tf.graph_util: import_graph_def")
borrow(
    "tf.compat.v2.image",
    "tf.image: adjust_brightness adjust_contrast adjust_gamma adjust_hue adjust_jpeg_quality "
    "adjust_saturation central_crop combined_non_max_suppression convert_image_dtype "
    "crop_to_bounding_box decode_and_crop_jpeg decode_bmp decode_gif decode_image decode_jpeg "
    "decode_png encode_jpeg encode_png extract_jpeg_shape extract_patches flip_left_right "
    "flip_up_down grayscale_to_rgb hsv_to_rgb image_gradients is_jpeg non_max_suppression "
    "non_max_suppression_overlaps non_max_suppression_padded non_max_suppression_with_scores "
    "pad_to_bounding_box per_image_standardization psnr random_brightness random_contrast "
    "random_crop random_flip_left_right random_flip_up_down random_hue random_jpeg_quality "
    "random_saturation resize_with_crop_or_pad rgb_to_grayscale rgb_to_hsv rgb_to_yiq rgb_to_yuv "
    "rot90 sobel_edges ssim ssim_multiscale total_variation transpose yiq_to_rgb yuv_to_rgb",
)
borrow("tf.compat.v2.initializers", "tf.keras.initializers: deserialize get serialize")
borrow(
    "tf.compat.v2.io",
    "tf.io: FixedLenFeature FixedLenSequenceFeature SparseFeature TFRecordOptions TFRecordWriter "
    "VarLenFeature decode_and_crop_jpeg decode_base64 decode_bmp decode_compressed decode_gif "
    "decode_image decode_jpeg decode_json_example decode_png decode_proto deserialize_many_sparse"
    " encode_base64 encode_jpeg encode_proto extract_jpeg_shape is_jpeg match_filenames_once "
    "matching_files parse_sequence_example parse_single_sequence_example parse_tensor read_file "
    "serialize_tensor write_file write_graph",
)
borrow(
    "tf.compat.v2.io.gfile",
    "tf.io.gfile: GFile copy exists glob isdir listdir makedirs mkdir remove rename rmtree stat "
    "walk",
)
borrow("tf.compat.v2.keras", "tf.keras: Input Model Sequential")
borrow(
    "tf.compat.v2.keras.activations",
    "tf.keras.activations: deserialize elu exponential get hard_sigmoid linear relu selu "
    "serialize sigmoid softmax softplus softsign tanh",
)
borrow(
    "tf.compat.v2.keras.applications",
    "tf.keras.applications: DenseNet121 DenseNet169 DenseNet201 InceptionResNetV2 InceptionV3 "
    "MobileNet MobileNetV2 NASNetLarge NASNetMobile ResNet101 ResNet101V2 ResNet152 ResNet152V2 "
    "ResNet50 ResNet50V2 VGG16 VGG19 Xception",
)
borrow(
    "tf.compat.v2.keras.applications.densenet",
    "tf.keras.applications.densenet: DenseNet121 DenseNet169 DenseNet201 decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.imagenet_utils",
    "tf.keras.applications.imagenet_utils: decode_predictions preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.inception_resnet_v2",
    "tf.keras.applications.inception_resnet_v2: InceptionResNetV2 decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.inception_v3",
    "tf.keras.applications.inception_v3: InceptionV3 decode_predictions preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.mobilenet",
    "tf.keras.applications.mobilenet: MobileNet decode_predictions preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.mobilenet_v2",
    "tf.keras.applications.mobilenet_v2: MobileNetV2 decode_predictions preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.nasnet",
    "tf.keras.applications.nasnet: NASNetLarge NASNetMobile decode_predictions preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.resnet",
    "tf.keras.applications.resnet: ResNet101 ResNet152 ResNet50 decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.resnet50",
    "tf.keras.applications.resnet50: ResNet50 decode_predictions preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.resnet_v2",
    "tf.keras.applications.resnet_v2: ResNet101V2 ResNet152V2 ResNet50V2 decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.vgg16",
    "tf.keras.applications.vgg16: VGG16 decode_predictions preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.vgg19",
    "tf.keras.applications.vgg19: VGG19 decode_predictions preprocess_input",
)
borrow(
    "tf.compat.v2.keras.applications.xception",
    "tf.keras.applications.xception: Xception decode_predictions preprocess_input",
)
borrow(
    "tf.compat.v2.keras.backend",
    "tf.keras.backend: abs all any arange argmax argmin backend batch_dot batch_flatten "
    "batch_get_value batch_normalization batch_set_value bias_add binary_crossentropy cast "
    "cast_to_floatx categorical_crossentropy clear_session clip concatenate constant conv1d "
    "conv2d conv2d_transpose conv3d cos count_params ctc_batch_cost ctc_decode "
    "ctc_label_dense_to_sparse cumprod cumsum dot dropout dtype elu epsilon equal eval exp "
    "expand_dims eye flatten floatx foldl foldr function gather get_uid get_value gradients "
    "greater greater_equal hard_sigmoid image_data_format in_test_phase in_top_k in_train_phase "
    "int_shape is_sparse l2_normalize learning_phase learning_phase_scope less less_equal "
    "local_conv1d local_conv2d log manual_variable_initialization map_fn max maximum mean min "
    "minimum moving_average_update ndim normalize_batch_in_training not_equal one_hot ones "
    "ones_like permute_dimensions placeholder pool2d pool3d pow print_tensor prod random_binomial"
    " random_normal random_normal_variable random_uniform random_uniform_variable relu repeat "
    "repeat_elements reset_uids reshape resize_images resize_volumes reverse rnn round "
    "separable_conv2d set_epsilon set_floatx set_image_data_format set_learning_phase set_value "
    "shape sigmoid sign sin softmax softplus softsign sparse_categorical_crossentropy "
    "spatial_2d_padding spatial_3d_padding sqrt square squeeze stack std stop_gradient sum switch"
    " tanh temporal_padding tile to_dense transpose truncated_normal update update_add update_sub"
    " var variable zeros zeros_like",
)
borrow(
    "tf.compat.v2.keras.callbacks",
    "tf.keras.callbacks: BaseLogger CSVLogger Callback EarlyStopping History LambdaCallback "
    "LearningRateScheduler ModelCheckpoint ProgbarLogger ReduceLROnPlateau RemoteMonitor "
    "TerminateOnNaN",
)
borrow(
    "tf.compat.v2.keras.constraints",
    "tf.keras.constraints: Constraint MaxNorm MinMaxNorm NonNeg RadialConstraint UnitNorm "
    "deserialize get max_norm min_max_norm non_neg radial_constraint serialize unit_norm",
)
borrow("tf.compat.v2.keras.datasets.boston_housing", "tf.keras.datasets.boston_housing: load_data")
borrow("tf.compat.v2.keras.datasets.cifar10", "tf.keras.datasets.cifar10: load_data")
borrow("tf.compat.v2.keras.datasets.cifar100", "tf.keras.datasets.cifar100: load_data")
borrow("tf.compat.v2.keras.datasets.fashion_mnist", "tf.keras.datasets.fashion_mnist: load_data")
borrow("tf.compat.v2.keras.datasets.imdb", "tf.keras.datasets.imdb: get_word_index load_data")
borrow("tf.compat.v2.keras.datasets.mnist", "tf.keras.datasets.mnist: load_data")
borrow("tf.compat.v2.keras.datasets.reuters", "tf.keras.datasets.reuters: get_word_index load_data")
borrow(
    "tf.compat.v2.keras.experimental",
    "tf.keras.experimental: CosineDecay CosineDecayRestarts LinearCosineDecay LinearModel "
    "NoisyLinearCosineDecay PeepholeLSTMCell SequenceFeatures WideDeepModel export_saved_model "
    "load_from_saved_model terminate_keras_multiprocessing_pools",
)
borrow("tf.compat.v2.keras.initializers", "tf.keras.initializers: deserialize get serialize")
borrow(
    "tf.compat.v2.keras.layers",
    "tf.keras.layers: AbstractRNNCell Activation ActivityRegularization Add AdditiveAttention "
    "AlphaDropout Attention Average AveragePooling1D AveragePooling2D AveragePooling3D AvgPool1D "
    "AvgPool2D AvgPool3D Bidirectional Concatenate Conv1D Conv2D Conv2DTranspose Conv3D "
    "Conv3DTranspose ConvLSTM2D Convolution1D Convolution2D Convolution2DTranspose Convolution3D "
    "Convolution3DTranspose Cropping1D Cropping2D Cropping3D Dense DepthwiseConv2D Dot Dropout "
    "ELU Embedding Flatten GaussianDropout GaussianNoise GlobalAveragePooling1D "
    "GlobalAveragePooling2D GlobalAveragePooling3D GlobalAvgPool1D GlobalAvgPool2D "
    "GlobalAvgPool3D GlobalMaxPool1D GlobalMaxPool2D GlobalMaxPool3D GlobalMaxPooling1D "
    "GlobalMaxPooling2D GlobalMaxPooling3D Input InputLayer InputSpec Lambda Layer "
    "LayerNormalization LeakyReLU LocallyConnected1D LocallyConnected2D Masking MaxPool1D "
    "MaxPool2D MaxPool3D MaxPooling1D MaxPooling2D MaxPooling3D Maximum Minimum Multiply PReLU "
    "Permute RNN ReLU RepeatVector Reshape SeparableConv1D SeparableConv2D SeparableConvolution1D"
    " SeparableConvolution2D SimpleRNN SimpleRNNCell Softmax SpatialDropout1D SpatialDropout2D "
    "SpatialDropout3D StackedRNNCells Subtract ThresholdedReLU TimeDistributed UpSampling1D "
    "UpSampling2D UpSampling3D Wrapper ZeroPadding1D ZeroPadding2D ZeroPadding3D add average "
    "concatenate deserialize dot maximum minimum multiply serialize subtract",
)
borrow(
    "tf.compat.v2.keras.losses",
    "tf.keras.losses: BinaryCrossentropy CategoricalCrossentropy CategoricalHinge "
    "CosineSimilarity Hinge Huber KLD KLDivergence LogCosh Loss MAE MAPE MSE MSLE "
    "MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredError MeanSquaredLogarithmicError "
    "Poisson SparseCategoricalCrossentropy SquaredHinge binary_crossentropy "
    "categorical_crossentropy categorical_hinge cosine_similarity deserialize get hinge kld "
    "kullback_leibler_divergence logcosh mae mape mean_absolute_error "
    "mean_absolute_percentage_error mean_squared_error mean_squared_logarithmic_error mse msle "
    "poisson serialize sparse_categorical_crossentropy squared_hinge",
)
borrow(
    "tf.compat.v2.keras.metrics",
    "tf.keras.metrics: AUC Accuracy BinaryAccuracy BinaryCrossentropy CategoricalAccuracy "
    "CategoricalCrossentropy CategoricalHinge CosineSimilarity FalseNegatives FalsePositives "
    "Hinge KLD KLDivergence LogCoshError MAE MAPE MSE MSLE Mean MeanAbsoluteError "
    "MeanAbsolutePercentageError MeanIoU MeanRelativeError MeanSquaredError "
    "MeanSquaredLogarithmicError MeanTensor Metric Poisson Precision Recall RootMeanSquaredError "
    "SensitivityAtSpecificity SparseCategoricalAccuracy SparseCategoricalCrossentropy "
    "SparseTopKCategoricalAccuracy SpecificityAtSensitivity SquaredHinge Sum "
    "TopKCategoricalAccuracy TrueNegatives TruePositives binary_accuracy binary_crossentropy "
    "categorical_accuracy categorical_crossentropy deserialize get hinge kld "
    "kullback_leibler_divergence mae mape mean_absolute_error mean_absolute_percentage_error "
    "mean_squared_error mean_squared_logarithmic_error mse msle poisson serialize "
    "sparse_categorical_accuracy sparse_categorical_crossentropy "
    "sparse_top_k_categorical_accuracy squared_hinge top_k_categorical_accuracy",
)
borrow(
    "tf.compat.v2.keras.mixed_precision.experimental",
    "tf.keras.mixed_precision.experimental: LossScaleOptimizer Policy global_policy set_policy",
)
borrow(
    "tf.compat.v2.keras.models",
    "tf.keras.models: Model Sequential clone_model load_model model_from_config model_from_json "
    "model_from_yaml save_model",
)
borrow(
    "tf.compat.v2.keras.optimizers",
    "tf.keras.optimizers: Adadelta Adagrad Adam Adamax Ftrl Nadam Optimizer RMSprop SGD "
    "deserialize get serialize",
)
borrow(
    "tf.compat.v2.keras.optimizers.schedules",
    "tf.keras.optimizers.schedules: ExponentialDecay InverseTimeDecay LearningRateSchedule "
    "PiecewiseConstantDecay PolynomialDecay deserialize serialize",
)
borrow(
    "tf.compat.v2.keras.preprocessing.image",
    "tf.keras.preprocessing.image: DirectoryIterator ImageDataGenerator Iterator "
    "NumpyArrayIterator apply_affine_transform apply_brightness_shift apply_channel_shift "
    "array_to_img img_to_array load_img random_brightness random_channel_shift random_rotation "
    "random_shear random_shift random_zoom save_img",
)
borrow(
    "tf.compat.v2.keras.preprocessing.sequence",
    "tf.keras.preprocessing.sequence: TimeseriesGenerator make_sampling_table pad_sequences "
    "skipgrams",
)
borrow(
    "tf.compat.v2.keras.preprocessing.text",
    "tf.keras.preprocessing.text: Tokenizer hashing_trick one_hot text_to_word_sequence",
)
borrow(
    "tf.compat.v2.keras.regularizers",
    "tf.keras.regularizers: L1L2 Regularizer deserialize get l1 l1_l2 l2 serialize",
)
borrow(
    "tf.compat.v2.keras.utils",
    "tf.keras.utils: CustomObjectScope GeneratorEnqueuer HDF5Matrix OrderedEnqueuer Progbar "
    "Sequence SequenceEnqueuer convert_all_kernels_in_model custom_object_scope "
    "deserialize_keras_object get_custom_objects get_file get_source_inputs model_to_dot "
    "multi_gpu_model normalize plot_model serialize_keras_object to_categorical",
)
borrow(
    "tf.compat.v2.keras.wrappers.scikit_learn",
    "tf.keras.wrappers.scikit_learn: KerasClassifier KerasRegressor",
)
borrow(
    "tf.compat.v2.linalg",
    "tf.linalg: LinearOperator LinearOperatorAdjoint LinearOperatorBlockDiag "
    "LinearOperatorCirculant LinearOperatorCirculant2D LinearOperatorCirculant3D "
    "LinearOperatorComposition LinearOperatorDiag LinearOperatorFullMatrix "
    "LinearOperatorHouseholder LinearOperatorIdentity LinearOperatorInversion "
    "LinearOperatorKronecker LinearOperatorLowRankUpdate LinearOperatorLowerTriangular "
    "LinearOperatorScaledIdentity LinearOperatorToeplitz LinearOperatorZeros adjoint band_part "
    "cholesky cholesky_solve cross det diag diag_part eigh eigvalsh einsum expm eye global_norm "
    "inv logdet logm lstsq lu matmul matrix_rank matrix_transpose matvec normalize pinv qr "
    "set_diag slogdet solve sqrtm svd tensor_diag tensor_diag_part tensordot trace "
    "triangular_solve tridiagonal_matmul tridiagonal_solve",
)
borrow("tf.compat.v2.lite", "tf.lite: Interpreter OpsSet Optimize RepresentativeDataset TargetSpec")
borrow("tf.compat.v2.lite.experimental", "tf.lite.experimental: load_delegate")
borrow(
    "tf.compat.v2.lookup", "tf.lookup: KeyValueTensorInitializer TextFileIndex TextFileInitializer"
)
borrow("tf.compat.v2.lookup.experimental", "tf.lookup.experimental: DenseHashTable")
borrow(
    "tf.compat.v2.losses",
    "tf.keras.losses: BinaryCrossentropy CategoricalCrossentropy CategoricalHinge "
    "CosineSimilarity Hinge Huber KLD KLDivergence LogCosh Loss MAE MAPE MSE MSLE "
    "MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredError MeanSquaredLogarithmicError "
    "Poisson SparseCategoricalCrossentropy SquaredHinge binary_crossentropy "
    "categorical_crossentropy categorical_hinge cosine_similarity deserialize get hinge kld "
    "kullback_leibler_divergence logcosh mae mape mean_absolute_error "
    "mean_absolute_percentage_error mean_squared_error mean_squared_logarithmic_error mse msle "
    "poisson serialize sparse_categorical_crossentropy squared_hinge",
)
borrow(
    "tf.compat.v2.math",
    "tf.math: abs accumulate_n acos acosh add add_n angle asin asinh atan atan2 atanh bessel_i0 "
    "bessel_i0e bessel_i1 bessel_i1e betainc ceil conj cos cosh cumprod cumsum "
    "cumulative_logsumexp digamma divide divide_no_nan equal erf erfc exp expm1 floor floordiv "
    "floormod greater greater_equal igamma igammac imag invert_permutation is_finite is_inf "
    "is_nan is_non_decreasing is_strictly_increasing lbeta less less_equal lgamma log log1p "
    "log_sigmoid logical_and logical_not logical_or logical_xor maximum minimum mod multiply "
    "multiply_no_nan negative nextafter not_equal polygamma polyval pow real reciprocal "
    "reciprocal_no_nan reduce_euclidean_norm reduce_std reduce_variance rint round rsqrt "
    "segment_max segment_mean segment_min segment_prod segment_sum sigmoid sign sin sinh softplus"
    " softsign sqrt square squared_difference subtract tan tanh top_k truediv "
    "unsorted_segment_max unsorted_segment_mean unsorted_segment_min unsorted_segment_prod "
    "unsorted_segment_sqrt_n unsorted_segment_sum xdivy xlogy zero_fraction zeta",
)
borrow(
    "tf.compat.v2.metrics",
    "tf.keras.metrics: AUC Accuracy BinaryAccuracy BinaryCrossentropy CategoricalAccuracy "
    "CategoricalCrossentropy CategoricalHinge CosineSimilarity FalseNegatives FalsePositives "
    "Hinge KLDivergence LogCoshError Mean MeanAbsoluteError MeanAbsolutePercentageError MeanIoU "
    "MeanRelativeError MeanSquaredError MeanSquaredLogarithmicError MeanTensor Metric Poisson "
    "Precision Recall RootMeanSquaredError SensitivityAtSpecificity SparseCategoricalAccuracy "
    "SparseCategoricalCrossentropy SparseTopKCategoricalAccuracy SpecificityAtSensitivity "
    "SquaredHinge Sum TopKCategoricalAccuracy TrueNegatives TruePositives binary_accuracy "
    "categorical_accuracy deserialize get serialize sparse_categorical_accuracy "
    "sparse_top_k_categorical_accuracy top_k_categorical_accuracy; tf.keras.losses: KLD MAE MAPE "
    "MSE MSLE binary_crossentropy categorical_crossentropy hinge kld kullback_leibler_divergence "
    "mae mape mean_absolute_error mean_absolute_percentage_error mean_squared_error "
    "mean_squared_logarithmic_error mse msle poisson sparse_categorical_crossentropy "
    "squared_hinge",
)
borrow(
    "tf.compat.v2.nest",
    "tf.nest: assert_same_structure flatten is_nested map_structure pack_sequence_as",
)
borrow(
    "tf.compat.v2.nn",
    "tf.nn: all_candidate_sampler atrous_conv2d atrous_conv2d_transpose avg_pool=avg_pool_v2 "
    "avg_pool1d avg_pool3d batch_normalization bias_add collapse_repeated compute_accidental_hits"
    " compute_average_loss conv1d_transpose conv_transpose "
    "ctc_beam_search_decoder=ctc_beam_search_decoder_v2 ctc_greedy_decoder ctc_loss=ctc_loss_v2 "
    "ctc_unique_labels depthwise_conv2d_backprop_filter depthwise_conv2d_backprop_input elu "
    "fixed_unigram_candidate_sampler l2_loss leaky_relu learned_unigram_candidate_sampler "
    "local_response_normalization log_poisson_loss lrn max_pool=max_pool_v2 max_pool1d max_pool2d"
    " max_pool3d normalize_moments relu relu6 scale_regularization_loss selu sigmoid softplus "
    "softsign swish tanh top_k with_space_to_batch zero_fraction",
)
borrow(
    "tf.compat.v2.optimizers",
    "tf.keras.optimizers: Adadelta Adagrad Adam Adamax Ftrl Nadam Optimizer RMSprop SGD "
    "deserialize get serialize",
)
borrow(
    "tf.compat.v2.optimizers.schedules",
    "tf.keras.optimizers.schedules: ExponentialDecay InverseTimeDecay LearningRateSchedule "
    "PiecewiseConstantDecay PolynomialDecay deserialize serialize",
)
borrow(
    "tf.compat.v2.quantization",
    "tf.quantization: dequantize fake_quant_with_min_max_args "
    "fake_quant_with_min_max_args_gradient fake_quant_with_min_max_vars "
    "fake_quant_with_min_max_vars_gradient fake_quant_with_min_max_vars_per_channel "
    "fake_quant_with_min_max_vars_per_channel_gradient quantize quantize_and_dequantize "
    "quantized_concat",
)
borrow(
    "tf.compat.v2.queue",
    "tf.queue: FIFOQueue PaddingFIFOQueue PriorityQueue QueueBase RandomShuffleQueue",
)
borrow(
    "tf.compat.v2.ragged",
    "tf.ragged: boolean_mask constant map_flat_values range row_splits_to_segment_ids "
    "segment_ids_to_row_splits stack stack_dynamic_partitions",
)
borrow(
    "tf.compat.v2.random",
    "tf.random: all_candidate_sampler categorical fixed_unigram_candidate_sampler gamma "
    "learned_unigram_candidate_sampler log_uniform_candidate_sampler normal shuffle "
    "stateless_categorical stateless_normal stateless_truncated_normal stateless_uniform "
    "truncated_normal uniform uniform_candidate_sampler",
)
borrow(
    "tf.compat.v2.random.experimental",
    "tf.random.experimental: Generator create_rng_state get_global_generator set_global_generator",
)
borrow(
    "tf.compat.v2.saved_model",
    "tf.saved_model: ASSETS_DIRECTORY ASSETS_KEY CLASSIFY_INPUTS CLASSIFY_METHOD_NAME "
    "CLASSIFY_OUTPUT_CLASSES CLASSIFY_OUTPUT_SCORES DEFAULT_SERVING_SIGNATURE_DEF_KEY GPU "
    "PREDICT_INPUTS PREDICT_METHOD_NAME PREDICT_OUTPUTS REGRESS_INPUTS REGRESS_METHOD_NAME "
    "REGRESS_OUTPUTS SAVED_MODEL_FILENAME_PB SAVED_MODEL_FILENAME_PBTXT "
    "SAVED_MODEL_SCHEMA_VERSION SERVING TPU TRAINING VARIABLES_DIRECTORY VARIABLES_FILENAME "
    "load=load_v2 save",
)
borrow("tf.compat.v2.sets", "tf.sets: difference intersection size union")
borrow(
    "tf.compat.v2.signal",
    "tf.signal: dct fft fft2d fft3d fftshift frame hamming_window hann_window idct ifft ifft2d "
    "ifft3d ifftshift inverse_stft inverse_stft_window_fn irfft irfft2d irfft3d "
    "linear_to_mel_weight_matrix mfccs_from_log_mel_spectrograms overlap_and_add rfft rfft2d "
    "rfft3d stft",
)
borrow(
    "tf.compat.v2.sparse",
    "tf.sparse: SparseTensor cross cross_hashed expand_dims eye fill_empty_rows from_dense mask "
    "maximum minimum reorder reset_shape reshape retain slice softmax sparse_dense_matmul "
    "to_dense to_indicator transpose",
)
borrow(
    "tf.compat.v2.strings",
    "tf.strings: as_string bytes_split format join lower ngrams regex_full_match regex_replace "
    "strip to_hash_bucket_fast to_hash_bucket_strong unicode_decode unicode_decode_with_offsets "
    "unicode_encode unicode_script unicode_split unicode_split_with_offsets unicode_transcode "
    "unsorted_segment_join upper",
)
borrow(
    "tf.compat.v2.sysconfig",
    "tf.sysconfig: CXX11_ABI_FLAG MONOLITHIC_BUILD get_compile_flags get_include get_lib "
    "get_link_flags",
)
borrow(
    "tf.compat.v2.test",
    "tf.test: Benchmark TestCase benchmark_config create_local_cluster gpu_device_name "
    "is_built_with_cuda is_built_with_gpu_support is_built_with_rocm is_gpu_available main",
)
borrow(
    "tf.compat.v2.tpu.experimental", "tf.tpu.experimental: DeviceAssignment initialize_tpu_system"
)
borrow(
    "tf.compat.v2.train",
    "tf.train: BytesList CheckpointManager ClusterDef ClusterSpec Coordinator Example "
    "ExponentialMovingAverage Feature FeatureList FeatureLists Features FloatList Int64List "
    "JobDef SequenceExample ServerDef checkpoints_iterator get_checkpoint_state latest_checkpoint"
    " list_variables load_checkpoint load_variable",
)
borrow(
    "tf.compat.v2.train.experimental",
    "tf.train.experimental: DynamicLossScale FixedLossScale LossScale PythonState",
)
borrow(
    "tf.compat.v2.version",
    "tf.version: COMPILER_VERSION GIT_VERSION GRAPH_DEF_VERSION GRAPH_DEF_VERSION_MIN_CONSUMER "
    "GRAPH_DEF_VERSION_MIN_PRODUCER VERSION",
)
borrow("tf.compat.v2.xla.experimental", "tf.xla.experimental: compile jit_scope")
borrow(
    "tf.contrib.batching.python.ops.batch_ops",
    "tf: batch_function=nondifferentiable_batch_function",
)
borrow(
    "tf.contrib.cluster_resolver.python.training",
    "tf.distribute.cluster_resolver: ClusterResolver GCEClusterResolver KubernetesClusterResolver"
    " SimpleClusterResolver SlurmClusterResolver TFConfigClusterResolver TPUClusterResolver "
    "UnionClusterResolver=UnionResolver",
)
borrow(
    "tf.contrib.cluster_resolver.python.training.tpu_cluster_resolver",
    "tf.distribute.cluster_resolver: TPUClusterResolver",
)
borrow("tf.contrib.copy_graph.python.util.copy_elements", "tf: Session VariableV1=Variable")
borrow("tf.contrib.data.python.ops.batching", "tf.contrib.framework: with_shape")
borrow(
    "tf.contrib.distribute.python.collective_all_reduce_strategy",
    "tf.distribute.cluster_resolver: SimpleClusterResolver TFConfigClusterResolver",
)
borrow("tf.contrib.distribute.python.one_device_strategy", "tf.distribute: OneDeviceStrategy")
borrow(
    "tf.contrib.distribute.python.parameter_server_strategy",
    "tf.distribute.cluster_resolver: SimpleClusterResolver TFConfigClusterResolver",
)
borrow(
    "tf.contrib.distribute.python.tpu_strategy",
    "tf.distribute.experimental: TPUStrategy; tf.tpu.experimental: initialize_tpu_system",
)
borrow(
    "tf.contrib.eager.python.tfe",
    "tf.train: Checkpoint; tf: GradientTape TensorSpec custom_gradient enable_eager_execution "
    "executing_eagerly function in_eager_mode=executing_eagerly py_func=py_function; tf.config: "
    "connect_to_remote_host=experimental_connect_to_host list_devices=experimental_list_devices",
)
borrow("tf.contrib.factorization.python.ops.clustering_ops", "tf.nn: embedding_lookup")
borrow("tf.contrib.factorization.python.ops.gmm_ops", "tf.nn: embedding_lookup")
borrow(
    "tf.contrib.framework.python.framework",
    "tf: assert_same_float_dtype assert_scalar convert_to_tensor_or_sparse_tensor is_tensor; "
    "tf.contrib.framework: assert_scalar_int deprecated deprecated_arg_values deprecated_args "
    "fuse_op get_placeholders init_from_checkpoint list_variables load_checkpoint load_variable "
    "reduce_sum_n remove_squeezable_dimensions with_same_shape with_shape",
)
borrow(
    "tf.contrib.framework.python.framework.checkpoint_utils",
    "tf.contrib.framework: init_from_checkpoint list_variables load_checkpoint load_variable",
)
borrow(
    "tf.contrib.framework.python.framework.graph_util",
    "tf.contrib.framework: fuse_op get_placeholders",
)
borrow(
    "tf.contrib.framework.python.framework.tensor_util",
    "tf: assert_same_float_dtype assert_scalar convert_to_tensor_or_sparse_tensor is_tensor; "
    "tf.contrib.framework: assert_scalar_int deprecated reduce_sum_n remove_squeezable_dimensions"
    " with_same_shape with_shape",
)
borrow(
    "tf.contrib.framework.python.ops",
    "tf.contrib.framework: VariableDeviceChooser add_arg_scope add_model_variable arg_scope "
    "arg_scoped_arguments assert_global_step assert_or_get_global_step assign_from_checkpoint "
    "assign_from_checkpoint_fn assign_from_values assign_from_values_fn create_global_step "
    "current_arg_scope filter_variables get_global_step get_graph_from_inputs get_local_variables"
    " get_model_variables get_name_scope get_or_create_global_step get_trainable_variables "
    "get_unique_variable get_variable_full_name get_variables get_variables_by_name "
    "get_variables_by_suffix get_variables_to_restore global_variable has_arg_scope "
    "load_and_remap_matrix_initializer load_embedding_initializer "
    "load_linear_multiclass_bias_initializer load_variable_slot_initializer local_variable "
    "model_variable py_func variable zero_initializer; tf: argsort sort",
)
borrow(
    "tf.contrib.framework.python.ops.checkpoint_ops",
    "tf.contrib.framework: load_and_remap_matrix_initializer load_embedding_initializer "
    "load_linear_multiclass_bias_initializer load_variable_slot_initializer",
)
borrow(
    "tf.contrib.framework.python.ops.ops",
    "tf.contrib.framework: get_graph_from_inputs get_name_scope",
)
borrow("tf.contrib.framework.python.ops.script_ops", "tf.contrib.framework: py_func")
borrow("tf.contrib.framework.python.ops.sort_ops", "tf: argsort sort")
borrow(
    "tf.contrib.framework.python.ops.variables",
    "tf.contrib.framework: VariableDeviceChooser add_model_variable assert_global_step "
    "assert_or_get_global_step assign_from_checkpoint assign_from_checkpoint_fn "
    "assign_from_values assign_from_values_fn contrib_add_arg_scope=add_arg_scope "
    "create_global_step deprecated filter_variables get_global_step get_local_variables "
    "get_model_variables get_or_create_global_step get_trainable_variables get_unique_variable "
    "get_variable_full_name get_variables get_variables_by_name get_variables_by_suffix "
    "get_variables_to_restore global_variable local_variable model_variable variable "
    "zero_initializer",
)
borrow(
    "tf.contrib.layers.python.layers",
    "tf.contrib.layers: GDN RevBlock apply_regularization avg_pool2d avg_pool3d batch_norm "
    "bias_add bow_encoder bucketized_column check_feature_columns conv1d conv2d conv2d_in_plane "
    "conv2d_transpose conv3d conv3d_transpose convolution convolution1d convolution2d "
    "convolution2d_in_plane convolution2d_transpose convolution3d convolution3d_transpose "
    "create_feature_spec_for_parsing crossed_column dense_to_sparse dropout elu embed_sequence "
    "embedding_column embedding_lookup_unique flatten fully_connected gdn group_norm "
    "images_to_sequence infer_real_valued_columns input_from_feature_columns instance_norm "
    "joint_weighted_sum_from_feature_columns l1_l2_regularizer l1_regularizer l2_regularizer "
    "layer_norm legacy_fully_connected legacy_linear legacy_relu linear "
    "make_place_holder_tensors_for_base_features max_pool2d max_pool3d maxout multi_class_target "
    "one_hot_column one_hot_encoding optimize_loss parse_feature_columns_from_examples "
    "parse_feature_columns_from_sequence_examples real_valued_column recompute_grad "
    "regression_target relu relu6 repeat rev_block safe_embedding_lookup_sparse scale_gradient "
    "scattered_embedding_column separable_conv2d separable_convolution2d "
    "sequence_input_from_feature_columns sequence_to_images shared_embedding_columns softmax "
    "sparse_column_with_hash_bucket sparse_column_with_integerized_feature "
    "sparse_column_with_keys sparse_column_with_vocabulary_file spatial_softmax stack "
    "sum_regularizer summarize_activation summarize_activations summarize_collection "
    "summarize_tensor summarize_tensors transform_features unit_norm variance_scaling_initializer"
    " weighted_sparse_column weighted_sum_from_feature_columns xavier_initializer "
    "xavier_initializer_conv2d; tf.contrib.framework: deprecated deprecated_arg_values",
)
borrow(
    "tf.contrib.layers.python.layers.embedding_ops",
    "tf.contrib.layers: embedding_lookup_unique safe_embedding_lookup_sparse",
)
borrow("tf.contrib.layers.python.layers.encoders", "tf.contrib.layers: bow_encoder embed_sequence")
borrow(
    "tf.contrib.layers.python.layers.feature_column",
    "tf.contrib.layers: bucketized_column create_feature_spec_for_parsing crossed_column "
    "embedding_column make_place_holder_tensors_for_base_features one_hot_column "
    "real_valued_column scattered_embedding_column shared_embedding_columns "
    "sparse_column_with_hash_bucket sparse_column_with_integerized_feature "
    "sparse_column_with_keys sparse_column_with_vocabulary_file weighted_sparse_column",
)
borrow(
    "tf.contrib.layers.python.layers.feature_column_ops",
    "tf.contrib.layers: check_feature_columns infer_real_valued_columns "
    "input_from_feature_columns joint_weighted_sum_from_feature_columns "
    "parse_feature_columns_from_examples parse_feature_columns_from_sequence_examples "
    "sequence_input_from_feature_columns transform_features weighted_sum_from_feature_columns",
)
borrow(
    "tf.contrib.layers.python.layers.initializers",
    "tf.contrib.layers: variance_scaling_initializer xavier_initializer xavier_initializer_conv2d",
)
borrow(
    "tf.contrib.layers.python.layers.layers",
    "tf.contrib.layers: GDN avg_pool2d avg_pool3d batch_norm bias_add conv1d conv2d "
    "conv2d_in_plane conv2d_transpose conv3d conv3d_transpose convolution convolution1d "
    "convolution2d convolution2d_in_plane convolution2d_transpose convolution3d "
    "convolution3d_transpose dense_to_sparse dropout elu flatten fully_connected gdn "
    "images_to_sequence layer_norm legacy_fully_connected legacy_linear legacy_relu linear "
    "max_pool2d max_pool3d maxout one_hot_encoding relu relu6 repeat scale_gradient "
    "separable_conv2d separable_convolution2d sequence_to_images softmax spatial_softmax stack "
    "unit_norm; tf.contrib.framework: add_arg_scope",
)
borrow(
    "tf.contrib.layers.python.layers.normalization",
    "tf.contrib.framework: add_arg_scope; tf.contrib.layers: group_norm instance_norm",
)
borrow("tf.contrib.layers.python.layers.optimizers", "tf.contrib.layers: optimize_loss")
borrow(
    "tf.contrib.layers.python.layers.regularizers",
    "tf.contrib.layers: apply_regularization l1_l2_regularizer l1_regularizer l2_regularizer "
    "sum_regularizer",
)
borrow(
    "tf.contrib.layers.python.layers.rev_block_lib",
    "tf.contrib.layers: RevBlock recompute_grad rev_block",
)
borrow(
    "tf.contrib.layers.python.layers.summaries",
    "tf.contrib.layers: summarize_activation summarize_activations summarize_collection "
    "summarize_tensor summarize_tensors",
)
borrow(
    "tf.contrib.layers.python.layers.target_column",
    "tf.contrib.framework: deprecated; tf.contrib.layers: multi_class_target regression_target",
)
borrow(
    "tf.contrib.layers.python.ops.sparse_feature_cross_op",
    "tf.contrib.framework: deprecated_arg_values",
)
borrow(
    "tf.contrib.learn.python.learn",
    "tf.contrib.learn: BaseEstimator DNNClassifier DNNEstimator DNNLinearCombinedClassifier "
    "DNNLinearCombinedEstimator DNNLinearCombinedRegressor DNNRegressor DynamicRnnEstimator "
    "Estimator Evaluable Experiment ExportStrategy Head InputFnOps KMeansClustering "
    "LinearClassifier LinearEstimator LinearRegressor LogisticRegressor MetricSpec ModeKeys "
    "ModelFnOps NanLossDuringTrainingError NotFittedError PredictionKey ProblemType RunConfig "
    "SKCompat SVM TaskType Trainable binary_svm_head build_parsing_serving_input_fn evaluate "
    "extract_dask_data extract_dask_labels extract_pandas_data extract_pandas_labels "
    "extract_pandas_matrix infer infer_real_valued_columns_from_input "
    "infer_real_valued_columns_from_input_fn make_export_strategy multi_class_head multi_head "
    "multi_label_head no_op_train_fn poisson_regression_head read_batch_examples "
    "read_batch_features read_batch_record_features read_keyed_batch_examples "
    "read_keyed_batch_examples_shared_queue read_keyed_batch_features "
    "read_keyed_batch_features_shared_queue regression_head run_feeds run_n train",
)
borrow("tf.contrib.learn.python.learn.datasets", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.datasets.base", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.datasets.mnist", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.datasets.synthetic", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.datasets.text_datasets", "tf.contrib.framework: deprecated")
borrow(
    "tf.contrib.learn.python.learn.estimators",
    "tf.contrib.learn: BaseEstimator DNNClassifier DNNEstimator DNNLinearCombinedClassifier "
    "DNNLinearCombinedEstimator DNNLinearCombinedRegressor DNNRegressor DynamicRnnEstimator "
    "Estimator Head KMeansClustering LinearClassifier LinearEstimator LinearRegressor "
    "LogisticRegressor ModeKeys ModelFnOps NotFittedError PredictionKey ProblemType RunConfig "
    "SKCompat SVM TaskType binary_svm_head infer_real_valued_columns_from_input "
    "infer_real_valued_columns_from_input_fn multi_class_head multi_head multi_label_head "
    "no_op_train_fn poisson_regression_head regression_head",
)
borrow("tf.contrib.learn.python.learn.estimators.constants", "tf.contrib.learn: ProblemType")
borrow(
    "tf.contrib.learn.python.learn.estimators.dnn",
    "tf.contrib.learn: DNNClassifier DNNEstimator DNNRegressor; tf.contrib.framework: deprecated "
    "deprecated_arg_values",
)
borrow(
    "tf.contrib.learn.python.learn.estimators.dnn_linear_combined",
    "tf.contrib.learn: DNNLinearCombinedClassifier DNNLinearCombinedEstimator "
    "DNNLinearCombinedRegressor; tf.contrib.framework: deprecated deprecated_arg_values",
)
borrow(
    "tf.contrib.learn.python.learn.estimators.dynamic_rnn_estimator",
    "tf.contrib.learn: DynamicRnnEstimator",
)
borrow(
    "tf.contrib.learn.python.learn.estimators.estimator",
    "tf.contrib.learn: BaseEstimator Estimator NotFittedError SKCompat "
    "infer_real_valued_columns_from_input infer_real_valued_columns_from_input_fn; "
    "tf.contrib.framework: deprecated deprecated_args list_variables load_variable",
)
borrow(
    "tf.contrib.learn.python.learn.estimators.head",
    "tf.contrib.learn: Head binary_svm_head multi_class_head multi_head multi_label_head "
    "no_op_train_fn poisson_regression_head regression_head; tf.contrib.framework: deprecated",
)
borrow(
    "tf.contrib.learn.python.learn.estimators.kmeans",
    "tf.contrib.learn: KMeansClustering ModelFnOps; tf.estimator: SessionRunArgs; "
    "tf.contrib.framework: deprecated",
)
borrow(
    "tf.contrib.learn.python.learn.estimators.linear",
    "tf.contrib.learn: LinearClassifier LinearEstimator LinearRegressor; tf.contrib.framework: "
    "deprecated deprecated_arg_values",
)
borrow(
    "tf.contrib.learn.python.learn.estimators.logistic_regressor",
    "tf.contrib.learn: LogisticRegressor",
)
borrow(
    "tf.contrib.learn.python.learn.estimators.model_fn",
    "tf.contrib.learn: ModeKeys ModelFnOps; tf.contrib.framework: deprecated get_graph_from_inputs",
)
borrow("tf.contrib.learn.python.learn.estimators.prediction_key", "tf.contrib.learn: PredictionKey")
borrow(
    "tf.contrib.learn.python.learn.estimators.run_config",
    "tf.contrib.learn: RunConfig TaskType; tf.contrib.framework: deprecated",
)
borrow(
    "tf.contrib.learn.python.learn.estimators.svm",
    "tf.contrib.learn: SVM; tf.contrib.framework: deprecated deprecated_arg_values",
)
borrow("tf.contrib.learn.python.learn.evaluable", "tf.contrib.learn: Evaluable")
borrow(
    "tf.contrib.learn.python.learn.experiment",
    "tf.contrib.learn: Experiment; tf.contrib.framework: deprecated",
)
borrow(
    "tf.contrib.learn.python.learn.export_strategy",
    "tf.contrib.learn: ExportStrategy; tf.contrib.framework: deprecated",
)
borrow(
    "tf.contrib.learn.python.learn.graph_actions",
    "tf.contrib.framework: deprecated load_variable; tf.contrib.learn: evaluate infer run_feeds "
    "run_n train",
)
borrow(
    "tf.contrib.learn.python.learn.learn_io",
    "tf.contrib.learn: extract_dask_data extract_dask_labels extract_pandas_data "
    "extract_pandas_labels extract_pandas_matrix read_batch_examples read_batch_features "
    "read_batch_record_features read_keyed_batch_examples read_keyed_batch_examples_shared_queue "
    "read_keyed_batch_features read_keyed_batch_features_shared_queue",
)
borrow(
    "tf.contrib.learn.python.learn.learn_io.dask_io",
    "tf.contrib.framework: deprecated; tf.contrib.learn: extract_dask_data extract_dask_labels",
)
borrow(
    "tf.contrib.learn.python.learn.learn_io.data_feeder",
    "tf.contrib.framework: deprecated; tf.contrib.learn: extract_dask_data extract_dask_labels "
    "extract_pandas_data extract_pandas_labels extract_pandas_matrix",
)
borrow("tf.contrib.learn.python.learn.learn_io.generator_io", "tf.contrib.framework: deprecated")
borrow(
    "tf.contrib.learn.python.learn.learn_io.graph_io",
    "tf.contrib.framework: deprecated; tf.contrib.learn: read_batch_examples read_batch_features "
    "read_batch_record_features read_keyed_batch_examples read_keyed_batch_examples_shared_queue "
    "read_keyed_batch_features read_keyed_batch_features_shared_queue",
)
borrow(
    "tf.contrib.learn.python.learn.learn_io.numpy_io",
    "tf.estimator.inputs: core_numpy_input_fn=numpy_input_fn; tf.contrib.framework: deprecated",
)
borrow(
    "tf.contrib.learn.python.learn.learn_io.pandas_io",
    "tf.estimator.inputs: core_pandas_input_fn=pandas_input_fn; tf.contrib.framework: deprecated;"
    " tf.contrib.learn: extract_pandas_data extract_pandas_labels extract_pandas_matrix",
)
borrow(
    "tf.contrib.learn.python.learn.learn_runner",
    "tf.contrib.learn: Experiment; tf.contrib.framework: deprecated",
)
borrow(
    "tf.contrib.learn.python.learn.metric_spec",
    "tf.contrib.learn: MetricSpec; tf.contrib.framework: deprecated",
)
borrow("tf.contrib.learn.python.learn.models", "tf.contrib.framework: deprecated")
borrow(
    "tf.contrib.learn.python.learn.monitors",
    "tf.contrib.learn: NanLossDuringTrainingError; tf: SessionLog Summary",
)
borrow("tf.contrib.learn.python.learn.ops", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.ops.embeddings_ops", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.ops.losses_ops", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.ops.seq2seq_ops", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.preprocessing", "tf.contrib.framework: deprecated")
borrow(
    "tf.contrib.learn.python.learn.preprocessing.categorical", "tf.contrib.framework: deprecated"
)
borrow(
    "tf.contrib.learn.python.learn.preprocessing.categorical_vocabulary",
    "tf.contrib.framework: deprecated",
)
borrow("tf.contrib.learn.python.learn.preprocessing.text", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.trainable", "tf.contrib.learn: Trainable")
borrow(
    "tf.contrib.learn.python.learn.utils",
    "tf.contrib.learn: InputFnOps build_parsing_serving_input_fn make_export_strategy",
)
borrow("tf.contrib.learn.python.learn.utils.export", "tf.contrib.framework: deprecated")
borrow("tf.contrib.learn.python.learn.utils.gc", "tf.contrib.framework: deprecated")
borrow(
    "tf.contrib.learn.python.learn.utils.input_fn_utils",
    "tf.contrib.learn: InputFnOps build_parsing_serving_input_fn; tf.contrib.framework: deprecated",
)
borrow(
    "tf.contrib.learn.python.learn.utils.saved_model_export_utils",
    "tf.contrib.framework: deprecated; tf.contrib.learn: make_export_strategy",
)
borrow(
    "tf.contrib.linear_optimizer.python.ops.sdca_ops",
    "tf.nn: log_poisson_loss sigmoid_cross_entropy_with_logits; tf: name_scope",
)
borrow("tf.contrib.linear_optimizer.python.ops.sparse_feature_column", "tf: name_scope")
borrow(
    "tf.contrib.losses.python.losses.loss_ops",
    "tf.contrib.framework: add_arg_scope deprecated deprecated_args",
)
borrow(
    "tf.contrib.metrics.python.ops.metric_ops",
    "tf.distributions: Normal; tf.contrib.framework: deprecated",
)
borrow(
    "tf.contrib.metrics.python.ops.set_ops",
    "tf.sets: set_difference set_intersection set_size set_union",
)
borrow("tf.contrib.model_pruning.python.layers.layers", "tf.contrib.framework: add_arg_scope")
borrow("tf.contrib.opt.python.training.adam_gs_optimizer", "tf.contrib.opt: AdamGSOptimizer")
borrow("tf.contrib.opt.python.training.adamax", "tf.contrib.opt: AdaMaxOptimizer")
borrow("tf.contrib.opt.python.training.addsign", "tf.contrib.opt: AddSignOptimizer")
borrow(
    "tf.contrib.opt.python.training.agn_optimizer", "tf.contrib.opt: AGNCustomGetter AGNOptimizer"
)
borrow(
    "tf.contrib.opt.python.training.drop_stale_gradient_optimizer",
    "tf.contrib.opt: DropStaleGradientOptimizer",
)
borrow(
    "tf.contrib.opt.python.training.elastic_average_optimizer",
    "tf.contrib.opt: ElasticAverageCustomGetter ElasticAverageOptimizer",
)
borrow(
    "tf.contrib.opt.python.training.external_optimizer",
    "tf.contrib.opt: ExternalOptimizerInterface ScipyOptimizerInterface",
)
borrow("tf.contrib.opt.python.training.ggt", "tf.contrib.opt: GGTOptimizer")
borrow("tf.contrib.opt.python.training.lars_optimizer", "tf.contrib.opt: LARSOptimizer")
borrow(
    "tf.contrib.opt.python.training.lazy_adam_gs_optimizer", "tf.contrib.opt: LazyAdamGSOptimizer"
)
borrow("tf.contrib.opt.python.training.lazy_adam_optimizer", "tf.contrib.opt: LazyAdamOptimizer")
borrow(
    "tf.contrib.opt.python.training.model_average_optimizer",
    "tf.contrib.opt: ModelAverageCustomGetter ModelAverageOptimizer",
)
borrow(
    "tf.contrib.opt.python.training.moving_average_optimizer",
    "tf.contrib.opt: MovingAverageOptimizer",
)
borrow(
    "tf.contrib.opt.python.training.multitask_optimizer_wrapper",
    "tf.contrib.opt: MultitaskOptimizerWrapper clip_gradients_by_global_norm",
)
borrow("tf.contrib.opt.python.training.nadam_optimizer", "tf.contrib.opt: NadamOptimizer")
borrow("tf.contrib.opt.python.training.powersign", "tf.contrib.opt: PowerSignOptimizer")
borrow(
    "tf.contrib.opt.python.training.reg_adagrad_optimizer", "tf.contrib.opt: RegAdagradOptimizer"
)
borrow("tf.contrib.opt.python.training.shampoo", "tf.contrib.opt: ShampooOptimizer")
borrow(
    "tf.contrib.opt.python.training.variable_clipping_optimizer",
    "tf.contrib.opt: VariableClippingOptimizer",
)
borrow(
    "tf.contrib.opt.python.training.weight_decay_optimizers",
    "tf.contrib.opt: AdamWOptimizer DecoupledWeightDecayExtension MomentumWOptimizer "
    "extend_with_decoupled_weight_decay",
)
borrow("tf.contrib.quantization.python.array_ops", "tf: dequantize quantized_concat")
borrow(
    "tf.contrib.quantization.python.math_ops",
    "tf: acos acosh add arg_max arg_min asin asinh atan atan2 atanh betainc ceil cos cosh cross "
    "digamma erf erfc exp expm1 floor floor_div floor_mod=floormod greater greater_equal igamma "
    "igammac is_finite is_inf is_nan less less_equal lgamma lin_space log log1p logical_and "
    "logical_not logical_or maximum minimum neg=negative polygamma real_div=realdiv reciprocal "
    "rint rsqrt segment_max segment_mean segment_min segment_prod segment_sum sign sin sinh "
    "sparse_mat_mul=sparse_matmul sqrt square squared_difference tan tanh "
    "truncate_div=truncatediv truncate_mod=truncatemod unsorted_segment_max unsorted_segment_min "
    "unsorted_segment_prod unsorted_segment_sum zeta; tf.math: bessel_i0e bessel_i1e "
    "next_after=nextafter xdivy xlogy",
)
borrow(
    "tf.contrib.quantization.python.nn_ops",
    "tf.nn: conv3d_backprop_filter_v2 depthwise_conv2d_native "
    "depthwise_conv2d_native_backprop_filter depthwise_conv2d_native_backprop_input elu l2_loss "
    "lrn quantized_avg_pool quantized_conv2d quantized_max_pool quantized_relu_x relu selu; "
    "tf.math: softplus softsign",
)
borrow("tf.contrib.receptive_field.python.util.parse_layer_parameters", "tf: make_ndarray")
borrow(
    "tf.contrib.rnn.python.ops.core_rnn_cell",
    "tf.contrib.rnn: EmbeddingWrapper InputProjectionWrapper OutputProjectionWrapper; "
    "tf.nn.rnn_cell: RNNCell",
)
borrow(
    "tf.contrib.rnn.python.ops.fused_rnn_cell",
    "tf.contrib.rnn: FusedRNNCell FusedRNNCellAdaptor TimeReversedFusedRNN",
)
borrow(
    "tf.contrib.rnn.python.ops.gru_ops",
    "tf.contrib.rnn: GRUBlockCell GRUBlockCellV2 LayerRNNCell; tf.contrib.framework: "
    "deprecated_args",
)
borrow(
    "tf.contrib.rnn.python.ops.lstm_ops",
    "tf.contrib.rnn: LSTMBlockCell LSTMBlockFusedCell LSTMBlockWrapper LayerRNNCell",
)
borrow(
    "tf.contrib.rnn.python.ops.rnn",
    "tf.contrib.rnn: stack_bidirectional_dynamic_rnn stack_bidirectional_rnn",
)
borrow(
    "tf.contrib.rnn.python.ops.rnn_cell",
    "tf.contrib.rnn: AttentionCellWrapper BidirectionalGridLSTMCell CompiledWrapper "
    "Conv1DLSTMCell Conv2DLSTMCell Conv3DLSTMCell ConvLSTMCell CoupledInputForgetGateLSTMCell "
    "GLSTMCell GridLSTMCell HighwayWrapper IndRNNCell IndyGRUCell IndyLSTMCell "
    "IntersectionRNNCell LayerNormBasicLSTMCell NASCell PhasedLSTMCell SRUCell TimeFreqLSTMCell "
    "UGRNNCell",
)
borrow(
    "tf.contrib.saved_model.python.saved_model.keras_saved_model",
    "tf.keras.experimental: load_keras_model=load_from_saved_model "
    "save_keras_model=export_saved_model",
)
borrow(
    "tf.contrib.seq2seq.python.ops.attention_wrapper",
    "tf.contrib.seq2seq: AttentionMechanism AttentionWrapper AttentionWrapperState "
    "BahdanauAttention BahdanauMonotonicAttention LuongAttention LuongMonotonicAttention hardmax "
    "monotonic_attention safe_cumprod",
)
borrow(
    "tf.contrib.seq2seq.python.ops.basic_decoder",
    "tf.contrib.seq2seq: BasicDecoder BasicDecoderOutput",
)
borrow(
    "tf.contrib.seq2seq.python.ops.beam_search_decoder",
    "tf.contrib.seq2seq: BeamSearchDecoder BeamSearchDecoderOutput BeamSearchDecoderState "
    "FinalBeamSearchDecoderOutput tile_batch",
)
borrow("tf.contrib.seq2seq.python.ops.beam_search_ops", "tf.contrib.seq2seq: gather_tree")
borrow("tf.contrib.seq2seq.python.ops.decoder", "tf.contrib.seq2seq: Decoder dynamic_decode")
borrow(
    "tf.contrib.seq2seq.python.ops.helper",
    "tf.contrib.seq2seq: CustomHelper GreedyEmbeddingHelper Helper InferenceHelper "
    "SampleEmbeddingHelper ScheduledEmbeddingTrainingHelper ScheduledOutputTrainingHelper "
    "TrainingHelper",
)
borrow(
    "tf.contrib.seq2seq.python.ops.loss", "tf.keras.losses: Loss; tf.contrib.seq2seq: sequence_loss"
)
borrow(
    "tf.contrib.slim.python.slim.evaluation",
    "tf.contrib.training: checkpoints_iterator wait_for_new_checkpoint",
)
borrow("tf.contrib.tpu.python.ops.tpu_ops", "tf.tpu: cross_replica_sum")
borrow(
    "tf.contrib.tpu.python.tpu.async_checkpoint",
    "tf: SessionLog; tf.estimator: SessionRunArgs; tf.summary: SummaryWriterCache=FileWriterCache",
)
borrow("tf.contrib.tpu.python.tpu.bfloat16", "tf.tpu: bfloat16_scope")
borrow("tf.contrib.tpu.python.tpu.device_assignment", "tf.tpu.experimental: DeviceAssignment")
borrow("tf.contrib.tpu.python.tpu.keras_support", "tf.contrib.framework: deprecated")
borrow(
    "tf.contrib.tpu.python.tpu.tpu",
    "tf.tpu: batch_parallel core initialize_system outside_compilation replicate rewrite shard "
    "shutdown_system",
)
borrow(
    "tf.contrib.tpu.python.tpu.tpu_config",
    "tf.estimator.tpu: InputPipelineConfig RunConfig TPUConfig",
)
borrow(
    "tf.contrib.tpu.python.tpu.tpu_estimator",
    "tf.tpu.experimental: AdagradParameters AdamParameters StochasticGradientDescentParameters; "
    "tf.estimator.tpu.experimental: EmbeddingConfigSpec; tf: Summary; tf.estimator.tpu: "
    "TPUEstimator TPUEstimatorSpec",
)
borrow("tf.contrib.tpu.python.tpu.tpu_optimizer", "tf.tpu: CrossShardOptimizer")
borrow(
    "tf.contrib.training.python.training.bucket_ops",
    "tf.contrib.training: bucket bucket_by_sequence_length",
)
borrow(
    "tf.contrib.training.python.training.device_setter",
    "tf.contrib.training: GreedyLoadBalancingStrategy RandomStrategy byte_size_load_fn",
)
borrow(
    "tf.contrib.training.python.training.evaluation",
    "tf.contrib.training: StopAfterNEvalsHook SummaryAtEndHook checkpoints_iterator evaluate_once"
    " evaluate_repeatedly get_or_create_eval_step wait_for_new_checkpoint",
)
borrow(
    "tf.contrib.training.python.training.feeding_queue_runner",
    "tf.contrib.training: FeedingQueueRunner",
)
borrow("tf.contrib.training.python.training.hparam", "tf.contrib.training: HParams parse_values")
borrow(
    "tf.contrib.training.python.training.resample",
    "tf.contrib.training: resample_at_rate weighted_resample",
)
borrow(
    "tf.contrib.training.python.training.sampling_ops",
    "tf.contrib.training: rejection_sample stratified_sample",
)
borrow(
    "tf.contrib.training.python.training.sequence_queueing_state_saver",
    "tf.contrib.training: NextQueuedSequenceBatch SequenceQueueingStateSaver "
    "batch_sequences_with_states",
)
borrow(
    "tf.contrib.training.python.training.training",
    "tf.contrib.training: add_gradients_summaries clip_gradient_norms clip_gradient_norms_fn "
    "create_train_op multiply_gradients train",
)
borrow("tf.python.autograph", "tf.autograph.experimental: Feature do_not_convert set_loop_options")
borrow("tf.python.autograph.converters", "")
borrow("tf.python.autograph.converters.arg_defaults", "")
borrow("tf.python.autograph.converters.asserts", "")
borrow("tf.python.autograph.converters.break_statements", "")
borrow("tf.python.autograph.converters.call_trees", "")
borrow("tf.python.autograph.converters.conditional_expressions", "")
borrow("tf.python.autograph.converters.continue_statements", "")
borrow("tf.python.autograph.converters.control_flow", "")
borrow("tf.python.autograph.converters.directives", "")
borrow("tf.python.autograph.converters.function_scopes", "")
borrow("tf.python.autograph.converters.lists", "")
borrow("tf.python.autograph.converters.logical_expressions", "")
borrow("tf.python.autograph.converters.return_statements", "")
borrow("tf.python.autograph.converters.slices", "")
borrow("tf.python.autograph.core", "")
borrow("tf.python.autograph.core.ag_ctx", "")
borrow("tf.python.autograph.core.config", "")
borrow("tf.python.autograph.core.config_lib", "")
borrow("tf.python.autograph.core.converter", "tf.autograph.experimental: Feature")
borrow("tf.python.autograph.core.function_wrappers", "")
borrow("tf.python.autograph.core.naming", "")
borrow("tf.python.autograph.core.unsupported_features_checker", "")
borrow("tf.python.autograph.impl", "")
borrow("tf.python.autograph.impl.conversion", "")
borrow("tf.python.autograph.lang", "")
borrow("tf.python.autograph.lang.directives", "tf.autograph.experimental: set_loop_options")
borrow("tf.python.autograph.lang.special_functions", "")
borrow("tf.python.autograph.operators", "")
borrow("tf.python.autograph.operators.control_flow", "")
borrow("tf.python.autograph.operators.data_structures", "")
borrow("tf.python.autograph.operators.exceptions", "")
borrow("tf.python.autograph.operators.logical", "")
borrow("tf.python.autograph.operators.py_builtins", "")
borrow("tf.python.autograph.operators.slices", "")
borrow("tf.python.autograph.operators.special_values", "")
borrow("tf.python.autograph.pyct", "")
borrow("tf.python.autograph.pyct.anno", "")
borrow("tf.python.autograph.pyct.ast_util", "")
borrow("tf.python.autograph.pyct.cfg", "")
borrow("tf.python.autograph.pyct.compiler", "")
borrow("tf.python.autograph.pyct.errors", "")
borrow("tf.python.autograph.pyct.inspect_utils", "")
borrow("tf.python.autograph.pyct.origin_info", "")
borrow("tf.python.autograph.pyct.parser", "")
borrow("tf.python.autograph.pyct.pretty_printer", "")
borrow("tf.python.autograph.pyct.qual_names", "")
borrow("tf.python.autograph.pyct.static_analysis", "")
borrow("tf.python.autograph.pyct.static_analysis.activity", "")
borrow("tf.python.autograph.pyct.static_analysis.annos", "")
borrow("tf.python.autograph.pyct.static_analysis.liveness", "")
borrow("tf.python.autograph.pyct.static_analysis.reaching_definitions", "")
borrow("tf.python.autograph.pyct.templates", "")
borrow("tf.python.autograph.pyct.transformer", "")
borrow("tf.python.autograph.utils", "")
borrow("tf.python.autograph.utils.ag_logging", "tf.autograph: set_verbosity trace")
borrow("tf.python.autograph.utils.context_managers", "")
borrow("tf.python.autograph.utils.misc", "")
borrow("tf.python.autograph.utils.py_func", "")
borrow("tf.python.autograph.utils.tensor_list", "")
borrow("tf.python.autograph.utils.tensors", "")
borrow("tf.python.autograph.utils.testing", "")
borrow("tf.python.autograph.utils.type_check", "")
borrow("tf.python.client", "")
borrow("tf.python.client.client_lib", "tf: InteractiveSession OpError Session get_default_session")
borrow("tf.python.client.device_lib", "")
borrow("tf.python.client.session", "tf: InteractiveSession Session")
borrow("tf.python.client.timeline", "")
borrow("tf.python.compat", "")
borrow("tf.python.compat.compat", "tf.compat: forward_compatibility_horizon forward_compatible")
borrow("tf.python.compat.v2_compat", "tf: disable_v2_behavior enable_v2_behavior")
borrow("tf.python.compiler", "")
borrow("tf.python.compiler.xla", "")
borrow("tf.python.compiler.xla.jit", "tf.xla.experimental: experimental_jit_scope=jit_scope")
borrow("tf.python.compiler.xla.xla", "tf.xla.experimental: compile")
borrow(
    "tf.python.data",
    "tf.data: Dataset FixedLengthRecordDataset Iterator TFRecordDataset TextLineDataset "
    "make_initializable_iterator make_one_shot_iterator",
)
borrow(
    "tf.python.data.experimental",
    "tf.data.experimental: CheckpointInputPipelineHook Counter CsvDataset DatasetStructure "
    "DistributeOptions MapVectorizationOptions OptimizationOptions Optional OptionalStructure "
    "RaggedTensorStructure RandomDataset Reducer SparseTensorStructure SqlDataset StatsAggregator"
    " StatsOptions Structure TFRecordWriter TensorArrayStructure TensorStructure ThreadingOptions"
    " bucket_by_sequence_length bytes_produced_stats cardinality choose_from_datasets "
    "copy_to_device dense_to_sparse_batch enumerate_dataset from_variant get_next_as_optional "
    "get_single_element get_structure group_by_reducer group_by_window ignore_errors "
    "latency_stats make_batched_features_dataset make_csv_dataset make_saveable_from_iterator "
    "map_and_batch map_and_batch_with_legacy_function parallel_interleave parse_example_dataset "
    "prefetch_to_device rejection_resample sample_from_datasets scan shuffle_and_repeat "
    "take_while to_variant unbatch unique",
)
borrow("tf.python.data.experimental.ops", "")
borrow(
    "tf.python.data.experimental.ops.batching",
    "tf.data.experimental: dense_to_sparse_batch map_and_batch map_and_batch_with_legacy_function"
    " unbatch",
)
borrow("tf.python.data.experimental.ops.cardinality", "tf.data.experimental: cardinality")
borrow("tf.python.data.experimental.ops.counter", "tf.data.experimental: Counter CounterV1=Counter")
borrow("tf.python.data.experimental.ops.distribute", "")
borrow(
    "tf.python.data.experimental.ops.distribute_options", "tf.data.experimental: DistributeOptions"
)
borrow("tf.python.data.experimental.ops.enumerate_ops", "tf.data.experimental: enumerate_dataset")
borrow("tf.python.data.experimental.ops.error_ops", "tf.data.experimental: ignore_errors")
borrow(
    "tf.python.data.experimental.ops.get_single_element", "tf.data.experimental: get_single_element"
)
borrow(
    "tf.python.data.experimental.ops.grouping",
    "tf.data.experimental: Reducer bucket_by_sequence_length group_by_reducer group_by_window",
)
borrow(
    "tf.python.data.experimental.ops.interleave_ops",
    "tf.data.experimental: choose_from_datasets choose_from_datasets_v1=choose_from_datasets "
    "parallel_interleave sample_from_datasets sample_from_datasets_v1=sample_from_datasets",
)
borrow(
    "tf.python.data.experimental.ops.iterator_ops",
    "tf.data.experimental: CheckpointInputPipelineHook make_saveable_from_iterator",
)
borrow(
    "tf.python.data.experimental.ops.optimization_options",
    "tf.data.experimental: MapVectorizationOptions OptimizationOptions",
)
borrow("tf.python.data.experimental.ops.parsing_ops", "tf.data.experimental: parse_example_dataset")
borrow(
    "tf.python.data.experimental.ops.prefetching_ops",
    "tf.data.experimental: copy_to_device prefetch_to_device",
)
borrow(
    "tf.python.data.experimental.ops.random_ops",
    "tf.data.experimental: RandomDataset RandomDatasetV1=RandomDataset",
)
borrow(
    "tf.python.data.experimental.ops.readers",
    "tf.data.experimental: CsvDataset CsvDatasetV1=CsvDataset SqlDataset SqlDatasetV1=SqlDataset "
    "make_batched_features_dataset make_batched_features_dataset_v1=make_batched_features_dataset"
    " make_csv_dataset make_csv_dataset_v1=make_csv_dataset",
)
borrow("tf.python.data.experimental.ops.resampling", "tf.data.experimental: rejection_resample")
borrow("tf.python.data.experimental.ops.scan_ops", "tf.data.experimental: scan")
borrow("tf.python.data.experimental.ops.shuffle_ops", "tf.data.experimental: shuffle_and_repeat")
borrow(
    "tf.python.data.experimental.ops.stats_aggregator",
    "tf.data.experimental: StatsAggregator StatsAggregatorV1=StatsAggregator",
)
borrow(
    "tf.python.data.experimental.ops.stats_ops",
    "tf.data.experimental: bytes_produced_stats latency_stats",
)
borrow("tf.python.data.experimental.ops.stats_options", "tf.data.experimental: StatsOptions")
borrow("tf.python.data.experimental.ops.take_while_ops", "tf.data.experimental: take_while")
borrow(
    "tf.python.data.experimental.ops.threading_options", "tf.data.experimental: ThreadingOptions"
)
borrow("tf.python.data.experimental.ops.unique", "tf.data.experimental: unique")
borrow("tf.python.data.experimental.ops.writers", "tf.data.experimental: TFRecordWriter")
borrow("tf.python.data.ops", "")
borrow(
    "tf.python.data.ops.dataset_ops",
    "tf.data: Dataset DatasetSpec DatasetV1=Dataset Options "
    "get_legacy_output_classes=get_output_classes get_legacy_output_shapes=get_output_shapes "
    "get_legacy_output_types=get_output_types make_initializable_iterator make_one_shot_iterator;"
    " tf.data.experimental: from_variant get_structure to_variant",
)
borrow(
    "tf.python.data.ops.iterator_ops",
    "tf.data: Iterator; tf.data.experimental: get_next_as_optional",
)
borrow("tf.python.data.ops.multi_device_iterator_ops", "")
borrow("tf.python.data.ops.optional_ops", "tf.data.experimental: Optional; tf: OptionalSpec")
borrow(
    "tf.python.data.ops.readers",
    "tf.data: FixedLengthRecordDataset FixedLengthRecordDatasetV1=FixedLengthRecordDataset "
    "TFRecordDataset TFRecordDatasetV1=TFRecordDataset TextLineDataset "
    "TextLineDatasetV1=TextLineDataset",
)
borrow("tf.python.data.util", "")
borrow("tf.python.data.util.convert", "")
borrow("tf.python.data.util.nest", "")
borrow("tf.python.data.util.options", "")
borrow("tf.python.data.util.random_seed", "")
borrow("tf.python.data.util.sparse", "")
borrow("tf.python.data.util.structure", "")
borrow("tf.python.data.util.traverse", "")
borrow("tf.python.distribute", "")
borrow("tf.python.distribute.all_reduce", "")
borrow(
    "tf.python.distribute.central_storage_strategy",
    "tf.distribute.experimental: CentralStorageStrategyV1=CentralStorageStrategy",
)
borrow(
    "tf.python.distribute.cluster_resolver",
    "tf.distribute.cluster_resolver: ClusterResolver GCEClusterResolver KubernetesClusterResolver"
    " SimpleClusterResolver SlurmClusterResolver TFConfigClusterResolver TPUClusterResolver "
    "UnionClusterResolver=UnionResolver",
)
borrow(
    "tf.python.distribute.cluster_resolver.cluster_resolver",
    "tf.distribute.cluster_resolver: ClusterResolver SimpleClusterResolver "
    "UnionClusterResolver=UnionResolver; tf.train: ClusterSpec",
)
borrow(
    "tf.python.distribute.cluster_resolver.gce_cluster_resolver",
    "tf.distribute.cluster_resolver: ClusterResolver GCEClusterResolver; tf.train: ClusterSpec",
)
borrow(
    "tf.python.distribute.cluster_resolver.kubernetes_cluster_resolver",
    "tf.distribute.cluster_resolver: ClusterResolver KubernetesClusterResolver",
)
borrow(
    "tf.python.distribute.cluster_resolver.slurm_cluster_resolver",
    "tf.distribute.cluster_resolver: ClusterResolver SlurmClusterResolver; tf.train: ClusterSpec",
)
borrow(
    "tf.python.distribute.cluster_resolver.tfconfig_cluster_resolver",
    "tf.distribute.cluster_resolver: ClusterResolver TFConfigClusterResolver; tf.train: "
    "ClusterSpec",
)
borrow(
    "tf.python.distribute.cluster_resolver.tpu_cluster_resolver",
    "tf.distribute.cluster_resolver: ClusterResolver TPUClusterResolver",
)
borrow(
    "tf.python.distribute.collective_all_reduce_strategy",
    "tf.distribute.experimental: CollectiveAllReduceStrategyV1=MultiWorkerMirroredStrategy; "
    "tf.distribute.cluster_resolver: SimpleClusterResolver TFConfigClusterResolver",
)
borrow(
    "tf.python.distribute.cross_device_ops",
    "tf.distribute.experimental: CollectiveCommunication; tf.distribute: CrossDeviceOps "
    "HierarchicalCopyAllReduce NcclAllReduce ReductionToOneDevice",
)
borrow("tf.python.distribute.cross_device_utils", "")
borrow("tf.python.distribute.device_util", "")
borrow("tf.python.distribute.distribute_config", "")
borrow("tf.python.distribute.distribute_coordinator", "")
borrow("tf.python.distribute.distribute_coordinator_context", "")
borrow(
    "tf.python.distribute.distribute_lib",
    "tf.distribute: InputContext InputReplicationMode ReplicaContext "
    "StrategyExtendedV1=StrategyExtended StrategyV1=Strategy get_loss_reduction",
)
borrow(
    "tf.python.distribute.distribution_strategy_context",
    "tf.distribute: experimental_set_strategy get_distribution_strategy=get_strategy "
    "get_replica_context get_strategy has_distribution_strategy=has_strategy has_strategy "
    "in_cross_replica_context",
)
borrow("tf.python.distribute.estimator_training", "")
borrow("tf.python.distribute.experimental", "")
borrow("tf.python.distribute.input_lib", "")
borrow("tf.python.distribute.input_ops", "")
borrow(
    "tf.python.distribute.mirrored_strategy",
    "tf.distribute: MirroredStrategyV1=MirroredStrategy; tf.distribute.cluster_resolver: "
    "TFConfigClusterResolver",
)
borrow("tf.python.distribute.multi_worker_util", "")
borrow("tf.python.distribute.numpy_dataset", "")
borrow(
    "tf.python.distribute.one_device_strategy",
    "tf.distribute: OneDeviceStrategyV1=OneDeviceStrategy",
)
borrow(
    "tf.python.distribute.parameter_server_strategy",
    "tf.distribute.experimental: ParameterServerStrategyV1=ParameterServerStrategy; "
    "tf.distribute.cluster_resolver: SimpleClusterResolver TFConfigClusterResolver",
)
borrow("tf.python.distribute.reduce_util", "tf.distribute: ReduceOp")
borrow("tf.python.distribute.shared_variable_creator", "")
borrow("tf.python.distribute.step_fn", "")
borrow("tf.python.distribute.summary_op_util", "")
borrow(
    "tf.python.distribute.tpu_strategy",
    "tf.distribute.cluster_resolver: TPUClusterResolver; tf.distribute.experimental: "
    "TPUStrategyV1=TPUStrategy",
)
borrow("tf.python.distribute.values", "")
borrow("tf.python.eager", "")
borrow("tf.python.eager.backprop", "tf: GradientTape UnconnectedGradients")
borrow(
    "tf.python.eager.context",
    "tf.config.experimental: VirtualDeviceConfiguration; tf: executing_eagerly; tf.experimental: "
    "function_executor_type; tf.debugging: get_log_device_placement set_log_device_placement; "
    "tf.config: list_devices=experimental_list_devices",
)
borrow("tf.python.eager.core", "")
borrow(
    "tf.python.eager.def_function",
    "tf: function; tf.config: run_functions_eagerly=experimental_run_functions_eagerly",
)
borrow("tf.python.eager.execute", "")
borrow("tf.python.eager.execution_callbacks", "")
borrow("tf.python.eager.executor", "")
borrow("tf.python.eager.function", "")
borrow("tf.python.eager.graph_only_ops", "")
borrow("tf.python.eager.imperative_grad", "tf: UnconnectedGradients")
borrow("tf.python.eager.lift_to_graph", "")
borrow("tf.python.eager.monitoring", "")
borrow("tf.python.eager.profiler", "")
borrow(
    "tf.python.eager.remote",
    "tf.train: ServerDef; tf.config: connect_to_cluster=experimental_connect_to_cluster "
    "connect_to_remote_host=experimental_connect_to_host",
)
borrow("tf.python.eager.tape", "")
borrow("tf.python.eager.wrap_function", "tf: wrap_function")
borrow("tf.python.estimator", "")
borrow("tf.python.estimator.canned", "")
borrow("tf.python.estimator.canned.head", "tf.estimator: ModeKeys")
borrow("tf.python.estimator.canned.metric_keys", "")
borrow("tf.python.estimator.canned.optimizers", "")
borrow(
    "tf.python.estimator.estimator", "tf.estimator: Estimator ModeKeys VocabInfo WarmStartSettings"
)
borrow(
    "tf.python.estimator.estimator_lib",
    "tf.estimator: BaselineClassifier BaselineEstimator BaselineRegressor BinaryClassHead "
    "BoostedTreesClassifier BoostedTreesRegressor DNNClassifier DNNEstimator "
    "DNNLinearCombinedClassifier DNNLinearCombinedEstimator DNNLinearCombinedRegressor "
    "DNNRegressor Estimator EstimatorSpec EvalSpec Exporter FinalExporter Head LatestExporter "
    "LinearClassifier LinearEstimator LinearRegressor LogisticRegressionHead ModeKeys "
    "MultiClassHead MultiHead MultiLabelHead PoissonRegressionHead RegressionHead RunConfig "
    "TrainSpec VocabInfo WarmStartSettings add_metrics classifier_parse_example_spec "
    "regressor_parse_example_spec train_and_evaluate; tf.estimator.experimental: "
    "KMeansClustering=KMeans call_logit_fn dnn_logit_fn_builder linear_logit_fn_builder "
    "make_early_stopping_hook stop_if_higher_hook stop_if_lower_hook stop_if_no_decrease_hook "
    "stop_if_no_increase_hook; tf.estimator.tpu: TPUEstimator",
)
borrow("tf.python.estimator.export", "")
borrow(
    "tf.python.estimator.export.export",
    "tf.estimator.export: ServingInputReceiver TensorServingInputReceiver "
    "build_parsing_serving_input_receiver_fn build_raw_serving_input_receiver_fn; "
    "tf.estimator.experimental: build_raw_supervised_input_receiver_fn",
)
borrow(
    "tf.python.estimator.export.export_lib",
    "tf.estimator.export: ClassificationOutput ExportOutput PredictOutput RegressionOutput "
    "ServingInputReceiver TensorServingInputReceiver build_parsing_serving_input_receiver_fn "
    "build_raw_serving_input_receiver_fn; tf.estimator.experimental: "
    "build_raw_supervised_input_receiver_fn",
)
borrow(
    "tf.python.estimator.export.export_output",
    "tf.estimator.export: ClassificationOutput ExportOutput PredictOutput RegressionOutput",
)
borrow("tf.python.estimator.inputs", "")
borrow("tf.python.estimator.inputs.numpy_io", "tf.estimator.inputs: numpy_input_fn")
borrow("tf.python.estimator.inputs.pandas_io", "tf.estimator.inputs: pandas_input_fn")
borrow("tf.python.estimator.inputs.queues", "")
borrow("tf.python.estimator.inputs.queues.feeding_functions", "")
borrow("tf.python.estimator.inputs.queues.feeding_queue_runner", "")
borrow(
    "tf.python.estimator.model_fn",
    "tf.estimator: EstimatorSpec ModeKeys; tf.keras.metrics: Metric; tf.estimator.experimental: "
    "call_logit_fn",
)
borrow("tf.python.estimator.run_config", "tf.estimator: RunConfig")
borrow("tf.python.feature_column", "")
borrow("tf.python.feature_column.dense_features", "tf.keras.layers: DenseFeatures")
borrow("tf.python.feature_column.dense_features_v2", "")
borrow(
    "tf.python.feature_column.feature_column",
    "tf.feature_column: input_layer linear_model make_parse_example_spec",
)
borrow(
    "tf.python.feature_column.feature_column_lib",
    "tf.keras.layers: DenseFeatures Layer; tf.keras.experimental: SequenceFeatures; "
    "tf.feature_column: bucketized_column categorical_column_with_hash_bucket "
    "categorical_column_with_identity categorical_column_with_vocabulary_file "
    "categorical_column_with_vocabulary_list crossed_column embedding_column indicator_column "
    "input_layer linear_model make_parse_example_spec numeric_column "
    "sequence_categorical_column_with_hash_bucket sequence_categorical_column_with_identity "
    "sequence_categorical_column_with_vocabulary_file "
    "sequence_categorical_column_with_vocabulary_list sequence_numeric_column "
    "shared_embedding_columns weighted_categorical_column",
)
borrow(
    "tf.python.feature_column.feature_column_v2",
    "tf.keras.layers: Layer; tf.feature_column: bucketized_column "
    "categorical_column_with_hash_bucket categorical_column_with_identity "
    "categorical_column_with_vocabulary_file categorical_column_with_vocabulary_list "
    "crossed_column embedding_column indicator_column numeric_column shared_embedding_columns "
    "weighted_categorical_column",
)
borrow(
    "tf.python.feature_column.sequence_feature_column",
    "tf.keras.experimental: SequenceFeatures; tf.feature_column: "
    "sequence_categorical_column_with_hash_bucket sequence_categorical_column_with_identity "
    "sequence_categorical_column_with_vocabulary_file "
    "sequence_categorical_column_with_vocabulary_list sequence_numeric_column",
)
borrow("tf.python.feature_column.serialization", "")
borrow("tf.python.feature_column.utils", "")
borrow("tf.python.framework", "")
borrow("tf.python.framework.auto_control_deps", "")
borrow("tf.python.framework.c_api_util", "")
borrow("tf.python.framework.common_shapes", "")
borrow("tf.python.framework.composite_tensor", "")
borrow("tf.python.framework.composite_tensor_utils", "")
borrow(
    "tf.python.framework.config",
    "tf.config.experimental: get_device_policy get_memory_growth get_synchronous_execution "
    "get_virtual_device_configuration get_visible_devices list_logical_devices "
    "list_physical_devices set_device_policy set_memory_growth set_synchronous_execution "
    "set_virtual_device_configuration set_visible_devices; tf.config.threading: "
    "get_inter_op_parallelism_threads get_intra_op_parallelism_threads "
    "set_inter_op_parallelism_threads set_intra_op_parallelism_threads; tf.config.optimizer: "
    "get_optimizer_experimental_options=get_experimental_options get_optimizer_jit=get_jit "
    "set_optimizer_experimental_options=set_experimental_options set_optimizer_jit=set_jit; "
    "tf.config: get_soft_device_placement set_soft_device_placement",
)
borrow("tf.python.framework.constant_op", "tf: constant_v1=constant")
borrow("tf.python.framework.convert_to_constants", "tf.train: export_meta_graph")
borrow("tf.python.framework.cpp_shape_inference_pb2", "")
borrow("tf.python.framework.device", "tf: DeviceSpec")
borrow("tf.python.framework.device_spec", "tf: DeviceSpecV1=DeviceSpec")
borrow(
    "tf.python.framework.dtypes",
    "tf: DType as_dtype bfloat16 bool complex128 complex64 double float16 float32 float64 half "
    "int16 int32 int64 int8 qint16 qint32 qint8 quint16 quint8 resource string uint16 uint32 "
    "uint64 uint8 variant",
)
borrow("tf.python.framework.error_interpolation", "")
borrow(
    "tf.python.framework.errors",
    "tf.errors: AbortedError AlreadyExistsError CancelledError DataLossError "
    "DeadlineExceededError FailedPreconditionError InternalError InvalidArgumentError "
    "NotFoundError OutOfRangeError PermissionDeniedError ResourceExhaustedError "
    "UnauthenticatedError UnavailableError UnimplementedError UnknownError "
    "error_code_from_exception_type exception_type_from_error_code "
    "raise_exception_on_not_ok_status; tf: OpError",
)
borrow(
    "tf.python.framework.errors_impl",
    "tf.errors: AbortedError AlreadyExistsError CancelledError DataLossError "
    "DeadlineExceededError FailedPreconditionError InternalError InvalidArgumentError "
    "NotFoundError OutOfRangeError PermissionDeniedError ResourceExhaustedError "
    "UnauthenticatedError UnavailableError UnimplementedError UnknownError "
    "error_code_from_exception_type exception_type_from_error_code "
    "raise_exception_on_not_ok_status; tf: OpError",
)
borrow("tf.python.framework.fast_tensor_util", "")
borrow(
    "tf.python.framework.framework_lib",
    "tf: DType DeviceSpec Dimension Graph GraphKeys IndexedSlices NoGradient NotDifferentiable "
    "Operation RegisterGradient SparseTensor SparseTensorValue Tensor TensorShape "
    "add_to_collection add_to_collections as_dtype bfloat16 bool complex128 complex64 container "
    "control_dependencies convert_to_tensor convert_to_tensor_or_indexed_slices "
    "convert_to_tensor_or_sparse_tensor device double float16 float32 float64 get_collection "
    "get_collection_ref get_default_graph get_seed half import_graph_def int16 int32 int64 int8 "
    "load_file_system_library load_library load_op_library make_ndarray make_tensor_proto "
    "name_scope op_scope qint16 qint32 qint8 quint16 quint8 register_tensor_conversion_function "
    "reset_default_graph resource set_random_seed string uint16 uint32 uint64 uint8 variant",
)
borrow("tf.python.framework.func_graph", "")
borrow("tf.python.framework.function", "")
borrow("tf.python.framework.function_def_to_graph", "")
borrow("tf.python.framework.graph_io", "tf.io: write_graph")
borrow("tf.python.framework.graph_to_function_def", "")
borrow(
    "tf.python.framework.graph_util",
    "tf.graph_util: convert_variables_to_constants extract_sub_graph must_run_on_cpu "
    "remove_training_nodes tensor_shape_from_node_def_name",
)
borrow(
    "tf.python.framework.graph_util_impl",
    "tf.graph_util: convert_variables_to_constants extract_sub_graph must_run_on_cpu "
    "remove_training_nodes tensor_shape_from_node_def_name",
)
borrow(
    "tf.python.framework.importer", "tf.contrib.framework: deprecated_args; tf: import_graph_def"
)
borrow(
    "tf.python.framework.indexed_slices",
    "tf: IndexedSlices IndexedSlicesSpec convert_to_tensor_or_indexed_slices",
)
borrow("tf.python.framework.kernels", "")
borrow(
    "tf.python.framework.load_library", "tf: load_file_system_library load_library load_op_library"
)
borrow("tf.python.framework.meta_graph", "")
borrow("tf.python.framework.op_callbacks", "")
borrow("tf.python.framework.op_def_library", "")
borrow("tf.python.framework.op_def_registry", "")
borrow(
    "tf.python.framework.ops",
    "tf: Graph GraphKeys IndexedSlices NoGradient NotDifferentiable Operation RegisterGradient "
    "Tensor add_to_collection add_to_collections container control_dependencies convert_to_tensor"
    " convert_to_tensor_or_indexed_slices device disable_eager_execution disable_tensor_equality "
    "enable_eager_execution enable_tensor_equality get_collection get_collection_ref "
    "get_default_graph get_default_session init_scope name_scope no_gradient op_scope "
    "register_tensor_conversion_function reset_default_graph; tf.contrib.framework: "
    "deprecated_args prepend_name_scope strip_name_scope",
)
borrow("tf.python.framework.random_seed", "tf: get_seed set_random_seed")
borrow("tf.python.framework.registry", "")
borrow(
    "tf.python.framework.smart_cond",
    "tf.contrib.framework: smart_case smart_cond smart_constant_value",
)
borrow(
    "tf.python.framework.sparse_tensor",
    "tf: SparseTensor SparseTensorSpec SparseTensorValue convert_to_tensor_or_sparse_tensor",
)
borrow("tf.python.framework.tensor_conversion_registry", "tf: register_tensor_conversion_function")
borrow("tf.python.framework.tensor_like", "")
borrow(
    "tf.python.framework.tensor_shape",
    "tf: Dimension TensorShape dimension_at_index dimension_value disable_v2_tensorshape "
    "enable_v2_tensorshape",
)
borrow("tf.python.framework.tensor_spec", "tf.contrib.framework: BoundedTensorSpec; tf: TensorSpec")
borrow(
    "tf.python.framework.tensor_util",
    "tf: MakeNdarray=make_ndarray constant_value=get_static_value is_tensor make_tensor_proto",
)
borrow(
    "tf.python.framework.test_util",
    "tf.test: TensorFlowTestCase=TestCase assert_equal_graph_def_v1=assert_equal_graph_def "
    "create_local_cluster gpu_device_name is_gpu_available",
)
borrow("tf.python.framework.traceable_stack", "")
borrow("tf.python.framework.type_spec", "tf: TypeSpec")
borrow("tf.python.framework.versions", "")
borrow("tf.python.grappler", "")
borrow("tf.python.grappler.cluster", "")
borrow("tf.python.grappler.tf_optimizer", "")
borrow("tf.python.keras", "tf.keras: Input Model Sequential")
borrow(
    "tf.python.keras.activations",
    "tf.keras.activations: deserialize elu exponential get hard_sigmoid linear relu selu "
    "serialize sigmoid softmax softplus softsign tanh; tf.keras.utils: deserialize_keras_object "
    "serialize_keras_object",
)
borrow(
    "tf.python.keras.applications",
    "tf.keras.applications: DenseNet121 DenseNet169 DenseNet201 InceptionResNetV2 InceptionV3 "
    "MobileNet MobileNetV2 NASNetLarge NASNetMobile ResNet101 ResNet101V2 ResNet152 ResNet152V2 "
    "ResNet50 ResNet50V2 VGG16 VGG19 Xception; tf.keras.applications.imagenet_utils: "
    "decode_predictions preprocess_input",
)
borrow(
    "tf.python.keras.applications.densenet",
    "tf.keras.applications: DenseNet121 DenseNet169 DenseNet201; tf.keras.applications.densenet: "
    "decode_predictions preprocess_input",
)
borrow(
    "tf.python.keras.applications.imagenet_utils",
    "tf.keras.applications.imagenet_utils: decode_predictions preprocess_input",
)
borrow(
    "tf.python.keras.applications.inception_resnet_v2",
    "tf.keras.applications: InceptionResNetV2; tf.keras.applications.inception_resnet_v2: "
    "decode_predictions preprocess_input",
)
borrow(
    "tf.python.keras.applications.inception_v3",
    "tf.keras.applications: InceptionV3; tf.keras.applications.inception_v3: decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.python.keras.applications.mobilenet",
    "tf.keras.applications: MobileNet; tf.keras.applications.mobilenet: decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.python.keras.applications.mobilenet_v2",
    "tf.keras.applications: MobileNetV2; tf.keras.applications.mobilenet_v2: decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.python.keras.applications.nasnet",
    "tf.keras.applications: NASNetLarge NASNetMobile; tf.keras.applications.nasnet: "
    "decode_predictions preprocess_input",
)
borrow(
    "tf.python.keras.applications.resnet",
    "tf.keras.applications: ResNet101 ResNet152 ResNet50; tf.keras.applications.resnet: "
    "decode_predictions preprocess_input",
)
borrow(
    "tf.python.keras.applications.resnet_v2",
    "tf.keras.applications: ResNet101V2 ResNet152V2 ResNet50V2; tf.keras.applications.resnet_v2: "
    "decode_predictions preprocess_input",
)
borrow(
    "tf.python.keras.applications.vgg16",
    "tf.keras.applications: VGG16; tf.keras.applications.vgg16: decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.python.keras.applications.vgg19",
    "tf.keras.applications: VGG19; tf.keras.applications.vgg19: decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.python.keras.applications.xception",
    "tf.keras.applications: Xception; tf.keras.applications.xception: decode_predictions "
    "preprocess_input",
)
borrow(
    "tf.python.keras.backend",
    "tf.keras.backend: abs all any arange argmax argmin backend batch_dot batch_flatten "
    "batch_get_value batch_normalization batch_set_value bias_add binary_crossentropy cast "
    "cast_to_floatx categorical_crossentropy clear_session clip concatenate constant conv1d "
    "conv2d conv2d_transpose conv3d cos count_params ctc_batch_cost ctc_decode "
    "ctc_label_dense_to_sparse cumprod cumsum dot dropout dtype elu epsilon equal eval exp "
    "expand_dims eye flatten floatx foldl foldr function gather get_session get_uid get_value "
    "gradients greater greater_equal hard_sigmoid image_data_format in_test_phase in_top_k "
    "in_train_phase int_shape is_sparse l2_normalize learning_phase learning_phase_scope less "
    "less_equal local_conv1d local_conv2d log manual_variable_initialization map_fn max maximum "
    "mean min minimum moving_average_update ndim normalize_batch_in_training not_equal one_hot "
    "ones ones_like permute_dimensions placeholder pool2d pool3d pow print_tensor prod "
    "random_binomial random_normal random_normal_variable random_uniform random_uniform_variable "
    "relu repeat repeat_elements reset_uids reshape resize_images resize_volumes reverse rnn "
    "round separable_conv2d set_epsilon set_floatx set_image_data_format set_learning_phase "
    "set_session set_value shape sigmoid sign sin softmax softplus softsign "
    "sparse_categorical_crossentropy spatial_2d_padding spatial_3d_padding sqrt square squeeze "
    "stack std stop_gradient sum switch tanh temporal_padding tile to_dense transpose "
    "truncated_normal update update_add update_sub var variable zeros zeros_like",
)
borrow(
    "tf.python.keras.backend_config",
    "tf.keras.backend: epsilon floatx image_data_format set_epsilon set_floatx "
    "set_image_data_format",
)
borrow(
    "tf.python.keras.callbacks",
    "tf.keras.callbacks: BaseLogger CSVLogger Callback EarlyStopping History LambdaCallback "
    "LearningRateScheduler ModelCheckpoint ProgbarLogger ReduceLROnPlateau RemoteMonitor "
    "TerminateOnNaN; tf.keras.utils: Progbar Sequence",
)
borrow("tf.python.keras.callbacks_v1", "tf.keras.callbacks: TensorBoard")
borrow(
    "tf.python.keras.constraints",
    "tf.keras.constraints: Constraint MaxNorm MinMaxNorm NonNeg RadialConstraint UnitNorm "
    "deserialize get max_norm maxnorm=MaxNorm min_max_norm non_neg nonneg=NonNeg "
    "radial_constraint serialize unit_norm unitnorm=UnitNorm; tf.keras.utils: "
    "deserialize_keras_object serialize_keras_object",
)
borrow("tf.python.keras.datasets", "")
borrow(
    "tf.python.keras.datasets.boston_housing",
    "tf.keras.utils: get_file; tf.keras.datasets.boston_housing: load_data",
)
borrow("tf.python.keras.datasets.cifar", "")
borrow(
    "tf.python.keras.datasets.cifar10",
    "tf.keras.utils: get_file; tf.keras.datasets.cifar10: load_data",
)
borrow(
    "tf.python.keras.datasets.cifar100",
    "tf.keras.utils: get_file; tf.keras.datasets.cifar100: load_data",
)
borrow(
    "tf.python.keras.datasets.fashion_mnist",
    "tf.keras.utils: get_file; tf.keras.datasets.fashion_mnist: load_data",
)
borrow(
    "tf.python.keras.datasets.imdb",
    "tf.keras.utils: get_file; tf.keras.datasets.imdb: get_word_index load_data",
)
borrow(
    "tf.python.keras.datasets.mnist", "tf.keras.utils: get_file; tf.keras.datasets.mnist: load_data"
)
borrow(
    "tf.python.keras.datasets.reuters",
    "tf.keras.utils: get_file; tf.keras.datasets.reuters: get_word_index load_data",
)
borrow("tf.python.keras.distribute", "")
borrow("tf.python.keras.distribute.distributed_training_utils", "")
borrow("tf.python.keras.distribute.multi_worker_training_state", "")
borrow(
    "tf.python.keras.engine",
    "tf.keras: Input; tf.keras.layers: InputLayer Layer; tf.layers: InputSpec; tf.keras.utils: "
    "get_source_inputs",
)
borrow(
    "tf.python.keras.engine.base_layer",
    "tf.layers: InputSpec; tf.keras.layers: Layer; tf.keras.utils: serialize_keras_object",
)
borrow("tf.python.keras.engine.base_layer_utils", "")
borrow("tf.python.keras.engine.data_adapter", "")
borrow("tf.python.keras.engine.input_layer", "tf.keras: Input; tf.keras.layers: InputLayer")
borrow("tf.python.keras.engine.input_spec", "tf.layers: InputSpec")
borrow("tf.python.keras.engine.network", "")
borrow("tf.python.keras.engine.node", "")
borrow("tf.python.keras.engine.partial_batch_padding_handler", "")
borrow("tf.python.keras.engine.sequential", "tf.keras: Sequential")
borrow("tf.python.keras.engine.training", "tf.keras: Model")
borrow("tf.python.keras.engine.training_arrays", "")
borrow("tf.python.keras.engine.training_distributed", "tf.keras.utils: Progbar")
borrow("tf.python.keras.engine.training_eager", "tf: GradientTape")
borrow("tf.python.keras.engine.training_generator", "")
borrow("tf.python.keras.engine.training_utils", "")
borrow("tf.python.keras.engine.training_v2", "")
borrow("tf.python.keras.engine.training_v2_utils", "")
borrow("tf.python.keras.estimator", "tf.keras.estimator: model_to_estimator")
borrow(
    "tf.python.keras.initializers",
    "tf.keras.initializers: Constant Identity Initializer Ones Orthogonal RandomNormal "
    "RandomUniform TruncatedNormal VarianceScaling Zeros deserialize get normal random_normal "
    "random_uniform serialize truncated_normal uniform; tf: "
    "GlorotNormal=glorot_normal_initializer GlorotUniform=glorot_uniform_initializer "
    "TFRandomNormal=random_normal_initializer TFRandomUniform=random_uniform_initializer "
    "TFTruncatedNormal=truncated_normal_initializer one=ones_initializer zero=zeros_initializer; "
    "tf.initializers: constant glorot_normal glorot_uniform he_normal he_uniform identity "
    "lecun_normal lecun_uniform ones orthogonal zeros; tf.keras.utils: deserialize_keras_object "
    "serialize_keras_object",
)
borrow(
    "tf.python.keras.layers",
    "tf.keras.layers: AbstractRNNCell Activation ActivityRegularization Add AdditiveAttention "
    "AlphaDropout Attention Average AveragePooling1D AveragePooling2D AveragePooling3D AvgPool1D "
    "AvgPool2D AvgPool3D BatchNormalization Bidirectional Concatenate Conv1D Conv2D "
    "Conv2DTranspose Conv3D Conv3DTranspose ConvLSTM2D Convolution1D Convolution2D "
    "Convolution2DTranspose Convolution3D Convolution3DTranspose Cropping1D Cropping2D Cropping3D"
    " CuDNNGRU CuDNNLSTM Dense DepthwiseConv2D Dot Dropout ELU Embedding Flatten GRU GRUCell "
    "GaussianDropout GaussianNoise GlobalAveragePooling1D GlobalAveragePooling2D "
    "GlobalAveragePooling3D GlobalAvgPool1D GlobalAvgPool2D GlobalAvgPool3D GlobalMaxPool1D "
    "GlobalMaxPool2D GlobalMaxPool3D GlobalMaxPooling1D GlobalMaxPooling2D GlobalMaxPooling3D "
    "InputLayer LSTM LSTMCell Lambda Layer LayerNormalization LeakyReLU LocallyConnected1D "
    "LocallyConnected2D Masking MaxPool1D MaxPool2D MaxPool3D MaxPooling1D MaxPooling2D "
    "MaxPooling3D Maximum Minimum Multiply PReLU Permute RNN ReLU RepeatVector Reshape "
    "SeparableConv1D SeparableConv2D SeparableConvolution1D SeparableConvolution2D SimpleRNN "
    "SimpleRNNCell Softmax SpatialDropout1D SpatialDropout2D SpatialDropout3D StackedRNNCells "
    "Subtract ThresholdedReLU TimeDistributed UpSampling1D UpSampling2D UpSampling3D Wrapper "
    "ZeroPadding1D ZeroPadding2D ZeroPadding3D add average concatenate deserialize dot maximum "
    "minimum multiply serialize subtract; tf.keras: Input; tf.layers: InputSpec; "
    "tf.keras.experimental: PeepholeLSTMCell",
)
borrow(
    "tf.python.keras.layers.advanced_activations",
    "tf.keras.layers: ELU Layer LeakyReLU PReLU ReLU Softmax ThresholdedReLU; tf.layers: InputSpec",
)
borrow(
    "tf.python.keras.layers.convolutional",
    "tf.keras.layers: AveragePooling1D AveragePooling2D AveragePooling3D Conv1D Conv2D "
    "Conv2DTranspose Conv3D Conv3DTranspose Convolution1D Convolution2D Convolution2DTranspose "
    "Convolution3D Convolution3DTranspose Cropping1D Cropping2D Cropping3D "
    "Deconv2D=Conv2DTranspose Deconv3D=Conv3DTranspose Deconvolution2D=Conv2DTranspose "
    "Deconvolution3D=Conv3DTranspose DepthwiseConv2D Layer MaxPooling1D MaxPooling2D MaxPooling3D"
    " SeparableConv1D SeparableConv2D SeparableConvolution1D SeparableConvolution2D UpSampling1D "
    "UpSampling2D UpSampling3D ZeroPadding1D ZeroPadding2D ZeroPadding3D; tf.layers: InputSpec",
)
borrow(
    "tf.python.keras.layers.convolutional_recurrent",
    "tf.keras.layers: ConvLSTM2D Layer RNN; tf.layers: InputSpec",
)
borrow(
    "tf.python.keras.layers.core",
    "tf.keras.layers: Activation ActivityRegularization Dense Dropout Flatten Lambda Layer "
    "Masking Permute RepeatVector Reshape SpatialDropout1D SpatialDropout2D SpatialDropout3D; "
    "tf.layers: InputSpec",
)
borrow(
    "tf.python.keras.layers.cudnn_recurrent",
    "tf.keras.layers: CuDNNGRU CuDNNLSTM RNN; tf.layers: InputSpec",
)
borrow(
    "tf.python.keras.layers.dense_attention", "tf.keras.layers: AdditiveAttention Attention Layer"
)
borrow("tf.python.keras.layers.embeddings", "tf.keras.layers: Embedding Layer")
borrow("tf.python.keras.layers.kernelized", "")
borrow(
    "tf.python.keras.layers.local",
    "tf.layers: InputSpec; tf.keras.layers: Layer LocallyConnected1D LocallyConnected2D",
)
borrow(
    "tf.python.keras.layers.merge",
    "tf.keras.layers: Add Average Concatenate Dot Layer Maximum Minimum Multiply Subtract add "
    "average concatenate dot maximum minimum multiply subtract",
)
borrow(
    "tf.python.keras.layers.noise",
    "tf.keras.layers: AlphaDropout GaussianDropout GaussianNoise Layer",
)
borrow(
    "tf.python.keras.layers.normalization",
    "tf.keras.layers: BatchNormalization Layer LayerNormalization; tf.layers: InputSpec",
)
borrow("tf.python.keras.layers.normalization_v2", "")
borrow(
    "tf.python.keras.layers.pooling",
    "tf.keras.layers: AveragePooling1D AveragePooling2D AveragePooling3D AvgPool1D AvgPool2D "
    "AvgPool3D GlobalAveragePooling1D GlobalAveragePooling2D GlobalAveragePooling3D "
    "GlobalAvgPool1D GlobalAvgPool2D GlobalAvgPool3D GlobalMaxPool1D GlobalMaxPool2D "
    "GlobalMaxPool3D GlobalMaxPooling1D GlobalMaxPooling2D GlobalMaxPooling3D Layer MaxPool1D "
    "MaxPool2D MaxPool3D MaxPooling1D MaxPooling2D MaxPooling3D; tf.layers: InputSpec",
)
borrow(
    "tf.python.keras.layers.recurrent",
    "tf.keras.layers: AbstractRNNCell GRU GRUCell LSTM LSTMCell Layer RNN SimpleRNN SimpleRNNCell"
    " StackedRNNCells; tf.layers: InputSpec; tf.keras.experimental: PeepholeLSTMCell",
)
borrow("tf.python.keras.layers.recurrent_v2", "tf.layers: InputSpec")
borrow("tf.python.keras.layers.rnn_cell_wrapper_v2", "tf.keras.layers: AbstractRNNCell")
borrow(
    "tf.python.keras.layers.serialization",
    "tf.keras.layers: AbstractRNNCell Activation ActivityRegularization Add AdditiveAttention "
    "AlphaDropout Attention Average AveragePooling1D AveragePooling2D AveragePooling3D AvgPool1D "
    "AvgPool2D AvgPool3D BatchNormalization Bidirectional Concatenate Conv1D Conv2D "
    "Conv2DTranspose Conv3D Conv3DTranspose ConvLSTM2D Convolution1D Convolution2D "
    "Convolution2DTranspose Convolution3D Convolution3DTranspose Cropping1D Cropping2D Cropping3D"
    " CuDNNGRU CuDNNLSTM Deconv2D=Conv2DTranspose Deconv3D=Conv3DTranspose "
    "Deconvolution2D=Conv2DTranspose Deconvolution3D=Conv3DTranspose Dense DepthwiseConv2D Dot "
    "Dropout ELU Embedding Flatten GRU GRUCell GaussianDropout GaussianNoise "
    "GlobalAveragePooling1D GlobalAveragePooling2D GlobalAveragePooling3D GlobalAvgPool1D "
    "GlobalAvgPool2D GlobalAvgPool3D GlobalMaxPool1D GlobalMaxPool2D GlobalMaxPool3D "
    "GlobalMaxPooling1D GlobalMaxPooling2D GlobalMaxPooling3D InputLayer LSTM LSTMCell Lambda "
    "Layer LayerNormalization LeakyReLU LocallyConnected1D LocallyConnected2D Masking MaxPool1D "
    "MaxPool2D MaxPool3D MaxPooling1D MaxPooling2D MaxPooling3D Maximum Minimum Multiply PReLU "
    "Permute RNN ReLU RepeatVector Reshape SeparableConv1D SeparableConv2D SeparableConvolution1D"
    " SeparableConvolution2D SimpleRNN SimpleRNNCell Softmax SpatialDropout1D SpatialDropout2D "
    "SpatialDropout3D StackedRNNCells Subtract ThresholdedReLU TimeDistributed UpSampling1D "
    "UpSampling2D UpSampling3D Wrapper ZeroPadding1D ZeroPadding2D ZeroPadding3D add average "
    "concatenate deserialize dot maximum minimum multiply serialize subtract; tf.keras: Input; "
    "tf.layers: InputSpec; tf.keras.experimental: PeepholeLSTMCell; tf.keras.utils: "
    "deserialize_keras_object",
)
borrow(
    "tf.python.keras.layers.wrappers",
    "tf.keras.layers: Bidirectional Layer TimeDistributed Wrapper; tf.layers: InputSpec",
)
borrow(
    "tf.python.keras.losses",
    "tf.keras.losses: BinaryCrossentropy CategoricalCrossentropy CategoricalHinge "
    "CosineSimilarity Hinge Huber KLD KLDivergence LogCosh Loss MAE MAPE MSE MSLE "
    "MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredError MeanSquaredLogarithmicError "
    "Poisson SparseCategoricalCrossentropy SquaredHinge binary_crossentropy "
    "categorical_crossentropy categorical_hinge cosine_proximity cosine_similarity deserialize "
    "get hinge kld kullback_leibler_divergence logcosh mae mape mean_absolute_error "
    "mean_absolute_percentage_error mean_squared_error mean_squared_logarithmic_error mse msle "
    "poisson serialize sparse_categorical_crossentropy squared_hinge; tf.keras.utils: "
    "deserialize_keras_object serialize_keras_object",
)
borrow(
    "tf.python.keras.metrics",
    "tf.keras.metrics: AUC Accuracy BinaryAccuracy BinaryCrossentropy CategoricalAccuracy "
    "CategoricalCrossentropy CategoricalHinge CosineSimilarity FalseNegatives FalsePositives "
    "Hinge KLDivergence LogCoshError Mean MeanAbsoluteError MeanAbsolutePercentageError MeanIoU "
    "MeanRelativeError MeanSquaredError MeanSquaredLogarithmicError MeanTensor Metric Poisson "
    "Precision Recall RootMeanSquaredError SensitivityAtSpecificity SparseCategoricalAccuracy "
    "SparseCategoricalCrossentropy SparseTopKCategoricalAccuracy SpecificityAtSensitivity "
    "SquaredHinge Sum TopKCategoricalAccuracy TrueNegatives TruePositives binary_accuracy "
    "categorical_accuracy deserialize get serialize sparse_categorical_accuracy "
    "sparse_top_k_categorical_accuracy top_k_categorical_accuracy; tf.keras.layers: Layer; "
    "tf.keras.losses: MAE MAPE MSE MSLE binary_crossentropy categorical_crossentropy "
    "categorical_hinge cosine_proximity cosine_similarity hinge kullback_leibler_divergence "
    "logcosh mae mape mean_absolute_error mean_absolute_percentage_error mean_squared_error "
    "mean_squared_logarithmic_error mse msle poisson sparse_categorical_crossentropy "
    "squared_hinge; tf.keras.utils: deserialize_keras_object serialize_keras_object",
)
borrow("tf.python.keras.mixed_precision", "")
borrow(
    "tf.python.keras.mixed_precision.experimental",
    "tf.keras.mixed_precision.experimental: LossScaleOptimizer Policy global_policy set_policy",
)
borrow("tf.python.keras.mixed_precision.experimental.autocast_variable", "")
borrow(
    "tf.python.keras.mixed_precision.experimental.loss_scale_optimizer",
    "tf.keras.mixed_precision.experimental: LossScaleOptimizer",
)
borrow(
    "tf.python.keras.mixed_precision.experimental.policy",
    "tf.keras.mixed_precision.experimental: Policy global_policy set_policy",
)
borrow(
    "tf.python.keras.models",
    "tf.keras.utils: CustomObjectScope; tf.keras: Input Model Sequential; tf.keras.layers: "
    "InputLayer Layer; tf.keras.models: clone_model load_model model_from_config model_from_json "
    "model_from_yaml save_model",
)
borrow("tf.python.keras.ops", "")
borrow("tf.python.keras.optimizer_v2", "")
borrow("tf.python.keras.optimizer_v2.adadelta", "tf.keras.optimizers: Adadelta")
borrow("tf.python.keras.optimizer_v2.adagrad", "tf.keras.optimizers: Adagrad")
borrow("tf.python.keras.optimizer_v2.adam", "tf.keras.optimizers: Adam")
borrow("tf.python.keras.optimizer_v2.adamax", "tf.keras.optimizers: Adamax")
borrow("tf.python.keras.optimizer_v2.ftrl", "tf.keras.optimizers: Ftrl")
borrow("tf.python.keras.optimizer_v2.gradient_descent", "tf.keras.optimizers: SGD")
borrow(
    "tf.python.keras.optimizer_v2.learning_rate_schedule",
    "tf.keras.experimental: CosineDecay CosineDecayRestarts LinearCosineDecay "
    "NoisyLinearCosineDecay; tf.keras.optimizers.schedules: ExponentialDecay InverseTimeDecay "
    "LearningRateSchedule PiecewiseConstantDecay PolynomialDecay deserialize serialize",
)
borrow("tf.python.keras.optimizer_v2.nadam", "tf.keras.optimizers: Nadam")
borrow("tf.python.keras.optimizer_v2.optimizer_v2", "tf.keras.optimizers: OptimizerV2=Optimizer")
borrow("tf.python.keras.optimizer_v2.rmsprop", "tf.keras.optimizers: RMSProp=RMSprop RMSprop")
borrow(
    "tf.python.keras.optimizers",
    "tf.keras.optimizers: deserialize get serialize; tf.keras.utils: deserialize_keras_object "
    "serialize_keras_object",
)
borrow("tf.python.keras.premade", "")
borrow("tf.python.keras.premade.linear", "tf.keras.experimental: LinearModel")
borrow("tf.python.keras.premade.wide_deep", "tf.keras.experimental: WideDeepModel")
borrow("tf.python.keras.preprocessing", "")
borrow(
    "tf.python.keras.preprocessing.image",
    "tf.keras.preprocessing.image: DirectoryIterator ImageDataGenerator Iterator "
    "NumpyArrayIterator apply_affine_transform apply_brightness_shift apply_channel_shift "
    "array_to_img img_to_array load_img random_brightness random_channel_shift random_rotation "
    "random_shear random_shift random_zoom save_img",
)
borrow(
    "tf.python.keras.preprocessing.sequence",
    "tf.keras.preprocessing.sequence: TimeseriesGenerator make_sampling_table pad_sequences "
    "skipgrams",
)
borrow(
    "tf.python.keras.preprocessing.text",
    "tf.keras.preprocessing.text: Tokenizer hashing_trick one_hot text_to_word_sequence",
)
borrow(
    "tf.python.keras.regularizers",
    "tf.keras.regularizers: L1L2 Regularizer deserialize get l1 l1_l2 l2 serialize; "
    "tf.keras.utils: deserialize_keras_object serialize_keras_object",
)
borrow(
    "tf.python.keras.saving",
    "tf.keras.experimental: export_saved_model load_from_saved_model; tf.keras.models: load_model"
    " model_from_config model_from_json model_from_yaml save_model",
)
borrow("tf.python.keras.saving.hdf5_format", "")
borrow(
    "tf.python.keras.saving.model_config",
    "tf.keras.models: model_from_config model_from_json model_from_yaml",
)
borrow("tf.python.keras.saving.save", "tf.keras.models: load_model save_model")
borrow("tf.python.keras.saving.saved_model", "")
borrow("tf.python.keras.saving.saved_model.constants", "")
borrow("tf.python.keras.saving.saved_model.load", "tf.keras.utils: deserialize_keras_object")
borrow("tf.python.keras.saving.saved_model.save", "")
borrow("tf.python.keras.saving.saved_model.serialized_attributes", "")
borrow("tf.python.keras.saving.saved_model.utils", "")
borrow(
    "tf.python.keras.saving.saved_model_experimental",
    "tf.keras.experimental: export_saved_model load_from_saved_model; tf.keras.models: "
    "model_from_json",
)
borrow("tf.python.keras.saving.saving_utils", "")
borrow(
    "tf.python.keras.utils",
    "tf.keras.utils: CustomObjectScope GeneratorEnqueuer HDF5Matrix OrderedEnqueuer Progbar "
    "Sequence SequenceEnqueuer convert_all_kernels_in_model custom_object_scope "
    "deserialize_keras_object get_custom_objects get_file get_source_inputs model_to_dot "
    "multi_gpu_model normalize plot_model serialize_keras_object to_categorical",
)
borrow("tf.python.keras.utils.conv_utils", "")
borrow(
    "tf.python.keras.utils.data_utils",
    "tf.keras.utils: GeneratorEnqueuer OrderedEnqueuer Progbar Sequence SequenceEnqueuer "
    "get_file; tf.keras.experimental: terminate_keras_multiprocessing_pools",
)
borrow(
    "tf.python.keras.utils.generic_utils",
    "tf.keras.utils: CustomObjectScope Progbar custom_object_scope deserialize_keras_object "
    "get_custom_objects serialize_keras_object",
)
borrow("tf.python.keras.utils.io_utils", "tf.keras.utils: HDF5Matrix")
borrow(
    "tf.python.keras.utils.layer_utils",
    "tf.keras.utils: convert_all_kernels_in_model get_source_inputs",
)
borrow("tf.python.keras.utils.losses_utils", "")
borrow("tf.python.keras.utils.metrics_utils", "")
borrow("tf.python.keras.utils.mode_keys", "")
borrow("tf.python.keras.utils.multi_gpu_utils", "tf.keras: Model; tf.keras.utils: multi_gpu_model")
borrow("tf.python.keras.utils.np_utils", "tf.keras.utils: normalize to_categorical")
borrow("tf.python.keras.utils.tf_utils", "")
borrow("tf.python.keras.utils.vis_utils", "tf.keras.utils: model_to_dot plot_model")
borrow("tf.python.keras.wrappers", "")
borrow(
    "tf.python.keras.wrappers.scikit_learn",
    "tf.keras.wrappers.scikit_learn: KerasClassifier KerasRegressor; tf.keras: Sequential; "
    "tf.keras.utils: to_categorical",
)
borrow("tf.python.layers", "")
borrow(
    "tf.python.layers.base",
    "tf.layers: InputSpec Layer; tf.layers.experimental: keras_style_scope set_keras_style",
)
borrow(
    "tf.python.layers.convolutional",
    "tf.layers: Conv1D Conv2D Conv2DTranspose Conv3D Conv3DTranspose Convolution1D=Conv1D "
    "Convolution2D=Conv2D Convolution2DTranspose=Conv2DTranspose Convolution3D=Conv3D "
    "Convolution3DTranspose=Conv3DTranspose Deconv2D=Conv2DTranspose Deconv3D=Conv3DTranspose "
    "Deconvolution2D=Conv2DTranspose Deconvolution3D=Conv3DTranspose SeparableConv1D "
    "SeparableConv2D SeparableConvolution2D=SeparableConv2D conv1d conv2d conv2d_transpose conv3d"
    " conv3d_transpose convolution1d=conv1d convolution2d=conv2d "
    "convolution2d_transpose=conv2d_transpose convolution3d=conv3d "
    "convolution3d_transpose=conv3d_transpose deconv2d=conv2d_transpose deconv3d=conv3d_transpose"
    " deconvolution2d=conv2d_transpose deconvolution3d=conv3d_transpose separable_conv1d "
    "separable_conv2d separable_convolution2d=separable_conv2d",
)
borrow(
    "tf.python.layers.core",
    "tf.layers: Dense Dropout Flatten FullyConnected=Dense dense dropout flatten "
    "fully_connected=dense",
)
borrow(
    "tf.python.layers.layers",
    "tf.layers: AveragePooling1D AveragePooling2D AveragePooling3D BatchNormalization Conv1D "
    "Conv2D Conv2DTranspose Conv3D Conv3DTranspose Convolution1D=Conv1D Convolution2D=Conv2D "
    "Convolution2DTranspose=Conv2DTranspose Convolution3D=Conv3D "
    "Convolution3DTranspose=Conv3DTranspose Dense Dropout Flatten InputSpec Layer MaxPooling1D "
    "MaxPooling2D MaxPooling3D SeparableConv1D SeparableConv2D "
    "SeparableConvolution2D=SeparableConv2D average_pooling1d average_pooling2d average_pooling3d"
    " batch_normalization conv1d conv2d conv2d_transpose conv3d conv3d_transpose dense dropout "
    "flatten max_pooling1d max_pooling2d max_pooling3d separable_conv1d separable_conv2d",
)
borrow(
    "tf.python.layers.normalization",
    "tf.layers: BatchNorm=BatchNormalization BatchNormalization batch_norm=batch_normalization "
    "batch_normalization",
)
borrow(
    "tf.python.layers.pooling",
    "tf.layers: AveragePooling1D AveragePooling2D AveragePooling3D AvgPool2D=AveragePooling2D "
    "MaxPool2D=MaxPooling2D MaxPooling1D MaxPooling2D MaxPooling3D average_pooling1d "
    "average_pooling2d average_pooling3d avg_pool2d=average_pooling2d max_pool2d=max_pooling2d "
    "max_pooling1d max_pooling2d max_pooling3d",
)
borrow("tf.python.layers.utils", "")
borrow("tf.python.lib", "")
borrow("tf.python.lib.io", "")
borrow(
    "tf.python.lib.io.file_io",
    "tf.gfile: copy=Copy create_dir=MkDir delete_file=Remove delete_recursively=DeleteRecursively"
    " file_exists=Exists get_matching_files=Glob is_directory=IsDirectory "
    "list_directory=ListDirectory recursive_create_dir=MakeDirs rename=Rename stat=Stat "
    "walk=Walk; tf.io.gfile: copy_v2=copy create_dir_v2=mkdir delete_file_v2=remove "
    "delete_recursively_v2=rmtree file_exists_v2=exists get_matching_files_v2=glob "
    "is_directory_v2=isdir list_directory_v2=listdir recursive_create_dir_v2=makedirs "
    "rename_v2=rename stat_v2=stat walk_v2=walk",
)
borrow(
    "tf.python.lib.io.python_io",
    "tf.io: TFRecordCompressionType TFRecordOptions TFRecordWriter tf_record_iterator",
)
borrow(
    "tf.python.lib.io.tf_record",
    "tf.io: TFRecordCompressionType TFRecordOptions TFRecordWriter tf_record_iterator",
)
borrow("tf.python.module", "")
borrow("tf.python.module.module", "tf: Module")
borrow("tf.python.ops", "")
borrow("tf.python.ops.array_grad", "")
borrow(
    "tf.python.ops.array_ops",
    "tf: batch_gather batch_to_space batch_to_space_nd bitcast boolean_mask "
    "broadcast_dynamic_shape broadcast_static_shape broadcast_to check_numerics concat "
    "depth_to_space dequantize diag diag_part edit_distance expand_dims extract_image_patches "
    "extract_volume_patches fake_quant_with_min_max_args fake_quant_with_min_max_args_gradient "
    "fake_quant_with_min_max_vars fake_quant_with_min_max_vars_gradient "
    "fake_quant_with_min_max_vars_per_channel fake_quant_with_min_max_vars_per_channel_gradient "
    "fill fingerprint gather gather_nd guarantee_const identity identity_n invert_permutation "
    "matrix_band_part matrix_diag matrix_diag_part matrix_set_diag matrix_transpose meshgrid "
    "one_hot ones ones_like pad parallel_stack placeholder placeholder_with_default quantize "
    "quantize_v2 quantized_concat rank repeat required_space_to_batch_paddings reshape reverse "
    "reverse_sequence reverse_v2 scatter_nd searchsorted sequence_mask setdiff1d shape shape_n "
    "size slice space_to_batch space_to_batch_nd space_to_depth sparse_mask sparse_placeholder "
    "split squeeze stack stop_gradient strided_slice tensor_scatter_add tensor_scatter_sub "
    "tensor_scatter_update tile transpose unique unique_with_counts unravel_index unstack where "
    "where_v2 zeros zeros_like; tf.image: extract_image_patches_v2=extract_patches; "
    "tf.quantization: quantize_and_dequantize",
)
borrow("tf.python.ops.batch_ops", "tf: batch_function=nondifferentiable_batch_function")
borrow(
    "tf.python.ops.bitwise_ops",
    "tf.bitwise: bitwise_and bitwise_or bitwise_xor invert left_shift right_shift",
)
borrow("tf.python.ops.boosted_trees_ops", "")
borrow(
    "tf.python.ops.candidate_sampling_ops",
    "tf.nn: all_candidate_sampler compute_accidental_hits fixed_unigram_candidate_sampler "
    "learned_unigram_candidate_sampler log_uniform_candidate_sampler uniform_candidate_sampler",
)
borrow(
    "tf.python.ops.check_ops",
    "tf: assert_equal assert_greater assert_greater_equal assert_integer assert_less "
    "assert_less_equal assert_near assert_negative assert_non_negative assert_non_positive "
    "assert_none_equal assert_positive assert_proper_iterable assert_rank assert_rank_at_least "
    "assert_rank_in assert_same_float_dtype assert_scalar assert_type ensure_shape "
    "is_non_decreasing is_numeric_tensor is_strictly_increasing; tf.debugging: assert_shapes",
)
borrow(
    "tf.python.ops.clip_ops",
    "tf: clip_by_average_norm clip_by_global_norm clip_by_norm clip_by_value global_norm",
)
borrow("tf.python.ops.clustering_ops", "tf.nn: embedding_lookup")
borrow("tf.python.ops.collective_ops", "")
borrow("tf.python.ops.cond_v2", "")
borrow("tf.python.ops.confusion_matrix", "tf: confusion_matrix_v1=confusion_matrix")
borrow(
    "tf.python.ops.control_flow_grad",
    "tf: Assert case cond group no_op switch_case tuple while_loop",
)
borrow(
    "tf.python.ops.control_flow_ops",
    "tf: Assert case cond group no_op switch_case tuple while_loop",
)
borrow("tf.python.ops.control_flow_state", "")
borrow("tf.python.ops.control_flow_util", "")
borrow("tf.python.ops.control_flow_util_v2", "")
borrow("tf.python.ops.control_flow_v2_func_graphs", "")
borrow(
    "tf.python.ops.control_flow_v2_toggles",
    "tf: control_flow_v2_enabled disable_control_flow_v2 enable_control_flow_v2; tf.experimental:"
    " output_all_intermediates",
)
borrow("tf.python.ops.critical_section_ops", "tf: CriticalSection")
borrow(
    "tf.python.ops.ctc_ops",
    "tf.nn: collapse_repeated ctc_beam_search_decoder ctc_beam_search_decoder_v2 "
    "ctc_greedy_decoder ctc_loss ctc_loss_v2 ctc_unique_labels",
)
borrow("tf.python.ops.cudnn_rnn_grad", "")
borrow("tf.python.ops.custom_gradient", "tf: custom_gradient grad_pass_through recompute_grad")
borrow("tf.python.ops.data_flow_grad", "")
borrow(
    "tf.python.ops.data_flow_ops",
    "tf: ConditionalAccumulator ConditionalAccumulatorBase FIFOQueue PaddingFIFOQueue "
    "PriorityQueue QueueBase RandomShuffleQueue SparseConditionalAccumulator dynamic_partition "
    "dynamic_stitch; tf.contrib.framework: RecordInput",
)
borrow("tf.python.ops.default_gradient", "")
borrow("tf.python.ops.distributions", "")
borrow("tf.python.ops.distributions.bernoulli", "tf.distributions: Bernoulli")
borrow("tf.python.ops.distributions.beta", "tf.distributions: Beta")
borrow("tf.python.ops.distributions.bijector", "")
borrow("tf.python.ops.distributions.bijector_impl", "")
borrow("tf.python.ops.distributions.categorical", "tf.distributions: Categorical")
borrow("tf.python.ops.distributions.dirichlet", "tf.distributions: Dirichlet")
borrow(
    "tf.python.ops.distributions.dirichlet_multinomial", "tf.distributions: DirichletMultinomial"
)
borrow(
    "tf.python.ops.distributions.distribution",
    "tf.distributions: Distribution ReparameterizationType",
)
borrow(
    "tf.python.ops.distributions.distributions",
    "tf.distributions: Bernoulli Beta Categorical Dirichlet DirichletMultinomial Distribution "
    "Exponential Gamma Laplace Multinomial Normal RegisterKL ReparameterizationType StudentT "
    "Uniform kl_divergence",
)
borrow("tf.python.ops.distributions.exponential", "tf.distributions: Exponential")
borrow("tf.python.ops.distributions.gamma", "tf.distributions: Gamma")
borrow("tf.python.ops.distributions.identity_bijector", "")
borrow("tf.python.ops.distributions.kullback_leibler", "tf.distributions: RegisterKL kl_divergence")
borrow("tf.python.ops.distributions.laplace", "tf.distributions: Laplace")
borrow("tf.python.ops.distributions.multinomial", "tf.distributions: Multinomial")
borrow("tf.python.ops.distributions.normal", "tf.distributions: Normal")
borrow("tf.python.ops.distributions.special_math", "")
borrow("tf.python.ops.distributions.student_t", "tf.distributions: StudentT")
borrow("tf.python.ops.distributions.transformed_distribution", "")
borrow("tf.python.ops.distributions.uniform", "tf.distributions: Uniform")
borrow("tf.python.ops.distributions.util", "")
borrow(
    "tf.python.ops.embedding_ops",
    "tf.nn: embedding_lookup embedding_lookup_sparse safe_embedding_lookup_sparse",
)
borrow("tf.python.ops.functional_ops", "tf: foldl foldr scan")
borrow(
    "tf.python.ops.gen_array_ops",
    "tf: batch_to_space_nd bitcast broadcast_to check_numerics dequantize diag diag_part "
    "extract_volume_patches fake_quant_with_min_max_args fake_quant_with_min_max_args_gradient "
    "fake_quant_with_min_max_vars fake_quant_with_min_max_vars_gradient "
    "fake_quant_with_min_max_vars_per_channel fake_quant_with_min_max_vars_per_channel_gradient "
    "guarantee_const identity_n invert_permutation matrix_band_part quantized_concat reverse_v2 "
    "scatter_nd space_to_batch_nd stop_gradient tensor_scatter_add tensor_scatter_sub "
    "tensor_scatter_update tile unravel_index",
)
borrow("tf.python.ops.gen_audio_ops", "tf.audio: decode_wav encode_wav")
borrow("tf.python.ops.gen_batch_ops", "")
borrow(
    "tf.python.ops.gen_bitwise_ops",
    "tf.bitwise: bitwise_and bitwise_or bitwise_xor invert left_shift right_shift",
)
borrow("tf.python.ops.gen_boosted_trees_ops", "")
borrow("tf.python.ops.gen_candidate_sampling_ops", "")
borrow("tf.python.ops.gen_checkpoint_ops", "")
borrow("tf.python.ops.gen_clustering_ops", "")
borrow("tf.python.ops.gen_collective_ops", "")
borrow("tf.python.ops.gen_control_flow_ops", "tf: no_op")
borrow("tf.python.ops.gen_ctc_ops", "")
borrow("tf.python.ops.gen_cudnn_rnn_ops", "")
borrow("tf.python.ops.gen_data_flow_ops", "tf: dynamic_partition dynamic_stitch")
borrow("tf.python.ops.gen_dataset_ops", "")
borrow("tf.python.ops.gen_decode_proto_ops", "tf.io: decode_proto_v2=decode_proto")
borrow("tf.python.ops.gen_encode_proto_ops", "tf.io: encode_proto")
borrow("tf.python.ops.gen_experimental_dataset_ops", "")
borrow("tf.python.ops.gen_functional_ops", "")
borrow(
    "tf.python.ops.gen_image_ops",
    "tf.image: decode_and_crop_jpeg decode_bmp decode_gif decode_jpeg decode_png encode_jpeg "
    "encode_png extract_jpeg_shape hsv_to_rgb resize_area rgb_to_hsv",
)
borrow("tf.python.ops.gen_io_ops", "tf: matching_files read_file write_file")
borrow(
    "tf.python.ops.gen_linalg_ops",
    "tf: cholesky matrix_determinant matrix_inverse matrix_solve matrix_square_root "
    "matrix_triangular_solve qr; tf.linalg: log_matrix_determinant=slogdet lu "
    "matrix_logarithm=logm",
)
borrow("tf.python.ops.gen_list_ops", "")
borrow("tf.python.ops.gen_logging_ops", "tf: timestamp")
borrow("tf.python.ops.gen_lookup_ops", "")
borrow("tf.python.ops.gen_manip_ops", "")
borrow(
    "tf.python.ops.gen_math_ops",
    "tf: acos acosh add arg_max arg_min asin asinh atan atan2 atanh betainc ceil cos cosh cross "
    "digamma erf erfc exp expm1 floor floor_div floor_mod=floormod greater greater_equal igamma "
    "igammac is_finite is_inf is_nan less less_equal lgamma lin_space log log1p logical_and "
    "logical_not logical_or maximum minimum neg=negative polygamma real_div=realdiv reciprocal "
    "rint rsqrt segment_max segment_mean segment_min segment_prod segment_sum sign sin sinh "
    "sparse_mat_mul=sparse_matmul sqrt square squared_difference tan tanh "
    "truncate_div=truncatediv truncate_mod=truncatemod unsorted_segment_max unsorted_segment_min "
    "unsorted_segment_prod unsorted_segment_sum zeta; tf.math: bessel_i0e bessel_i1e "
    "next_after=nextafter xdivy xlogy",
)
borrow("tf.python.ops.gen_nccl_ops", "")
borrow(
    "tf.python.ops.gen_nn_ops",
    "tf.nn: conv3d_backprop_filter_v2 depthwise_conv2d_native "
    "depthwise_conv2d_native_backprop_filter depthwise_conv2d_native_backprop_input elu l2_loss "
    "lrn quantized_avg_pool quantized_conv2d quantized_max_pool quantized_relu_x relu selu; "
    "tf.math: softplus softsign",
)
borrow(
    "tf.python.ops.gen_parsing_ops",
    "tf: decode_compressed decode_json_example parse_tensor serialize_tensor",
)
borrow("tf.python.ops.gen_ragged_array_ops", "")
borrow("tf.python.ops.gen_ragged_conversion_ops", "")
borrow("tf.python.ops.gen_ragged_math_ops", "")
borrow("tf.python.ops.gen_random_ops", "")
borrow("tf.python.ops.gen_resource_variable_ops", "")
borrow("tf.python.ops.gen_rnn_ops", "")
borrow("tf.python.ops.gen_script_ops", "")
borrow("tf.python.ops.gen_sdca_ops", "tf.train: sdca_fprint sdca_optimizer sdca_shrink_l1")
borrow("tf.python.ops.gen_set_ops", "")
borrow("tf.python.ops.gen_sparse_ops", "")
borrow("tf.python.ops.gen_spectral_ops", "tf: fft fft2d fft3d ifft ifft2d ifft3d")
borrow("tf.python.ops.gen_state_ops", "")
borrow("tf.python.ops.gen_stateful_random_ops", "")
borrow("tf.python.ops.gen_stateless_random_ops", "")
borrow(
    "tf.python.ops.gen_string_ops",
    "tf: as_string decode_base64 encode_base64 string_join string_strip "
    "string_to_hash_bucket_fast string_to_hash_bucket_strong; tf.strings: string_lower=lower "
    "string_upper=upper unicode_script unicode_transcode unsorted_segment_join",
)
borrow("tf.python.ops.gen_summary_ops", "")
borrow("tf.python.ops.gen_tpu_ops", "")
borrow("tf.python.ops.gen_user_ops", "")
borrow("tf.python.ops.gradient_checker", "tf.test: compute_gradient compute_gradient_error")
borrow("tf.python.ops.gradient_checker_v2", "")
borrow(
    "tf.python.ops.gradients",
    "tf: AggregationMethod GradientTape UnconnectedGradients custom_gradient gradients hessians",
)
borrow("tf.python.ops.gradients_impl", "tf: UnconnectedGradients gradients hessians")
borrow("tf.python.ops.gradients_util", "tf: AggregationMethod UnconnectedGradients")
borrow("tf.python.ops.histogram_ops", "tf: histogram_fixed_width histogram_fixed_width_bins")
borrow("tf.python.ops.image_grad", "")
borrow(
    "tf.python.ops.image_ops",
    "tf.image: ResizeMethodV1=ResizeMethod adjust_brightness adjust_contrast adjust_gamma "
    "adjust_hue adjust_jpeg_quality adjust_saturation central_crop combined_non_max_suppression "
    "convert_image_dtype crop_and_resize_v1=crop_and_resize crop_to_bounding_box "
    "decode_and_crop_jpeg decode_bmp decode_gif decode_image decode_jpeg decode_png "
    "draw_bounding_boxes encode_jpeg encode_png extract_glimpse extract_jpeg_shape "
    "flip_left_right flip_up_down grayscale_to_rgb hsv_to_rgb image_gradients is_jpeg "
    "non_max_suppression non_max_suppression_padded "
    "non_max_suppression_with_overlaps=non_max_suppression_overlaps "
    "non_max_suppression_with_scores pad_to_bounding_box per_image_standardization psnr "
    "random_brightness random_contrast random_flip_left_right random_flip_up_down random_hue "
    "random_jpeg_quality random_saturation resize_area resize_bicubic resize_bilinear "
    "resize_image_with_crop_or_pad resize_image_with_pad_v1=resize_image_with_pad resize_images "
    "resize_nearest_neighbor rgb_to_grayscale rgb_to_hsv rgb_to_yiq rgb_to_yuv rot90 "
    "sample_distorted_bounding_box sobel_edges ssim ssim_multiscale total_variation transpose "
    "yiq_to_rgb yuv_to_rgb",
)
borrow(
    "tf.python.ops.image_ops_impl",
    "tf.image: ResizeMethodV1=ResizeMethod adjust_brightness adjust_contrast adjust_gamma "
    "adjust_hue adjust_jpeg_quality adjust_saturation central_crop combined_non_max_suppression "
    "convert_image_dtype crop_and_resize_v1=crop_and_resize crop_to_bounding_box decode_image "
    "draw_bounding_boxes extract_glimpse flip_left_right flip_up_down grayscale_to_rgb "
    "image_gradients is_jpeg non_max_suppression non_max_suppression_padded "
    "non_max_suppression_with_overlaps=non_max_suppression_overlaps "
    "non_max_suppression_with_scores pad_to_bounding_box per_image_standardization psnr "
    "random_brightness random_contrast random_flip_left_right random_flip_up_down random_hue "
    "random_jpeg_quality random_saturation resize_bicubic resize_bilinear "
    "resize_image_with_crop_or_pad resize_image_with_pad_v1=resize_image_with_pad resize_images "
    "resize_nearest_neighbor rgb_to_grayscale rgb_to_yiq rgb_to_yuv rot90 "
    "sample_distorted_bounding_box sobel_edges ssim ssim_multiscale total_variation transpose "
    "yiq_to_rgb yuv_to_rgb",
)
borrow(
    "tf.python.ops.init_ops",
    "tf.keras.initializers: Constant Identity Initializer Ones Orthogonal VarianceScaling Zeros; "
    "tf.contrib.framework: ConvolutionDeltaOrthogonal=convolutional_delta_orthogonal "
    "ConvolutionOrthogonal1D=convolutional_orthogonal_1d "
    "ConvolutionOrthogonal2D=convolutional_orthogonal_2d "
    "ConvolutionOrthogonal3D=convolutional_orthogonal_3d convolutional_delta_orthogonal "
    "convolutional_orthogonal_1d convolutional_orthogonal_2d convolutional_orthogonal_3d "
    "deprecated deprecated_arg_values deprecated_args; tf: GlorotNormal=glorot_normal_initializer"
    " GlorotUniform=glorot_uniform_initializer RandomNormal=random_normal_initializer "
    "RandomUniform=random_uniform_initializer TruncatedNormal=truncated_normal_initializer "
    "UniformUnitScaling=uniform_unit_scaling_initializer constant_initializer "
    "glorot_normal_initializer glorot_uniform_initializer ones_initializer orthogonal_initializer"
    " random_normal_initializer random_uniform_initializer truncated_normal_initializer "
    "uniform_unit_scaling_initializer variance_scaling_initializer zeros_initializer; "
    "tf.initializers: he_normal he_uniform identity_initializer=identity lecun_normal "
    "lecun_uniform",
)
borrow("tf.python.ops.init_ops_v2", "")
borrow(
    "tf.python.ops.initializers_ns",
    "tf.initializers: constant global_variables identity local_variables ones orthogonal "
    "random_normal random_uniform truncated_normal uniform_unit_scaling variables "
    "variance_scaling zeros",
)
borrow("tf.python.ops.inplace_ops", "")
borrow(
    "tf.python.ops.io_ops",
    "tf: FixedLengthRecordReader IdentityReader LMDBReader ReaderBase TFRecordReader "
    "TextLineReader WholeFileReader matching_files read_file write_file",
)
borrow("tf.python.ops.linalg", "")
borrow("tf.python.ops.linalg.adjoint_registrations", "")
borrow("tf.python.ops.linalg.cholesky_registrations", "")
borrow("tf.python.ops.linalg.inverse_registrations", "")
borrow(
    "tf.python.ops.linalg.linalg",
    "tf.linalg: LinearOperator LinearOperatorBlockDiag LinearOperatorCirculant "
    "LinearOperatorCirculant2D LinearOperatorCirculant3D LinearOperatorComposition "
    "LinearOperatorDiag LinearOperatorFullMatrix LinearOperatorIdentity LinearOperatorKronecker "
    "LinearOperatorLowRankUpdate LinearOperatorLowerTriangular LinearOperatorScaledIdentity "
    "LinearOperatorToeplitz LinearOperatorZeros adjoint band_part det diag diag_part eigh "
    "eigvalsh inv logdet logm lstsq lu matrix_exponential=expm matrix_rank pinv set_diag slogdet "
    "solve sqrtm transpose triangular_solve tridiagonal_matmul tridiagonal_solve; tf: cholesky "
    "cholesky_solve einsum eye norm qr svd tensordot trace",
)
borrow(
    "tf.python.ops.linalg.linalg_impl",
    "tf.linalg: adjoint band_part det diag diag_part eigh eigvalsh inv logdet logm lstsq lu "
    "matrix_exponential=expm matrix_rank pinv set_diag slogdet solve sqrtm transpose "
    "triangular_solve tridiagonal_matmul tridiagonal_solve; tf: cholesky cholesky_solve einsum "
    "eye norm qr svd tensordot trace",
)
borrow("tf.python.ops.linalg.linear_operator", "tf.linalg: LinearOperator")
borrow("tf.python.ops.linalg.linear_operator_addition", "")
borrow("tf.python.ops.linalg.linear_operator_adjoint", "tf.linalg: LinearOperatorAdjoint")
borrow("tf.python.ops.linalg.linear_operator_algebra", "")
borrow("tf.python.ops.linalg.linear_operator_block_diag", "tf.linalg: LinearOperatorBlockDiag")
borrow(
    "tf.python.ops.linalg.linear_operator_circulant",
    "tf.linalg: LinearOperatorCirculant LinearOperatorCirculant2D LinearOperatorCirculant3D",
)
borrow("tf.python.ops.linalg.linear_operator_composition", "tf.linalg: LinearOperatorComposition")
borrow("tf.python.ops.linalg.linear_operator_diag", "tf.linalg: LinearOperatorDiag")
borrow("tf.python.ops.linalg.linear_operator_full_matrix", "tf.linalg: LinearOperatorFullMatrix")
borrow("tf.python.ops.linalg.linear_operator_householder", "tf.linalg: LinearOperatorHouseholder")
borrow(
    "tf.python.ops.linalg.linear_operator_identity",
    "tf.linalg: LinearOperatorIdentity LinearOperatorScaledIdentity",
)
borrow("tf.python.ops.linalg.linear_operator_inversion", "tf.linalg: LinearOperatorInversion")
borrow("tf.python.ops.linalg.linear_operator_kronecker", "tf.linalg: LinearOperatorKronecker")
borrow(
    "tf.python.ops.linalg.linear_operator_low_rank_update", "tf.linalg: LinearOperatorLowRankUpdate"
)
borrow(
    "tf.python.ops.linalg.linear_operator_lower_triangular",
    "tf.linalg: LinearOperatorLowerTriangular",
)
borrow("tf.python.ops.linalg.linear_operator_toeplitz", "tf.linalg: LinearOperatorToeplitz")
borrow("tf.python.ops.linalg.linear_operator_util", "")
borrow("tf.python.ops.linalg.linear_operator_zeros", "tf.linalg: LinearOperatorZeros")
borrow("tf.python.ops.linalg.matmul_registrations", "")
borrow("tf.python.ops.linalg.registrations_util", "")
borrow("tf.python.ops.linalg.solve_registrations", "")
borrow("tf.python.ops.linalg_grad", "")
borrow(
    "tf.python.ops.linalg_ops",
    "tf: cholesky cholesky_solve eye matrix_determinant matrix_inverse matrix_solve "
    "matrix_solve_ls matrix_square_root matrix_triangular_solve norm qr self_adjoint_eig "
    "self_adjoint_eigvals svd; tf.linalg: log_matrix_determinant=slogdet lu matrix_logarithm=logm",
)
borrow("tf.python.ops.linalg_ops_impl", "")
borrow("tf.python.ops.list_ops", "")
borrow(
    "tf.python.ops.logging_ops",
    "tf: Print print_v2=print timestamp; tf.contrib.framework: deprecated",
)
borrow(
    "tf.python.ops.lookup_ops",
    "tf.lookup.experimental: DenseHashTable; tf.contrib.lookup: HasherSpec IdTableWithHashBuckets"
    " InitializableLookupTableBase LookupInterface MutableHashTable StrongHashSpec "
    "TableInitializerBase TextFileIdTableInitializer TextFileStringTableInitializer "
    "index_table_from_file index_to_string_table_from_file; tf.lookup: KeyValueTensorInitializer "
    "StaticHashTableV1=StaticHashTable StaticVocabularyTableV1=StaticVocabularyTable "
    "TextFileIndex TextFileInitializer; tf.contrib.framework: deprecated; tf: "
    "initialize_all_tables tables_initializer",
)
borrow("tf.python.ops.losses", "")
borrow("tf.python.ops.losses.loss_reduction", "")
borrow(
    "tf.python.ops.losses.losses",
    "tf.losses: Reduction absolute_difference add_loss compute_weighted_loss cosine_distance "
    "get_losses get_regularization_loss get_regularization_losses get_total_loss hinge_loss "
    "huber_loss log_loss mean_pairwise_squared_error mean_squared_error sigmoid_cross_entropy "
    "softmax_cross_entropy sparse_softmax_cross_entropy; tf.contrib.framework: deprecated_args",
)
borrow(
    "tf.python.ops.losses.losses_impl",
    "tf.losses: Reduction absolute_difference compute_weighted_loss cosine_distance hinge_loss "
    "huber_loss log_loss mean_pairwise_squared_error mean_squared_error sigmoid_cross_entropy "
    "softmax_cross_entropy sparse_softmax_cross_entropy; tf.contrib.framework: deprecated_args",
)
borrow(
    "tf.python.ops.losses.util",
    "tf.losses: add_loss get_losses get_regularization_loss get_regularization_losses "
    "get_total_loss",
)
borrow("tf.python.ops.manip_grad", "")
borrow("tf.python.ops.manip_ops", "tf: roll")
borrow("tf.python.ops.map_fn", "tf: map_fn")
borrow("tf.python.ops.math_grad", "")
borrow(
    "tf.python.ops.math_ops",
    "tf: abs accumulate_n acos acosh add add_n angle argmax argmin asin asinh atan atan2 atanh "
    "betainc bincount_v1=bincount cast ceil complex conj cos cosh count_nonzero cross cumprod "
    "cumsum digamma div div_no_nan divide equal erf erfc exp expm1 floor floor_div "
    "floor_mod=floormod floordiv floormod greater greater_equal igamma igammac imag is_finite "
    "is_inf is_nan less less_equal lgamma lin_space linspace log log1p log_sigmoid logical_and "
    "logical_not logical_or logical_xor matmul maximum minimum mod multiply neg=negative negative"
    " not_equal polygamma pow range real real_div=realdiv realdiv reciprocal "
    "reduce_all_v1=reduce_all reduce_any_v1=reduce_any reduce_logsumexp_v1=reduce_logsumexp "
    "reduce_max_v1=reduce_max reduce_mean_v1=reduce_mean reduce_min_v1=reduce_min "
    "reduce_prod_v1=reduce_prod reduce_sum_v1=reduce_sum rint round rsqrt saturate_cast "
    "scalar_mul segment_max segment_mean segment_min segment_prod segment_sum sigmoid sign sin "
    "sinh sparse_mat_mul=sparse_matmul sparse_segment_mean sparse_segment_sqrt_n "
    "sparse_segment_sum sqrt square squared_difference subtract tan tanh tensordot to_bfloat16 "
    "to_complex128 to_complex64 to_double to_float to_int32 to_int64 trace truediv "
    "truncate_div=truncatediv truncate_mod=truncatemod truncatediv truncatemod "
    "unsorted_segment_max unsorted_segment_mean unsorted_segment_min unsorted_segment_prod "
    "unsorted_segment_sqrt_n unsorted_segment_sum zeta; tf.math: bessel_i0e bessel_i1e "
    "cumulative_logsumexp multiply_no_nan next_after=nextafter nextafter polyval "
    "reciprocal_no_nan reduce_euclidean_norm reduce_std reduce_variance xdivy xlogy; tf.linalg: "
    "matvec",
)
borrow(
    "tf.python.ops.metrics",
    "tf.metrics: accuracy auc average_precision_at_k false_negatives "
    "false_negatives_at_thresholds false_positives false_positives_at_thresholds mean "
    "mean_absolute_error mean_cosine_distance mean_iou mean_per_class_accuracy "
    "mean_relative_error mean_squared_error mean_tensor percentage_below precision precision_at_k"
    " precision_at_thresholds precision_at_top_k recall recall_at_k recall_at_thresholds "
    "recall_at_top_k root_mean_squared_error sensitivity_at_specificity "
    "sparse_average_precision_at_k sparse_precision_at_k specificity_at_sensitivity "
    "true_negatives true_negatives_at_thresholds true_positives true_positives_at_thresholds; "
    "tf.contrib.framework: deprecated",
)
borrow(
    "tf.python.ops.metrics_impl",
    "tf.metrics: accuracy auc average_precision_at_k false_negatives "
    "false_negatives_at_thresholds false_positives false_positives_at_thresholds mean "
    "mean_absolute_error mean_cosine_distance mean_iou mean_per_class_accuracy "
    "mean_relative_error mean_squared_error mean_tensor percentage_below precision precision_at_k"
    " precision_at_thresholds precision_at_top_k recall recall_at_k recall_at_thresholds "
    "recall_at_top_k root_mean_squared_error sensitivity_at_specificity "
    "sparse_average_precision_at_k sparse_precision_at_k specificity_at_sensitivity "
    "true_negatives true_negatives_at_thresholds true_positives true_positives_at_thresholds; "
    "tf.contrib.framework: deprecated",
)
borrow("tf.python.ops.nccl_ops", "")
borrow(
    "tf.python.ops.nn",
    "tf.nn: all_candidate_sampler atrous_conv2d atrous_conv2d_transpose avg_pool avg_pool1d "
    "avg_pool3d avg_pool_v2 batch_norm_with_global_normalization batch_normalization bias_add "
    "bidirectional_dynamic_rnn collapse_repeated compute_accidental_hits compute_average_loss "
    "conv1d conv1d_transpose conv2d conv2d_backprop_filter conv2d_backprop_input conv2d_transpose"
    " conv3d_backprop_filter_v2 conv3d_transpose conv3d_v1=conv3d conv_transpose convolution "
    "crelu ctc_beam_search_decoder ctc_beam_search_decoder_v2 ctc_greedy_decoder ctc_loss "
    "ctc_loss_v2 ctc_unique_labels depthwise_conv2d depthwise_conv2d_native "
    "depthwise_conv2d_native_backprop_filter depthwise_conv2d_native_backprop_input "
    "dilation2d_v1=dilation2d dropout dynamic_rnn elu embedding_lookup embedding_lookup_sparse "
    "erosion2d fixed_unigram_candidate_sampler fractional_avg_pool fractional_max_pool "
    "fused_batch_norm l2_loss leaky_relu learned_unigram_candidate_sampler "
    "local_response_normalization log_poisson_loss log_uniform_candidate_sampler lrn max_pool "
    "max_pool1d max_pool2d max_pool3d max_pool_v2 max_pool_with_argmax_v1=max_pool_with_argmax "
    "moments nce_loss normalize_moments pool quantized_avg_pool quantized_conv2d "
    "quantized_max_pool quantized_relu_x raw_rnn relu relu6 relu_layer "
    "safe_embedding_lookup_sparse sampled_softmax_loss scale_regularization_loss selu "
    "separable_conv2d sigmoid_cross_entropy_with_logits softmax_cross_entropy_with_logits "
    "softmax_cross_entropy_with_logits_v2_helper=softmax_cross_entropy_with_logits_v2 "
    "sparse_softmax_cross_entropy_with_logits static_rnn static_state_saving_rnn "
    "sufficient_statistics swish uniform_candidate_sampler weighted_cross_entropy_with_logits "
    "weighted_moments with_space_to_batch xw_plus_b; tf.contrib.framework: deprecated_args; "
    "tf.math: in_top_k log_softmax softmax softplus softsign top_k zero_fraction; tf.linalg: "
    "l2_normalize normalize; tf: sigmoid tanh",
)
borrow("tf.python.ops.nn_grad", "")
borrow(
    "tf.python.ops.nn_impl",
    "tf.nn: batch_norm_with_global_normalization batch_normalization compute_average_loss "
    "depthwise_conv2d fused_batch_norm log_poisson_loss moments nce_loss normalize_moments "
    "relu_layer sampled_softmax_loss scale_regularization_loss separable_conv2d "
    "sigmoid_cross_entropy_with_logits sufficient_statistics swish "
    "weighted_cross_entropy_with_logits weighted_moments; tf.contrib.framework: deprecated_args; "
    "tf.linalg: l2_normalize normalize; tf.math: zero_fraction",
)
borrow(
    "tf.python.ops.nn_ops",
    "tf.nn: atrous_conv2d atrous_conv2d_transpose avg_pool avg_pool1d avg_pool3d avg_pool_v2 "
    "bias_add conv1d conv1d_transpose conv2d conv2d_backprop_filter conv2d_backprop_input "
    "conv2d_transpose conv3d_backprop_filter_v2 conv3d_transpose conv3d_v1=conv3d conv_transpose "
    "convolution crelu depthwise_conv2d_native depthwise_conv2d_native_backprop_filter "
    "depthwise_conv2d_native_backprop_input dilation2d_v1=dilation2d dropout elu erosion2d "
    "fractional_avg_pool fractional_max_pool l2_loss leaky_relu local_response_normalization lrn "
    "max_pool max_pool1d max_pool2d max_pool3d max_pool_v2 "
    "max_pool_with_argmax_v1=max_pool_with_argmax pool quantized_avg_pool quantized_conv2d "
    "quantized_max_pool quantized_relu_x relu relu6 selu softmax_cross_entropy_with_logits "
    "softmax_cross_entropy_with_logits_v2_helper=softmax_cross_entropy_with_logits_v2 "
    "sparse_softmax_cross_entropy_with_logits with_space_to_batch xw_plus_b; "
    "tf.contrib.framework: deprecated_args; tf.math: in_top_k log_softmax softmax softplus "
    "softsign top_k",
)
borrow("tf.python.ops.numerics", "tf: add_check_numerics_ops verify_tensor_all_finite")
borrow("tf.python.ops.op_selector", "")
borrow("tf.python.ops.optional_grad", "")
borrow("tf.python.ops.parallel_for", "")
borrow("tf.python.ops.parallel_for.control_flow_ops", "tf: vectorized_map")
borrow("tf.python.ops.parallel_for.gradients", "")
borrow(
    "tf.python.ops.parsing_ops",
    "tf: FixedLenFeature FixedLenSequenceFeature SparseFeature VarLenFeature decode_compressed "
    "decode_csv decode_json_example decode_raw_v1=decode_raw parse_example parse_single_example "
    "parse_single_sequence_example parse_tensor serialize_tensor; tf.io: parse_sequence_example",
)
borrow(
    "tf.python.ops.partitioned_variables",
    "tf: create_partitioned_variables fixed_size_partitioner min_max_variable_partitioner "
    "variable_axis_size_partitioner",
)
borrow("tf.python.ops.proto_ops", "tf.io: decode_proto encode_proto")
borrow("tf.python.ops.ragged", "")
borrow("tf.python.ops.ragged.ragged_array_ops", "tf.ragged: boolean_mask stack_dynamic_partitions")
borrow("tf.python.ops.ragged.ragged_batch_gather_ops", "")
borrow("tf.python.ops.ragged.ragged_batch_gather_with_default_op", "")
borrow("tf.python.ops.ragged.ragged_concat_ops", "tf.ragged: stack")
borrow("tf.python.ops.ragged.ragged_config", "")
borrow("tf.python.ops.ragged.ragged_conversion_ops", "")
borrow("tf.python.ops.ragged.ragged_dispatch", "")
borrow("tf.python.ops.ragged.ragged_factory_ops", "tf.ragged: constant constant_value placeholder")
borrow("tf.python.ops.ragged.ragged_functional_ops", "tf.ragged: map_flat_values")
borrow("tf.python.ops.ragged.ragged_gather_ops", "")
borrow("tf.python.ops.ragged.ragged_getitem", "")
borrow("tf.python.ops.ragged.ragged_map_ops", "")
borrow("tf.python.ops.ragged.ragged_math_ops", "tf.ragged: range")
borrow("tf.python.ops.ragged.ragged_operators", "")
borrow("tf.python.ops.ragged.ragged_squeeze_op", "tf: RaggedTensor")
borrow(
    "tf.python.ops.ragged.ragged_string_ops",
    "tf.strings: ngrams string_bytes_split=bytes_split strings_split_v1=split unicode_decode "
    "unicode_decode_with_offsets unicode_encode unicode_split unicode_split_with_offsets; tf: "
    "string_split",
)
borrow("tf.python.ops.ragged.ragged_tensor", "tf: RaggedTensor RaggedTensorSpec")
borrow("tf.python.ops.ragged.ragged_tensor_shape", "")
borrow("tf.python.ops.ragged.ragged_tensor_value", "tf.ragged: RaggedTensorValue")
borrow("tf.python.ops.ragged.ragged_util", "")
borrow("tf.python.ops.ragged.ragged_where_op", "")
borrow(
    "tf.python.ops.ragged.segment_id_ops",
    "tf.ragged: row_splits_to_segment_ids segment_ids_to_row_splits",
)
borrow("tf.python.ops.random_grad", "")
borrow(
    "tf.python.ops.random_ops",
    "tf.random: categorical; tf: multinomial random_crop random_gamma random_normal "
    "random_poisson random_shuffle random_uniform truncated_normal",
)
borrow("tf.python.ops.resource_variable_ops", "tf.contrib.framework: deprecated deprecated_args")
borrow("tf.python.ops.resources", "")
borrow(
    "tf.python.ops.rnn",
    "tf.nn: bidirectional_dynamic_rnn dynamic_rnn raw_rnn static_bidirectional_rnn static_rnn "
    "static_state_saving_rnn",
)
borrow(
    "tf.python.ops.rnn_cell",
    "tf.nn.rnn_cell: BasicLSTMCell BasicRNNCell DeviceWrapper DropoutWrapper GRUCell LSTMCell "
    "LSTMStateTuple MultiRNNCell RNNCell ResidualWrapper; tf.contrib.rnn: LayerRNNCell; "
    "tf.contrib.framework: deprecated",
)
borrow(
    "tf.python.ops.rnn_cell_impl",
    "tf.nn.rnn_cell: BasicLSTMCell BasicRNNCell DeviceWrapper DropoutWrapper GRUCell LSTMCell "
    "LSTMStateTuple MultiRNNCell RNNCell ResidualWrapper; tf.contrib.rnn: LayerRNNCell; "
    "tf.contrib.framework: deprecated",
)
borrow("tf.python.ops.rnn_cell_wrapper_impl", "")
borrow("tf.python.ops.rnn_grad", "")
borrow("tf.python.ops.script_ops", "tf: eager_py_func=py_function numpy_function py_func")
borrow("tf.python.ops.sdca_ops", "tf.train: sdca_fprint sdca_optimizer sdca_shrink_l1")
borrow(
    "tf.python.ops.session_ops", "tf: delete_session_tensor get_session_handle get_session_tensor"
)
borrow("tf.python.ops.sets", "tf.sets: set_difference set_intersection set_size set_union")
borrow("tf.python.ops.sets_impl", "tf.sets: set_difference set_intersection set_size set_union")
borrow("tf.python.ops.signal", "")
borrow("tf.python.ops.signal.dct_ops", "tf.signal: dct idct")
borrow(
    "tf.python.ops.signal.fft_ops",
    "tf: fft fft2d fft3d ifft ifft2d ifft3d; tf.signal: fftshift ifftshift irfft irfft2d irfft3d "
    "rfft rfft2d rfft3d",
)
borrow("tf.python.ops.signal.mel_ops", "tf.signal: linear_to_mel_weight_matrix")
borrow("tf.python.ops.signal.mfcc_ops", "tf.signal: mfccs_from_log_mel_spectrograms")
borrow("tf.python.ops.signal.reconstruction_ops", "tf.signal: overlap_and_add")
borrow("tf.python.ops.signal.shape_ops", "tf.signal: frame")
borrow(
    "tf.python.ops.signal.signal",
    "tf.signal: dct fftshift frame hamming_window hann_window idct ifftshift inverse_stft "
    "inverse_stft_window_fn irfft irfft2d irfft3d linear_to_mel_weight_matrix "
    "mfccs_from_log_mel_spectrograms overlap_and_add rfft rfft2d rfft3d stft; tf: fft fft2d fft3d"
    " ifft ifft2d ifft3d",
)
borrow("tf.python.ops.signal.spectral_ops", "tf.signal: inverse_stft inverse_stft_window_fn stft")
borrow("tf.python.ops.signal.util_ops", "")
borrow("tf.python.ops.signal.window_ops", "tf.signal: hamming_window hann_window")
borrow("tf.python.ops.sort_ops", "tf: argsort sort")
borrow("tf.python.ops.sparse_grad", "")
borrow(
    "tf.python.ops.sparse_ops",
    "tf: deserialize_many_sparse serialize_many_sparse serialize_sparse sparse_add sparse_concat "
    "sparse_fill_empty_rows sparse_maximum sparse_merge sparse_minimum sparse_reduce_max "
    "sparse_reduce_max_sparse sparse_reduce_sum sparse_reduce_sum_sparse sparse_reorder "
    "sparse_reset_shape sparse_reshape sparse_retain sparse_slice sparse_softmax sparse_split "
    "sparse_tensor_dense_matmul sparse_tensor_to_dense sparse_to_dense sparse_to_indicator "
    "sparse_transpose; tf.sparse: from_dense sparse_cross=cross sparse_cross_hashed=cross_hashed "
    "sparse_expand_dims=expand_dims sparse_eye=eye; tf.math: unary_op=bessel_i1e",
)
borrow("tf.python.ops.special_math_ops", "tf.math: bessel_i0 bessel_i1; tf: einsum lbeta")
borrow(
    "tf.python.ops.standard_ops",
    "tf: AggregationMethod Assert ConditionalAccumulator ConditionalAccumulatorBase "
    "CriticalSection FIFOQueue FixedLenFeature FixedLenSequenceFeature FixedLengthRecordReader "
    "GlorotNormal=glorot_normal_initializer GlorotUniform=glorot_uniform_initializer GradientTape"
    " IdentityReader LMDBReader PaddingFIFOQueue Print PriorityQueue QueueBase "
    "RandomNormal=random_normal_initializer RandomShuffleQueue ReaderBase "
    "SparseConditionalAccumulator SparseFeature TFRecordReader TensorArray TensorArraySpec "
    "TextLineReader UnconnectedGradients UniformUnitScaling=uniform_unit_scaling_initializer "
    "VarLenFeature VariableAggregation VariableScope VariableSynchronization VariableV1=Variable "
    "WholeFileReader abs accumulate_n acos acosh add add_check_numerics_ops add_n all_variables "
    "angle argmax argmin argsort as_string asin asinh assert_equal assert_greater "
    "assert_greater_equal assert_integer assert_less assert_less_equal assert_near "
    "assert_negative assert_non_negative assert_non_positive assert_none_equal assert_positive "
    "assert_proper_iterable assert_rank assert_rank_at_least assert_rank_in "
    "assert_same_float_dtype assert_scalar assert_type assert_variables_initialized assign "
    "assign_add assign_sub atan atan2 atanh batch_function=nondifferentiable_batch_function "
    "batch_gather batch_to_space batch_to_space_nd betainc bincount_v1=bincount bitcast "
    "boolean_mask broadcast_dynamic_shape broadcast_static_shape broadcast_to case cast ceil "
    "check_numerics cholesky cholesky_solve clip_by_average_norm clip_by_global_norm clip_by_norm"
    " clip_by_value complex concat cond conj constant_initializer cos cosh count_nonzero "
    "count_up_to create_partitioned_variables cross cumprod cumsum custom_gradient decode_base64 "
    "decode_compressed decode_csv decode_json_example decode_raw_v1=decode_raw "
    "delete_session_tensor depth_to_space dequantize deserialize_many_sparse diag diag_part "
    "digamma div div_no_nan divide dynamic_partition dynamic_stitch edit_distance encode_base64 "
    "equal erf erfc exp expand_dims expm1 extract_image_patches extract_volume_patches eye "
    "fake_quant_with_min_max_args fake_quant_with_min_max_args_gradient "
    "fake_quant_with_min_max_vars fake_quant_with_min_max_vars_gradient "
    "fake_quant_with_min_max_vars_per_channel fake_quant_with_min_max_vars_per_channel_gradient "
    "fill fingerprint fixed_size_partitioner floor floor_div floor_mod=floormod floordiv floormod"
    " foldl foldr gather gather_nd get_local_variable get_session_handle get_session_tensor "
    "get_variable get_variable_scope global_norm global_variables global_variables_initializer "
    "glorot_normal_initializer glorot_uniform_initializer gradients greater greater_equal group "
    "guarantee_const hessians histogram_fixed_width histogram_fixed_width_bins identity "
    "identity_n igamma igammac imag initialize_all_tables initialize_all_variables "
    "initialize_local_variables initialize_variables invert_permutation is_finite is_inf is_nan "
    "is_non_decreasing is_numeric_tensor is_strictly_increasing is_variable_initialized lbeta "
    "less less_equal lgamma lin_space linspace local_variables local_variables_initializer log "
    "log1p log_sigmoid logical_and logical_not logical_or logical_xor make_template "
    "matching_files matmul matrix_band_part matrix_determinant matrix_diag matrix_diag_part "
    "matrix_inverse matrix_set_diag matrix_solve matrix_solve_ls matrix_square_root "
    "matrix_transpose matrix_triangular_solve maximum meshgrid min_max_variable_partitioner "
    "minimum mod model_variables moving_average_variables multinomial multiply neg=negative "
    "negative no_op no_regularizer norm not_equal one_hot ones ones_initializer ones_like "
    "orthogonal_initializer pad parallel_stack parse_example parse_single_example "
    "parse_single_sequence_example parse_tensor placeholder placeholder_with_default polygamma "
    "pow py_func qr quantize quantize_v2 quantized_concat random_crop random_gamma random_normal "
    "random_normal_initializer random_poisson random_shuffle random_uniform "
    "random_uniform_initializer range rank read_file real real_div=realdiv realdiv reciprocal "
    "reduce_all_v1=reduce_all reduce_any_v1=reduce_any reduce_join "
    "reduce_logsumexp_v1=reduce_logsumexp reduce_max_v1=reduce_max reduce_mean_v1=reduce_mean "
    "reduce_min_v1=reduce_min reduce_prod_v1=reduce_prod reduce_sum_v1=reduce_sum regex_replace "
    "repeat report_uninitialized_variables required_space_to_batch_paddings reshape reverse "
    "reverse_sequence reverse_v2 rint roll round rsqrt saturate_cast scalar_mul scan scatter_add "
    "scatter_div scatter_max scatter_min scatter_mul scatter_nd scatter_nd_add scatter_nd_sub "
    "scatter_nd_update scatter_sub scatter_update searchsorted segment_max segment_mean "
    "segment_min segment_prod segment_sum self_adjoint_eig self_adjoint_eigvals sequence_mask "
    "serialize_many_sparse serialize_sparse serialize_tensor setdiff1d shape shape_n sigmoid sign"
    " sin sinh size slice sort space_to_batch space_to_batch_nd space_to_depth sparse_add "
    "sparse_concat sparse_fill_empty_rows sparse_mask sparse_mat_mul=sparse_matmul sparse_maximum"
    " sparse_merge sparse_minimum sparse_placeholder sparse_reduce_max sparse_reduce_max_sparse "
    "sparse_reduce_sum sparse_reduce_sum_sparse sparse_reorder sparse_reset_shape sparse_reshape "
    "sparse_retain sparse_segment_mean sparse_segment_sqrt_n sparse_segment_sum sparse_slice "
    "sparse_softmax sparse_split sparse_tensor_dense_matmul sparse_tensor_to_dense "
    "sparse_to_dense sparse_to_indicator sparse_transpose split sqrt square squared_difference "
    "squeeze stack stop_gradient strided_slice string_join string_strip "
    "string_to_hash_bucket_fast string_to_hash_bucket_strong "
    "string_to_hash_bucket_v1=string_to_hash_bucket string_to_number_v1=string_to_number "
    "substr_deprecated=substr subtract svd tables_initializer tan tanh tensor_scatter_add "
    "tensor_scatter_sub tensor_scatter_update tensordot tile timestamp to_bfloat16 to_complex128 "
    "to_complex64 to_double to_float to_int32 to_int64 trace trainable_variables transpose "
    "truediv truncate_div=truncatediv truncate_mod=truncatemod truncated_normal "
    "truncated_normal_initializer truncatediv truncatemod tuple uniform_unit_scaling_initializer "
    "unique unique_with_counts unravel_index unsorted_segment_max unsorted_segment_mean "
    "unsorted_segment_min unsorted_segment_prod unsorted_segment_sqrt_n unsorted_segment_sum "
    "unstack variable_axis_size_partitioner variable_op_scope variable_scope "
    "variables_initializer variance_scaling_initializer vectorized_map verify_tensor_all_finite "
    "where where_v2 while_loop write_file zeros zeros_initializer zeros_like zeta; "
    "tf.keras.initializers: Constant Identity Initializer Ones Orthogonal VarianceScaling Zeros; "
    "tf.contrib.framework: ConvolutionDeltaOrthogonal=convolutional_delta_orthogonal "
    "ConvolutionOrthogonal1D=convolutional_orthogonal_1d "
    "ConvolutionOrthogonal2D=convolutional_orthogonal_2d "
    "ConvolutionOrthogonal3D=convolutional_orthogonal_3d RecordInput "
    "convolutional_delta_orthogonal convolutional_orthogonal_1d convolutional_orthogonal_2d "
    "convolutional_orthogonal_3d deprecated deprecated_arg_values deprecated_args; tf.debugging: "
    "assert_shapes; tf.math: bessel_i0 bessel_i0e bessel_i1 bessel_i1e cumulative_logsumexp "
    "multiply_no_nan next_after=nextafter nextafter polyval reciprocal_no_nan "
    "reduce_euclidean_norm reduce_std reduce_variance unary_op=bessel_i1e xdivy xlogy; tf.random:"
    " categorical stateless_categorical stateless_multinomial "
    "stateless_random_normal=stateless_normal stateless_random_uniform=stateless_uniform "
    "stateless_truncated_normal; tf.io: decode_proto encode_proto parse_sequence_example; "
    "tf.image: extract_image_patches_v2=extract_patches; tf.sparse: from_dense sparse_cross=cross"
    " sparse_cross_hashed=cross_hashed sparse_expand_dims=expand_dims sparse_eye=eye; "
    "tf.initializers: he_normal he_uniform identity_initializer=identity lecun_normal "
    "lecun_uniform; tf.linalg: log_matrix_determinant=slogdet lu matrix_logarithm=logm matvec; "
    "tf.quantization: quantize_and_dequantize; tf.strings: regex_full_match string_format=format "
    "string_length=length string_lower=lower string_upper=upper substr unicode_script "
    "unicode_transcode unsorted_segment_join",
)
borrow("tf.python.ops.state_grad", "")
borrow(
    "tf.python.ops.state_ops",
    "tf: assign assign_add assign_sub batch_scatter_update count_up_to scatter_add scatter_div "
    "scatter_max scatter_min scatter_mul scatter_nd_add scatter_nd_sub scatter_nd_update "
    "scatter_sub scatter_update; tf.contrib.framework: deprecated",
)
borrow(
    "tf.python.ops.stateful_random_ops",
    "tf.random.experimental: Generator create_rng_state get_global_generator set_global_generator",
)
borrow(
    "tf.python.ops.stateless_random_ops",
    "tf.random: stateless_categorical stateless_multinomial "
    "stateless_random_normal=stateless_normal stateless_random_uniform=stateless_uniform "
    "stateless_truncated_normal",
)
borrow(
    "tf.python.ops.string_ops",
    "tf: as_string decode_base64 encode_base64 reduce_join regex_replace string_join string_strip"
    " string_to_hash_bucket_fast string_to_hash_bucket_strong "
    "string_to_hash_bucket_v1=string_to_hash_bucket string_to_number_v1=string_to_number "
    "substr_deprecated=substr; tf.strings: regex_full_match string_format=format "
    "string_length=length string_lower=lower string_upper=upper substr unicode_script "
    "unicode_transcode unsorted_segment_join",
)
borrow("tf.python.ops.summary_op_util", "")
borrow("tf.python.ops.summary_ops_v2", "tf.summary: all_v2_summary_ops initialize")
borrow("tf.python.ops.template", "tf.contrib.framework: deprecated; tf: make_template")
borrow("tf.python.ops.tensor_array_grad", "")
borrow("tf.python.ops.tensor_array_ops", "tf: TensorArray TensorArraySpec")
borrow("tf.python.ops.unconnected_gradients", "tf: UnconnectedGradients")
borrow(
    "tf.python.ops.variable_scope",
    "tf: VariableAggregation VariableScope VariableSynchronization disable_resource_variables "
    "enable_resource_variables get_local_variable get_variable get_variable_scope no_regularizer "
    "resource_variables_enabled variable=Variable "
    "variable_creator_scope_v1=variable_creator_scope variable_op_scope variable_scope",
)
borrow(
    "tf.python.ops.variables",
    "tf: VariableAggregation VariableSynchronization VariableV1=Variable all_variables "
    "assert_variables_initialized global_variables global_variables_initializer "
    "initialize_all_variables initialize_local_variables initialize_variables "
    "is_variable_initialized local_variables local_variables_initializer model_variables "
    "moving_average_variables report_uninitialized_variables trainable_variables "
    "variables_initializer; tf.contrib.framework: deprecated",
)
borrow("tf.python.ops.weights_broadcast_ops", "")
borrow("tf.python.platform", "")
borrow("tf.python.platform.app", "tf.app: run")
borrow("tf.python.platform.benchmark", "tf.test: TensorFlowBenchmark=Benchmark benchmark_config")
borrow("tf.python.platform.build_info", "")
borrow(
    "tf.python.platform.flags",
    "tf.flags: ArgumentParser ArgumentSerializer BaseListParser BooleanFlag BooleanParser "
    "CantOpenFlagFileError CsvListSerializer DEFINE DEFINE_alias DEFINE_bool DEFINE_boolean "
    "DEFINE_enum DEFINE_enum_class DEFINE_flag DEFINE_float DEFINE_integer DEFINE_list "
    "DEFINE_multi DEFINE_multi_enum DEFINE_multi_enum_class DEFINE_multi_float "
    "DEFINE_multi_integer DEFINE_multi_string DEFINE_spaceseplist DEFINE_string "
    "DuplicateFlagError EnumClassFlag EnumClassListSerializer EnumClassParser EnumClassSerializer"
    " EnumFlag EnumParser Error FLAGS Flag FlagHolder FlagNameConflictsWithMethodError FlagValues"
    " FloatParser IllegalFlagValueError IntegerParser ListParser ListSerializer "
    "MultiEnumClassFlag MultiFlag UnparsedFlagAccessError UnrecognizedFlagError ValidationError "
    "WhitespaceSeparatedListParser adopt_module_key_flags declare_key_flag disclaim_key_flags "
    "doc_to_help flag_dict_to_args get_help_width mark_bool_flags_as_mutual_exclusive "
    "mark_flag_as_required mark_flags_as_mutual_exclusive mark_flags_as_required "
    "multi_flags_validator override_value register_multi_flags_validator register_validator "
    "set_default text_wrap validator",
)
borrow(
    "tf.python.platform.gfile",
    "tf.gfile: Copy DeleteRecursively Exists FastGFile GFile Glob IsDirectory ListDirectory "
    "MakeDirs MkDir Open Remove Rename Stat Walk; tf.contrib.framework: deprecated",
)
borrow("tf.python.platform.googletest", "tf.test: Benchmark StubOutForTesting")
borrow("tf.python.platform.remote_utils", "")
borrow(
    "tf.python.platform.resource_loader",
    "tf.resource_loader: get_data_files_path get_path_to_datafile get_root_dir_with_all_resources"
    " load_resource readahead_file_path",
)
borrow("tf.python.platform.self_check", "")
borrow(
    "tf.python.platform.sysconfig",
    "tf.sysconfig: get_compile_flags get_include get_lib get_link_flags",
)
borrow(
    "tf.python.platform.test",
    "tf.test: Benchmark StubOutForTesting TestCase compute_gradient compute_gradient_error "
    "create_local_cluster get_temp_dir gpu_device_name is_built_with_cuda "
    "is_built_with_gpu_support is_built_with_rocm is_gpu_available main test_src_dir_path",
)
borrow(
    "tf.python.platform.tf_logging",
    "tf.logging: TaskLevelStatusMessage debug error fatal flush get_verbosity info log "
    "log_every_n log_first_n log_if set_verbosity vlog warn warning; tf: get_logger",
)
borrow("tf.python.profiler", "")
borrow("tf.python.profiler.internal", "")
borrow("tf.python.profiler.internal.flops_registry", "")
borrow("tf.python.profiler.model_analyzer", "tf.profiler: Profiler advise profile")
borrow("tf.python.profiler.option_builder", "tf.profiler: ProfileOptionBuilder")
borrow("tf.python.profiler.profile_context", "")
borrow(
    "tf.python.profiler.profiler",
    "tf.profiler: AdviceProto GraphNodeProto MultiGraphNodeProto OpLogProto ProfileOptionBuilder "
    "Profiler advise profile write_op_log",
)
borrow("tf.python.profiler.tfprof_logger", "tf.profiler: write_op_log")
borrow(
    "tf.python.pywrap_tensorflow", "tf.train: NewCheckpointReader do_quantize_training_on_graphdef"
)
borrow(
    "tf.python.pywrap_tensorflow_internal",
    "tf.train: NewCheckpointReader do_quantize_training_on_graphdef",
)
borrow("tf.python.saved_model", "")
borrow("tf.python.saved_model.builder", "tf.saved_model.builder: SavedModelBuilder")
borrow(
    "tf.python.saved_model.builder_impl",
    "tf.saved_model.builder: SavedModelBuilder; tf.contrib.framework: deprecated_args",
)
borrow("tf.python.saved_model.constants", "")
borrow("tf.python.saved_model.function_deserialization", "")
borrow("tf.python.saved_model.function_serialization", "")
borrow("tf.python.saved_model.load", "tf.saved_model: load=load_v2")
borrow("tf.python.saved_model.load_v1_in_v2", "")
borrow("tf.python.saved_model.loader", "tf.saved_model: load maybe_saved_model_directory")
borrow("tf.python.saved_model.loader_impl", "tf.saved_model: load maybe_saved_model_directory")
borrow(
    "tf.python.saved_model.main_op",
    "tf.saved_model.main_op: main_op; tf.saved_model: main_op_with_restore",
)
borrow(
    "tf.python.saved_model.main_op_impl",
    "tf.saved_model.main_op: main_op; tf.saved_model: main_op_with_restore",
)
borrow(
    "tf.python.saved_model.model_utils",
    "tf.estimator.export: ClassificationOutput ExportOutput PredictOutput RegressionOutput",
)
borrow(
    "tf.python.saved_model.model_utils.export_output",
    "tf.estimator.export: ClassificationOutput ExportOutput PredictOutput RegressionOutput",
)
borrow("tf.python.saved_model.model_utils.export_utils", "")
borrow("tf.python.saved_model.model_utils.mode_keys", "tf.estimator: EstimatorModeKeys=ModeKeys")
borrow("tf.python.saved_model.nested_structure_coder", "")
borrow("tf.python.saved_model.revived_types", "")
borrow("tf.python.saved_model.save", "tf.saved_model: save")
borrow("tf.python.saved_model.saved_model", "tf.saved_model: load=load_v2 save simple_save")
borrow("tf.python.saved_model.signature_constants", "")
borrow(
    "tf.python.saved_model.signature_def_utils",
    "tf.saved_model: build_signature_def classification_signature_def is_valid_signature "
    "predict_signature_def regression_signature_def",
)
borrow(
    "tf.python.saved_model.signature_def_utils_impl",
    "tf.saved_model: build_signature_def classification_signature_def is_valid_signature "
    "predict_signature_def regression_signature_def",
)
borrow("tf.python.saved_model.signature_serialization", "")
borrow("tf.python.saved_model.simple_save", "tf.saved_model: simple_save")
borrow("tf.python.saved_model.tag_constants", "")
borrow(
    "tf.python.saved_model.utils", "tf.saved_model: build_tensor_info get_tensor_from_tensor_info"
)
borrow(
    "tf.python.saved_model.utils_impl",
    "tf.saved_model: build_tensor_info get_tensor_from_tensor_info",
)
borrow("tf.python.summary", "")
borrow("tf.python.summary.plugin_asset", "")
borrow(
    "tf.python.summary.summary",
    "tf: Event SessionLog Summary; tf.summary: FileWriter FileWriterCache SummaryDescription "
    "TaggedRunMetadata audio get_summary_description histogram image merge merge_all scalar "
    "tensor_summary text",
)
borrow("tf.python.summary.summary_iterator", "tf.train: summary_iterator")
borrow("tf.python.summary.writer", "")
borrow("tf.python.summary.writer.event_file_writer", "")
borrow("tf.python.summary.writer.event_file_writer_v2", "")
borrow("tf.python.summary.writer.writer", "tf.summary: FileWriter")
borrow("tf.python.summary.writer.writer_cache", "tf.summary: FileWriter FileWriterCache")
borrow("tf.python.tools", "")
borrow("tf.python.tools.module_util", "")
borrow("tf.python.tpu", "")
borrow(
    "tf.python.tpu.async_checkpoint",
    "tf: SessionLog; tf.estimator: SessionRunArgs; tf.summary: SummaryWriterCache=FileWriterCache",
)
borrow("tf.python.tpu.bfloat16", "tf.tpu: bfloat16_scope")
borrow("tf.python.tpu.device_assignment", "tf.tpu.experimental: DeviceAssignment")
borrow("tf.python.tpu.feature_column", "")
borrow(
    "tf.python.tpu.feature_column_v2",
    "tf.tpu.experimental: embedding_column_v2=embedding_column "
    "shared_embedding_columns_v2=shared_embedding_columns",
)
borrow("tf.python.tpu.functional", "")
borrow("tf.python.tpu.ops", "")
borrow("tf.python.tpu.ops.tpu_ops", "tf.tpu: cross_replica_sum")
borrow("tf.python.tpu.preempted_hook", "")
borrow("tf.python.tpu.profiler", "")
borrow("tf.python.tpu.session_support", "")
borrow("tf.python.tpu.tensor_tracer", "")
borrow("tf.python.tpu.tensor_tracer_flags", "")
borrow("tf.python.tpu.tensor_tracer_pb2", "")
borrow("tf.python.tpu.tensor_tracer_report", "")
borrow("tf.python.tpu.topology", "")
borrow(
    "tf.python.tpu.tpu",
    "tf.tpu: batch_parallel core initialize_system outside_compilation replicate rewrite shard "
    "shutdown_system",
)
borrow(
    "tf.python.tpu.tpu_embedding",
    "tf.tpu.experimental: AdagradParameters AdamParameters StochasticGradientDescentParameters",
)
borrow("tf.python.tpu.tpu_embedding_gradient", "")
borrow("tf.python.tpu.tpu_feed", "")
borrow("tf.python.tpu.tpu_function", "")
borrow("tf.python.tpu.tpu_optimizer", "tf.tpu: CrossShardOptimizer")
borrow("tf.python.tpu.tpu_sharding", "")
borrow(
    "tf.python.tpu.tpu_strategy_util",
    "tf.distribute.cluster_resolver: TPUClusterResolver; tf.tpu.experimental: "
    "initialize_tpu_system",
)
borrow("tf.python.tpu.tpu_system_metadata", "")
borrow("tf.python.tpu.training_loop", "")
borrow("tf.python.training", "")
borrow("tf.python.training.adadelta", "tf.train: AdadeltaOptimizer")
borrow("tf.python.training.adagrad", "tf.train: AdagradOptimizer")
borrow("tf.python.training.adagrad_da", "tf.train: AdagradDAOptimizer")
borrow("tf.python.training.adam", "tf.train: AdamOptimizer")
borrow("tf.python.training.basic_loops", "tf.train: basic_train_loop")
borrow(
    "tf.python.training.basic_session_run_hooks",
    "tf.estimator: CheckpointSaverHook CheckpointSaverListener FeedFnHook FinalOpsHook "
    "GlobalStepWaiterHook LoggingTensorHook NanLossDuringTrainingError NanTensorHook ProfilerHook"
    " SecondOrStepTimer SessionRunArgs StepCounterHook StopAtStepHook SummarySaverHook; tf: "
    "SessionLog Summary; tf.summary: SummaryWriterCache=FileWriterCache",
)
borrow(
    "tf.python.training.checkpoint_management",
    "tf.train: CheckpointManager checkpoint_exists generate_checkpoint_state_proto "
    "get_checkpoint_mtimes get_checkpoint_state latest_checkpoint remove_checkpoint "
    "update_checkpoint_state",
)
borrow("tf.python.training.checkpoint_ops", "")
borrow("tf.python.training.checkpoint_state_pb2", "")
borrow(
    "tf.python.training.checkpoint_utils",
    "tf.train: checkpoints_iterator init_from_checkpoint list_variables load_checkpoint "
    "load_variable",
)
borrow("tf.python.training.coordinator", "tf.train: Coordinator LooperThread")
borrow("tf.python.training.device_setter", "tf.train: replica_device_setter")
borrow("tf.python.training.evaluation", "")
borrow("tf.python.training.experimental", "")
borrow(
    "tf.python.training.experimental.loss_scale",
    "tf.train.experimental: DynamicLossScale FixedLossScale LossScale",
)
borrow(
    "tf.python.training.experimental.loss_scale_optimizer",
    "tf.train.experimental: MixedPrecisionLossScaleOptimizer",
)
borrow(
    "tf.python.training.experimental.mixed_precision",
    "tf.train.experimental: "
    "disable_mixed_precision_graph_rewrite_v1=disable_mixed_precision_graph_rewrite "
    "enable_mixed_precision_graph_rewrite_v1=enable_mixed_precision_graph_rewrite",
)
borrow("tf.python.training.experimental.mixed_precision_global_state", "")
borrow("tf.python.training.ftrl", "tf.train: FtrlOptimizer")
borrow("tf.python.training.gen_training_ops", "")
borrow("tf.python.training.gradient_descent", "tf.train: GradientDescentOptimizer")
borrow(
    "tf.python.training.input",
    "tf.train: batch batch_join input_producer limit_epochs maybe_batch maybe_batch_join "
    "maybe_shuffle_batch maybe_shuffle_batch_join range_input_producer shuffle_batch "
    "shuffle_batch_join slice_input_producer string_input_producer; tf.io: match_filenames_once",
)
borrow(
    "tf.python.training.learning_rate_decay",
    "tf.train: cosine_decay cosine_decay_restarts exponential_decay inverse_time_decay "
    "linear_cosine_decay natural_exp_decay noisy_linear_cosine_decay piecewise_constant "
    "polynomial_decay",
)
borrow("tf.python.training.momentum", "tf.train: MomentumOptimizer")
borrow(
    "tf.python.training.monitored_session",
    "tf.train: ChiefSessionCreator MonitoredSession MonitoredTrainingSession Scaffold "
    "SessionCreator SingularMonitoredSession WorkerSessionCreator",
)
borrow("tf.python.training.moving_averages", "tf.train: ExponentialMovingAverage")
borrow("tf.python.training.optimizer", "tf.train: Optimizer")
borrow("tf.python.training.proximal_adagrad", "tf.train: ProximalAdagradOptimizer")
borrow("tf.python.training.proximal_gradient_descent", "tf.train: ProximalGradientDescentOptimizer")
borrow(
    "tf.python.training.queue_runner", "tf.train: QueueRunner add_queue_runner start_queue_runners"
)
borrow(
    "tf.python.training.queue_runner_impl",
    "tf.train: QueueRunner add_queue_runner start_queue_runners",
)
borrow("tf.python.training.rmsprop", "tf.train: RMSPropOptimizer")
borrow(
    "tf.python.training.saver",
    "tf.train: Saver checkpoint_exists export_meta_graph generate_checkpoint_state_proto "
    "get_checkpoint_mtimes get_checkpoint_state import_meta_graph latest_checkpoint "
    "remove_checkpoint update_checkpoint_state",
)
borrow("tf.python.training.saving", "")
borrow("tf.python.training.saving.functional_saver", "")
borrow("tf.python.training.saving.saveable_object", "")
borrow("tf.python.training.saving.saveable_object_util", "")
borrow("tf.python.training.server_lib", "tf.train: ClusterSpec; tf.distribute: Server")
borrow("tf.python.training.session_manager", "tf.train: SessionManager")
borrow(
    "tf.python.training.session_run_hook",
    "tf.estimator: SessionRunArgs SessionRunContext SessionRunHook SessionRunValues",
)
borrow("tf.python.training.slot_creator", "")
borrow(
    "tf.python.training.summary_io",
    "tf.summary: SummaryWriterCache=FileWriterCache; tf.contrib.framework: deprecated; tf.train: "
    "summary_iterator",
)
borrow("tf.python.training.supervisor", "tf: SessionLog Summary; tf.train: Supervisor")
borrow("tf.python.training.sync_replicas_optimizer", "tf.train: SyncReplicasOptimizer")
borrow("tf.python.training.tracking", "")
borrow("tf.python.training.tracking.base", "")
borrow("tf.python.training.tracking.data_structures", "")
borrow("tf.python.training.tracking.graph_view", "")
borrow("tf.python.training.tracking.layer_utils", "")
borrow("tf.python.training.tracking.python_state", "tf.train.experimental: PythonState")
borrow("tf.python.training.tracking.tracking", "")
borrow("tf.python.training.tracking.util", "tf.train: CheckpointV1=Checkpoint")
borrow(
    "tf.python.training.training",
    "tf.train: AdadeltaOptimizer AdagradDAOptimizer AdagradOptimizer AdamOptimizer BytesList "
    "ChiefSessionCreator ClusterDef ClusterSpec Coordinator Example ExponentialMovingAverage "
    "Feature FeatureList FeatureLists Features FloatList FtrlOptimizer GradientDescentOptimizer "
    "Int64List JobDef LooperThread MomentumOptimizer MonitoredSession MonitoredTrainingSession "
    "NewCheckpointReader Optimizer ProximalAdagradOptimizer ProximalGradientDescentOptimizer "
    "QueueRunner RMSPropOptimizer Saver SaverDef Scaffold SequenceExample ServerDef "
    "SessionCreator SessionManager SingularMonitoredSession Supervisor SyncReplicasOptimizer "
    "WorkerSessionCreator add_queue_runner assert_global_step basic_train_loop batch batch_join "
    "checkpoint_exists cosine_decay cosine_decay_restarts create_global_step "
    "do_quantize_training_on_graphdef exponential_decay export_meta_graph "
    "generate_checkpoint_state_proto get_checkpoint_mtimes get_checkpoint_state get_global_step "
    "get_or_create_global_step global_step import_meta_graph init_from_checkpoint input_producer "
    "inverse_time_decay latest_checkpoint limit_epochs linear_cosine_decay list_variables "
    "load_checkpoint load_variable maybe_batch maybe_batch_join maybe_shuffle_batch "
    "maybe_shuffle_batch_join natural_exp_decay noisy_linear_cosine_decay piecewise_constant "
    "polynomial_decay range_input_producer replica_device_setter sdca_fprint sdca_optimizer "
    "sdca_shrink_l1 shuffle_batch shuffle_batch_join slice_input_producer start_queue_runners "
    "string_input_producer summary_iterator update_checkpoint_state warm_start; tf.estimator: "
    "CheckpointSaverHook CheckpointSaverListener FeedFnHook FinalOpsHook GlobalStepWaiterHook "
    "LoggingTensorHook NanLossDuringTrainingError NanTensorHook ProfilerHook SecondOrStepTimer "
    "SessionRunArgs SessionRunContext SessionRunHook SessionRunValues StepCounterHook "
    "StopAtStepHook SummarySaverHook VocabInfo; tf.train.experimental: "
    "MixedPrecisionLossScaleOptimizer PythonState "
    "enable_mixed_precision_graph_rewrite_v1=enable_mixed_precision_graph_rewrite; tf.distribute:"
    " Server; tf.io: match_filenames_once write_graph",
)
borrow("tf.python.training.training_ops", "")
borrow(
    "tf.python.training.training_util",
    "tf.train: assert_global_step create_global_step get_global_step get_or_create_global_step "
    "global_step; tf.io: write_graph",
)
borrow("tf.python.training.warm_starting_util", "tf.estimator: VocabInfo; tf.train: warm_start")
borrow("tf.python.user_ops", "")
borrow("tf.python.user_ops.user_ops", "tf.user_ops: my_fact")
borrow("tf.python.util", "")
borrow("tf.python.util.all_util", "")
borrow("tf.python.util.compat", "tf.compat: as_bytes as_str as_str_any as_text path_to_str")
borrow("tf.python.util.compat_internal", "tf.compat: as_str_any")
borrow("tf.python.util.decorator_utils", "")
borrow(
    "tf.python.util.deprecation",
    "tf.contrib.framework: deprecated deprecated_arg_values deprecated_args",
)
borrow("tf.python.util.deprecation_wrapper", "")
borrow("tf.python.util.dispatch", "")
borrow("tf.python.util.function_utils", "")
borrow("tf.python.util.is_in_graph_mode", "")
borrow("tf.python.util.lazy_loader", "")
borrow("tf.python.util.lock_util", "")
borrow("tf.python.util.memory", "")
borrow("tf.python.util.module_wrapper", "")
borrow(
    "tf.python.util.nest",
    "tf.nest: assert_same_structure flatten is_nested map_structure pack_sequence_as",
)
borrow("tf.python.util.object_identity", "")
borrow("tf.python.util.protobuf", "")
borrow("tf.python.util.protobuf.compare", "")
borrow("tf.python.util.serialization", "")
borrow("tf.python.util.tf_contextlib", "")
borrow(
    "tf.python.util.tf_decorator", "tf.flags.tf_decorator: TFDecorator make_decorator rewrap unwrap"
)
borrow("tf.python.util.tf_export", "")
borrow("tf.python.util.tf_inspect", "")
borrow("tf.python.util.tf_should_use", "")
borrow(
    "tf.python.util.tf_stack",
    "tf.flags.tf_decorator.tf_stack: CurrentModuleFilter StackFrame StackTraceFilter "
    "StackTraceMapper StackTraceTransform convert_stack extract_stack",
)
