"""Records, parsing, queues, lookup tables and summaries."""

from suiro._src.importing.registry import export

export(
    "io.graph_io",
    "convert_variables_to_constants extract_sub_graph remove_training_nodes "
    "tensor_shape_from_node_def_name",
    to="tf.graph_util tf.python.framework.graph_util",
)
export("io.graph_io", "import_graph_def", to="tf tf.graph_util tf.python.framework.importer")
export(
    "io.graph_io",
    "write_graph",
    to="tf.io tf.train tf.python.framework.graph_io tf.python.training.training",
)

export(
    "io.parsing_ops",
    "FixedLenFeature FixedLenSequenceFeature VarLenFeature decode_raw parse_example "
    "parse_single_example parse_single_sequence_example parse_tensor serialize_tensor",
    to="tf tf.io tf.python.ops.parsing_ops",
)
export("io.parsing_ops", "matching_files read_file write_file", to="tf tf.io tf.python.ops.io_ops")
export("io.parsing_ops", "parse_sequence_example", to="tf.io")

export(
    "io.tf_record",
    "TFRecordCompressionType TFRecordOptions TFRecordWriter tf_record_iterator",
    to="tf.io tf.python_io",
)

export(
    "lookup.lookup_ops",
    "HashTable MutableHashTable index_table_from_file index_table_from_tensor "
    "index_to_string_table_from_file index_to_string_table_from_tensor",
    to="tf.contrib.lookup tf.python.ops.lookup_ops",
)
export(
    "lookup.lookup_ops",
    "KeyValueTensorInitializer StaticHashTable StaticVocabularyTable TextFileIndex "
    "TextFileInitializer",
    to="tf.lookup tf.contrib.lookup tf.python.ops.lookup_ops",
)

export(
    "queues.batching",
    "batch batch_join maybe_batch maybe_batch_join maybe_shuffle_batch "
    "maybe_shuffle_batch_join shuffle_batch shuffle_batch_join",
    to="tf.train tf.python.training.input tf.python.training.training",
)

export(
    "queues.producers",
    "input_producer limit_epochs range_input_producer slice_input_producer string_input_producer",
    to="tf.train tf.python.training.input tf.python.training.training",
)
export(
    "queues.producers",
    "match_filenames_once",
    to="tf.io tf.train tf.python.training.input tf.python.training.training",
)

export(
    "queues.queue_runner",
    "QueueRunner add_queue_runner start_queue_runners",
    to="tf.train tf.train.queue_runner tf.python.training.queue_runner tf.python.training.training",
)
export(
    "queues.queue_runner",
    "Coordinator",
    to="tf.train tf.python.training.coordinator tf.python.training.training",
)
export("queues.queue_runner", "LooperThread", to="tf.train tf.python.training.training")

export(
    "queues.queues",
    "PaddingFIFOQueue QueueBase RandomShuffleQueue",
    to="tf tf.io tf.queue tf.python.ops.data_flow_ops",
)
export("queues.queues", "FIFOQueue", to="tf tf.queue tf.python.ops.data_flow_ops")

export(
    "queues.readers",
    "FixedLengthRecordReader IdentityReader ReaderBase TFRecordReader TextLineReader "
    "WholeFileReader",
    to="tf tf.python.ops.io_ops",
)
export("queues.readers", "decode_csv", to="tf tf.io tf.python.ops.parsing_ops")

export("summary.summary_ops", "audio histogram image scalar tensor_summary text", to="tf.summary")
export(
    "summary.summary_ops",
    "audio_summary histogram_summary image_summary scalar_summary",
    to="tf",
)
export("summary.summary_ops", "merge", to="tf.summary", alias="tf.merge_summary")
export("summary.summary_ops", "merge_all", to="tf.summary", alias="tf.merge_all_summaries")

export("summary.writer", "EventsWriter", to="tf.python.pywrap_tensorflow")
export("summary.writer", "FileWriterCache", to="tf.summary tf.python.summary.writer.writer_cache")
export(
    "summary.writer",
    "summary_iterator",
    to="tf.train tf.python.summary.summary_iterator tf.python.training.training",
)
export(
    "summary.writer",
    "FileWriter",
    to="tf.summary tf.python.summary.writer.writer",
    alias="tf.train.SummaryWriter",
)
