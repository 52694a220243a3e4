"""Estimators and feature columns."""

from suiro._src.importing.registry import export

export(
    "estimator.canned",
    "BaselineClassifier BaselineRegressor DNNClassifier DNNLinearCombinedClassifier "
    "DNNLinearCombinedRegressor DNNRegressor LinearClassifier LinearRegressor "
    "classifier_parse_example_spec regressor_parse_example_spec",
    to="tf.estimator",
)

export(
    "estimator.canned",
    "BaselineEstimator DNNEstimator DNNLinearCombinedEstimator LinearEstimator",
    to="tf.estimator",
)

export("estimator.head", "Head", to="tf.estimator")
export("estimator.head", "MultiHead", to="tf.estimator", alias="tf.contrib.estimator.multi_head")
export(
    "estimator.heads",
    "BinaryClassHead LogisticRegressionHead MultiClassHead MultiLabelHead PoissonRegressionHead "
    "RegressionHead",
    to="tf.estimator",
)
export(
    "estimator.heads",
    "binary_classification_head logistic_regression_head multi_class_head multi_label_head "
    "poisson_regression_head regression_head",
    to="tf.contrib.estimator",
)

export(
    "estimator.early_stopping",
    "make_early_stopping_hook stop_if_higher_hook stop_if_lower_hook "
    "stop_if_no_decrease_hook stop_if_no_increase_hook",
    to="tf.estimator.experimental tf.contrib.estimator",
)
export("estimator.early_stopping", "read_eval_metrics", to="tf.contrib.estimator")

export("estimator.estimator", "Estimator", to="tf.estimator tf.python.estimator.estimator")
export("estimator.estimator", "add_metrics", to="tf.estimator tf.contrib.estimator")
export("estimator.estimator", "train_and_evaluate", to="tf.estimator")

export(
    "estimator.export",
    "ClassificationOutput ExportOutput PredictOutput RegressionOutput",
    to="tf.estimator.export tf.python.estimator.export.export_output",
)
export(
    "estimator.export",
    "ServingInputReceiver TensorServingInputReceiver "
    "build_parsing_serving_input_receiver_fn build_raw_serving_input_receiver_fn",
    to="tf.estimator.export tf.python.estimator.export.export",
)

export(
    "estimator.exporters",
    "BestExporter Exporter FinalExporter LatestExporter",
    to="tf.estimator",
)

export(
    "estimator.inputs",
    "numpy_input_fn",
    to="tf.estimator.inputs tf.python.estimator.inputs.numpy_io",
)
export("estimator.inputs", "pandas_input_fn", to="tf.estimator.inputs")

export("estimator.specs", "EvalSpec TrainSpec", to="tf.estimator")
export("estimator.specs", "EstimatorSpec", to="tf.estimator tf.python.estimator.model_fn")
export(
    "estimator.specs",
    "ModeKeys",
    to="tf.estimator tf.python.estimator.estimator tf.python.estimator.model_fn",
)
export("estimator.specs", "RunConfig", to="tf.estimator tf.python.estimator.run_config")
export("estimator.specs", "WarmStartSettings", to="tf.estimator tf.python.estimator.estimator")

export(
    "estimator.tpu",
    "InputPipelineConfig RunConfig TPUConfig TPUEstimator TPUEstimatorSpec",
    to="tf.estimator.tpu tf.contrib.tpu",
)
export("estimator.tpu", "CrossShardOptimizer", to="tf.contrib.tpu")

export(
    "feature_column.categorical",
    "categorical_column_with_hash_bucket categorical_column_with_identity "
    "categorical_column_with_vocabulary_file categorical_column_with_vocabulary_list "
    "crossed_column weighted_categorical_column",
    to="tf.feature_column tf.python.feature_column.feature_column",
)

export(
    "feature_column.dense",
    "indicator_column numeric_column shared_embedding_columns",
    to="tf.feature_column tf.python.feature_column.feature_column",
)
export(
    "feature_column.dense",
    "bucketized_column embedding_column",
    to="tf.feature_column tf.contrib.layers tf.python.feature_column.feature_column "
    "tf.contrib.layers.python.layers",
)

export(
    "feature_column.layers",
    "input_layer linear_model make_parse_example_spec",
    to="tf.feature_column tf.python.feature_column.feature_column",
)
