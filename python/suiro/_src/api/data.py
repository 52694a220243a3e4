"""Datasets."""

from suiro._src.importing.registry import export

export("data.accessors", "get_output_classes get_output_shapes get_output_types", to="tf.data")
export(
    "data.accessors",
    "make_initializable_iterator make_one_shot_iterator",
    to="tf.data tf.python.data tf.python.data.ops.dataset_ops",
)

export("data.dataset", "AUTOTUNE", to="tf.data.experimental tf.contrib.data")
export(
    "data.dataset",
    "Dataset",
    to="tf.data tf.contrib.data tf.python.data tf.python.data.ops.dataset_ops",
)
export("data.dataset", "Options", to="tf.data tf.python.data.ops.dataset_ops")

export("data.iterator", "Iterator", to="tf.data tf.contrib.data tf.python.data")

export(
    "data.readers",
    "FixedLengthRecordDataset TFRecordDataset TextLineDataset",
    to="tf.data tf.contrib.data tf.python.data",
)

export(
    "data.stateful",
    "RandomDataset choose_from_datasets get_single_element sample_from_datasets scan take_while",
    to="tf.data.experimental tf.contrib.data",
)
export("data.stateful", "sliding_window_batch", to="tf.contrib.data")

export(
    "data.tabular_readers",
    "CsvDataset make_batched_features_dataset make_csv_dataset parse_example_dataset",
    to="tf.data.experimental tf.contrib.data",
)

export(
    "data.transformations",
    "Counter bucket_by_sequence_length enumerate_dataset group_by_window ignore_errors "
    "map_and_batch parallel_interleave prefetch_to_device shuffle_and_repeat unbatch",
    to="tf.data.experimental tf.contrib.data",
)
export(
    "data.transformations",
    "batch_and_drop_remainder padded_batch_and_drop_remainder",
    to="tf.contrib.data",
)
export("data.cardinality", "cardinality", to="tf.data.experimental")
export("data.cardinality", "INFINITE", alias="tf.data.experimental.INFINITE_CARDINALITY")
export("data.cardinality", "UNKNOWN", alias="tf.data.experimental.UNKNOWN_CARDINALITY")
