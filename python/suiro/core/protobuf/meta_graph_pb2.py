"""The meta graph messages."""

from suiro._proto import AssetFileDef, CollectionDef, MetaGraphDef, SignatureDef, TensorInfo
