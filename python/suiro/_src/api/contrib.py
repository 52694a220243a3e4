"""What only tf.contrib has."""

from suiro._src.importing.registry import export

export(
    "contrib.adam_variants",
    "AdaMaxOptimizer LazyAdamOptimizer NadamOptimizer",
    to="tf.contrib.opt",
)

export(
    "contrib.arg_scopes",
    "arg_scope_func_key arg_scoped_arguments current_arg_scope has_arg_scope",
    to="tf.contrib.framework tf.contrib.slim tf.contrib.framework.python.ops",
)
export(
    "contrib.arg_scopes",
    "add_arg_scope",
    to="tf.contrib.framework tf.contrib.slim tf.contrib.framework.python.ops "
    "tf.contrib.layers.python.layers.layers",
)
export(
    "contrib.arg_scopes",
    "arg_scope",
    to="tf.contrib.framework tf.contrib.layers tf.contrib.slim tf.contrib.framework.python.ops",
)

export(
    "contrib.crf",
    "crf_binary_score crf_decode crf_log_likelihood crf_log_norm crf_sequence_score "
    "crf_unary_score viterbi_decode",
    to="tf.contrib.crf",
)

export(
    "contrib.csv_datasets",
    "Dataset load_csv_with_header load_csv_without_header maybe_download",
    to="tf.contrib.learn.python.learn.datasets.base",
)

export(
    "util.deprecation",
    "deprecated",
    to="tf.contrib.framework tf.contrib.framework.python.ops.variables",
)
export("util.deprecation", "deprecated_args", to="tf.contrib.framework")

export(
    "contrib.feature_columns",
    "create_feature_spec_for_parsing crossed_column input_from_feature_columns "
    "one_hot_column real_valued_column sparse_column_with_hash_bucket "
    "sparse_column_with_integerized_feature sparse_column_with_keys",
    to="tf.contrib.layers tf.contrib.layers.python.layers",
)

export(
    "contrib.hparams",
    "HParams",
    to="tf.contrib.training tf.contrib.training.python.training.hparam",
)

export(
    "contrib.image_transforms",
    "angles_to_projective_transforms compose_transforms dense_image_warp rotate transform "
    "translate translations_to_projective_transforms",
    to="tf.contrib.image",
)

export(
    "contrib.initializers_and_regularizers",
    "apply_regularization l1_l2_regularizer l1_regularizer l2_regularizer sum_regularizer",
    to="tf.contrib.layers tf.contrib.slim tf.contrib.layers.python.layers "
    "tf.contrib.layers.python.layers.regularizers",
)
export(
    "contrib.initializers_and_regularizers",
    "variance_scaling_initializer xavier_initializer xavier_initializer_conv2d",
    to="tf.contrib.layers tf.contrib.slim tf.contrib.layers.python.layers "
    "tf.contrib.layers.python.layers.initializers",
)

export(
    "contrib.kmeans",
    "COSINE_DISTANCE KMeans RANDOM_INIT SQUARED_EUCLIDEAN_DISTANCE",
    to="tf.contrib.factorization",
)

export(
    "contrib.layer_norm_cell",
    "LayerNormBasicLSTMCell",
    to="tf.contrib.rnn tf.contrib.rnn.python.ops.rnn_cell",
)

export(
    "contrib.layer_utils",
    "collect_named_outputs convert_collection_to_dict get_variable_collections",
    to="tf.contrib.layers.python.layers.utils",
)

export(
    "contrib.layers",
    "avg_pool2d avg_pool3d bias_add conv1d conv2d conv2d_transpose conv3d "
    "conv3d_transpose convolution convolution1d convolution2d convolution2d_transpose "
    "convolution3d convolution3d_transpose dense_to_sparse dropout elu flatten "
    "fully_connected linear max_pool2d max_pool3d maxout one_hot_encoding relu relu6 "
    "repeat separable_conv2d separable_convolution2d softmax spatial_softmax stack",
    to="tf.contrib.layers tf.contrib.slim tf.contrib.layers.python.layers "
    "tf.contrib.layers.python.layers.layers",
)
export(
    "contrib.layers",
    "embed_sequence",
    to="tf.contrib.layers tf.contrib.slim tf.contrib.layers.python.layers",
)

export(
    "contrib.learn",
    "DNNClassifier DNNLinearCombinedClassifier DNNRegressor Estimator LinearClassifier "
    "LinearRegressor ModelFnOps RunConfig SKCompat infer_real_valued_columns_from_input",
    to="tf.contrib.learn",
)

export(
    "contrib.losses",
    "absolute_difference compute_weighted_loss hinge_loss log_loss mean_squared_error "
    "sigmoid_cross_entropy softmax_cross_entropy sparse_softmax_cross_entropy",
    to="tf.contrib.losses",
)

export(
    "contrib.metrics",
    "accuracy aggregate_metric_map aggregate_metrics confusion_matrix streaming_accuracy "
    "streaming_auc streaming_false_negatives streaming_false_positives streaming_mean "
    "streaming_mean_absolute_error streaming_mean_cosine_distance streaming_mean_iou "
    "streaming_mean_relative_error streaming_mean_squared_error streaming_mean_tensor "
    "streaming_percentage_less streaming_precision streaming_precision_at_thresholds "
    "streaming_recall streaming_recall_at_k streaming_recall_at_thresholds "
    "streaming_root_mean_squared_error streaming_sensitivity_at_specificity "
    "streaming_sparse_precision_at_k streaming_sparse_recall_at_k "
    "streaming_specificity_at_sensitivity streaming_true_negatives "
    "streaming_true_positives",
    to="tf.contrib.metrics",
)

export(
    "contrib.mnist",
    "DEFAULT_SOURCE_URL DataSet Datasets dense_to_one_hot extract_images extract_labels "
    "maybe_download",
    to="tf.contrib.learn.python.learn.datasets.mnist",
)
export("contrib.mnist", "load_dataset", to="tf.contrib.learn.python.learn.datasets")
export(
    "contrib.mnist",
    "load_mnist",
    to="tf.contrib.learn.python.learn.datasets tf.contrib.learn.python.learn.datasets.mnist",
)
export(
    "contrib.mnist",
    "read_data_sets",
    to="tf.examples.tutorials.mnist.input_data tf.contrib.learn.python.learn.datasets.mnist",
)

export("contrib.mode_keys", "ModeKeys", to="tf.contrib.learn")

export("contrib.moving_average_optimizer", "MovingAverageOptimizer", to="tf.contrib.opt")

export(
    "contrib.normalization",
    "batch_norm layer_norm unit_norm",
    to="tf.contrib.layers tf.contrib.slim tf.contrib.layers.python.layers "
    "tf.contrib.layers.python.layers.layers",
)
export(
    "contrib.normalization",
    "group_norm instance_norm",
    to="tf.contrib.layers tf.contrib.slim tf.contrib.layers.python.layers",
)

export("contrib.predictors", "from_estimator from_saved_model", to="tf.contrib.predictor")

export(
    "summary.projector",
    "EmbeddingInfo ProjectorConfig SpriteMetadata visualize_embeddings",
    to="tf.contrib.tensorboard.plugins.projector",
)

export("contrib.scipy_optimizer", "ScipyOptimizerInterface", to="tf.contrib.opt")

export(
    "contrib.slim_data",
    "get_data_files parallel_read",
    to="tf.contrib.slim.parallel_reader tf.contrib.slim.python.slim.data.parallel_reader",
)
export(
    "contrib.slim_data",
    "Dataset",
    to="tf.contrib.slim.dataset tf.contrib.slim.python.slim.data.dataset",
)
export(
    "contrib.slim_data",
    "DatasetDataProvider",
    to="tf.contrib.slim.dataset_data_provider "
    "tf.contrib.slim.python.slim.data.dataset_data_provider",
)
export(
    "contrib.slim_data",
    "prefetch_queue",
    to="tf.contrib.slim.prefetch_queue tf.contrib.slim.python.slim.data.prefetch_queue",
)

export("contrib.slim_learning", "evaluate_once evaluation_loop", to="tf.contrib.slim.evaluation")
export("contrib.slim_learning", "train train_step", to="tf.contrib.slim.learning")

export(
    "contrib.summaries",
    "summarize_activation summarize_activations summarize_collection summarize_tensor "
    "summarize_tensors",
    to="tf.contrib.layers tf.contrib.slim tf.contrib.layers.python.layers",
)

export(
    "contrib.text_preprocessing",
    "CategoricalVocabulary VocabularyProcessor tokenizer",
    to="tf.contrib.learn.preprocessing",
)

export(
    "contrib.tfexample_decoder",
    "BoundingBox Image ItemHandler ItemHandlerCallback TFExampleDecoder Tensor",
    to="tf.contrib.slim.tfexample_decoder tf.contrib.slim.python.slim.data.tfexample_decoder",
)

export(
    "contrib.training",
    "OPTIMIZER_CLS_NAMES OPTIMIZER_SUMMARIES",
    to="tf.contrib.layers tf.contrib.layers.python.layers "
    "tf.contrib.layers.python.layers.optimizers",
)
export(
    "contrib.training",
    "clip_gradient_norms multiply_gradients",
    to="tf.contrib.slim.learning tf.contrib.training tf.contrib.training.python.training.training",
)
export("contrib.training", "analyze_vars", to="tf.contrib.slim.model_analyzer")
export(
    "contrib.training",
    "create_train_op",
    to="tf.contrib.training tf.contrib.training.python.training.training",
)
export(
    "contrib.training",
    "optimize_loss",
    to="tf.contrib.layers tf.contrib.slim tf.contrib.layers.python.layers "
    "tf.contrib.layers.python.layers.optimizers",
)
export("contrib.training", "create_slim_train_op", alias="tf.contrib.slim.learning.create_train_op")

export(
    "contrib.variables",
    "add_model_variable assign_from_checkpoint assign_from_checkpoint_fn "
    "assign_from_values assign_from_values_fn filter_variables get_local_variables "
    "get_model_variables get_trainable_variables get_unique_variable get_variables "
    "get_variables_by_name get_variables_by_suffix get_variables_to_restore "
    "local_variable model_variable variable",
    to="tf.contrib.framework tf.contrib.slim tf.contrib.framework.python.ops "
    "tf.contrib.framework.python.ops.variables",
)
export(
    "contrib.variables",
    "get_name_scope",
    to="tf.contrib.framework tf.contrib.slim tf.contrib.framework.python.ops",
)

export(
    "contrib.weight_decay_optimizers",
    "AdamWOptimizer DecoupledWeightDecayExtension MomentumWOptimizer "
    "extend_with_decoupled_weight_decay",
    to="tf.contrib.opt",
)
