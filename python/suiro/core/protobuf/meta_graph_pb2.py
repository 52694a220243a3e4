"""The meta graph messages."""

from suiro._src.proto import AssetFileDef, CollectionDef, MetaGraphDef, SignatureDef, TensorInfo
