"""Descriptions of the op types, with the names of their inputs, outputs and attrs."""

from __future__ import annotations

from functools import cache
from typing import Any

from suiro import _engine
from suiro._src import proto

_STATEFUL = (
    "AllCandidateSampler Assert AssignAddVariableOp AssignSubVariableOp AssignVariableOp "
    "CheckNumerics DatasetToSingleElement FIFOQueueV2 FixedLengthRecordDatasetV2 "
    "FixedLengthRecordReaderV2 FixedUnigramCandidateSampler HashTable HashTableV2 IdentityReaderV2"
    " InitializeTableFromTextFileV2 InitializeTableV2 IteratorFromStringHandleV2 IteratorGetNext "
    "IteratorToStringHandle IteratorV2 LogUniformCandidateSampler LookupTableExportV2 "
    "LookupTableFindV2 LookupTableImportV2 LookupTableInsertV2 LookupTableRemoveV2 "
    "LookupTableSizeV2 MakeIterator MergeV2Checkpoints Multinomial MutableHashTable "
    "MutableHashTableOfTensors MutableHashTableOfTensorsV2 MutableHashTableV2 OneShotIterator "
    "PaddingFIFOQueueV2 Print PyFunc QueueCloseV2 QueueDequeueManyV2 QueueDequeueUpToV2 "
    "QueueDequeueV2 QueueEnqueueManyV2 QueueEnqueueV2 QueueIsClosedV2 QueueSizeV2 RandomDataset "
    "RandomGamma RandomPoissonV2 RandomShuffle RandomShuffleQueueV2 RandomStandardNormal "
    "RandomUniform RandomUniformInt RangeDataset ReadVariableOp ReaderNumRecordsProducedV2 "
    "ReaderNumWorkUnitsCompletedV2 ReaderReadUpToV2 ReaderReadV2 ReaderResetV2 ResourceApplyAdaMax"
    " ResourceApplyAdadelta ResourceApplyAdagrad ResourceApplyAdagradDA ResourceApplyAdagradV2 "
    "ResourceApplyAdam ResourceApplyAdamWithAmsgrad ResourceApplyCenteredRMSProp ResourceApplyFtrl"
    " ResourceApplyFtrlV2 ResourceApplyGradientDescent ResourceApplyKerasMomentum "
    "ResourceApplyMomentum ResourceApplyProximalAdagrad ResourceApplyProximalGradientDescent "
    "ResourceApplyRMSProp ResourceCountUpTo ResourceGather ResourceScatterAdd ResourceScatterDiv "
    "ResourceScatterMax ResourceScatterMin ResourceScatterMul ResourceScatterNdAdd "
    "ResourceScatterNdSub ResourceScatterNdUpdate ResourceScatterSub ResourceScatterUpdate "
    "ResourceSparseApplyAdadelta ResourceSparseApplyAdagrad ResourceSparseApplyAdagradDA "
    "ResourceSparseApplyAdagradV2 ResourceSparseApplyCenteredRMSProp ResourceSparseApplyFtrl "
    "ResourceSparseApplyFtrlV2 ResourceSparseApplyKerasMomentum ResourceSparseApplyMomentum "
    "ResourceSparseApplyProximalAdagrad ResourceSparseApplyProximalGradientDescent "
    "ResourceSparseApplyRMSProp ResourceStridedSliceAssign Restore RestoreSlice RestoreV2 "
    "SampleDistortedBoundingBoxV2 Save SaveSlices SaveV2 StackPopV2 StackPushV2 StackV2 "
    "TFRecordDataset TFRecordReaderV2 TensorArrayCloseV3 TensorArrayConcatV3 TensorArrayGatherV3 "
    "TensorArrayGradV3 TensorArrayReadV3 TensorArrayScatterV3 TensorArraySizeV3 TensorArraySplitV3"
    " TensorArrayV3 TensorArrayWriteV3 TensorDataset TensorListResize TensorSliceDataset "
    "TextLineDataset TextLineReaderV2 Timestamp TruncatedNormal UniformCandidateSampler "
    "VarHandleOp VarIsInitializedOp Variable VariableShape VariableV2 WholeFileReaderV2 WriteFile"
)


@cache
def op_def(op_type: str) -> Any:
    """The OpDef of a type that exists."""
    builder = _engine.OpBuilder(op_type)
    found = proto.OpDef(name=op_type, is_stateful=op_type in _STATEFUL.split())
    for arguments, signature in (
        (found.input_arg, builder.inputs),
        (found.output_arg, builder.outputs),
    ):
        for entry in signature:
            arguments.add(name=entry if isinstance(entry, str) else entry[0])
    for name, _ in builder.attrs:
        found.attr.add(name=name)
    return found


@cache
def get_registered_ops() -> dict[str, Any]:
    """The OpDef of every type, by its name."""
    return {op_type: op_def(op_type) for op_type in _engine.op_types()}
