"""The protobuf messages."""

from suiro._src.importing.registry import export

export(
    "proto",
    "BytesList Feature FeatureList FeatureLists Features FloatList Int64List",
    to="tf.train tf.core.example.feature_pb2 tf.python.training.training",
)
export(
    "proto",
    "ConfigProto GPUOptions GraphOptions OptimizerOptions RunMetadata RunOptions",
    to="tf tf.core.protobuf.config_pb2",
)
export("proto", "AssetFileDef CollectionDef SignatureDef", to="tf.core.protobuf.meta_graph_pb2")
export("proto", "DeviceStepStats NodeExecStats StepStats", to="tf.core.framework.step_stats_pb2")
export("proto", "FunctionDef FunctionDefLibrary GradientDef", to="tf.core.framework.function_pb2")
export("proto", "OpDef OpDeprecation OpList", to="tf.core.framework.op_def_pb2")
export("proto", "AttrValue NameAttrList", to="tf tf.core.framework.attr_value_pb2")
export("proto", "ClusterDef JobDef", to="tf.train tf.python.training.training")
export("proto", "Event SessionLog", to="tf tf.summary tf.core.util.event_pb2")
export(
    "proto",
    "Example SequenceExample",
    to="tf.train tf.core.example.example_pb2 tf.python.training.training",
)
export("proto", "HistogramProto SummaryMetadata", to="tf tf.core.framework.summary_pb2")
export("proto", "MetaGraphDef TensorInfo", to="tf tf.core.protobuf.meta_graph_pb2")
export("proto", "SaveSliceInfoDef VariableDef", to="tf.core.framework.variable_pb2")
export("proto", "GraphDef", to="tf tf.core.framework.graph_pb2")
export("proto", "LogMessage", to="tf tf.core.util.event_pb2")
export("proto", "NodeDef", to="tf tf.core.framework.node_def_pb2")
export("proto", "RewriterConfig", to="tf.core.protobuf.rewriter_config_pb2")
export("proto", "SavedModel", to="tf.core.protobuf.saved_model_pb2")
export("proto", "SaverDef", to="tf.train tf.core.protobuf.saver_pb2 tf.python.training.training")
export("proto", "Summary", to="tf tf.summary tf.core.framework.summary_pb2")
export("proto", "SummaryDescription", to="tf.summary tf.core.framework.summary_pb2")
export("proto", "TaggedRunMetadata", to="tf.summary tf.core.util.event_pb2")
export("proto", "TensorProto", to="tf.core.framework.tensor_pb2")
export("proto", "TensorShapeProto", to="tf.core.framework.tensor_shape_pb2")
export("proto", "VersionDef", to="tf.core.framework.versions_pb2")
