"""The cases that `make bench-ops` times: every op has one, and threads do not change a result."""

import functools
import re

import numpy as np
import pytest
from op_cases import CASES

import suiro as tf

# Nothing that they do grows with a tensor.
NO_WORK = """
BroadcastArgs BroadcastGradientArgs ConcatOffset CountUpTo EmptyTensorList EnsureShape IdentityN
IdentityReaderV2 IsVariableInitialized IteratorFromStringHandleV2 MergeV2Checkpoints OneShotIterator
Print QueueIsClosedV2 Rank ReaderNumRecordsProducedV2 ReaderNumWorkUnitsCompletedV2 ReaderResetV2
RefEnter RefExit RefIdentity RefMerge RefNextIteration RefSwitch ResourceCountUpTo ShapeN
ShardedFilename ShardedFilespec TensorArrayCloseV3 TensorListElementShape TensorListLength
TensorListPopBack TensorListResize Timestamp Variable VariableShape
"""
# `make bench-scaling` times these, which need several ranks.
COLLECTIVES = "HorovodAllgather HorovodAllreduce HorovodBroadcast HorovodGroupedAllreduce"
# Each of these runs the kernel of another op. So does one that is only another's version.
TWINS = {
    "ApplyAdaMax": "ResourceApplyAdaMax",
    "ApplyAdagradV2": "ResourceApplyAdagradV2",
    "BatchNormWithGlobalNormalization": "FusedBatchNorm",
    "InitializeTable": "LookupTableImportV2",
    "InitializeTableV2": "LookupTableImportV2",
    "Inv": "Reciprocal",
    "PyFuncStateless": "PyFunc",
    "RestoreSlice": "RestoreV2",
    "SaveSlices": "SaveV2",
    "SparseApplyAdagradV2": "ResourceSparseApplyAdagradV2",
    "TensorListScatterIntoExistingList": "TensorListScatterV2",
}


# A case's gradient includes its value. Elementwise kernels are cut every way in tests/cpp.
THREADED = [
    name
    for name, case in CASES.items()
    if name.endswith(":large")
    and not (case.is_task or name.startswith("elementwise."))
    and name.replace(":", "+gradient:") not in CASES
]


def unversioned(op_type):
    return re.sub(r"V\d$", "", op_type)


def test_every_op_that_works_has_a_case():
    timed = set()
    for name, case in CASES.items():
        if name.endswith(":small"):
            with case.prepare(tf) as (_, graph):
                timed.update(unversioned(op.type) for op in graph.get_operations())
    needing = set(dir(tf.raw_ops)) - set(f"{NO_WORK} {COLLECTIVES}".split())
    assert not sorted(op for op in needing if unversioned(TWINS.get(op, op)) not in timed)


@pytest.mark.parametrize("area", sorted({name.split(".")[0] for name in THREADED}))
def test_threads_do_not_change_a_result(area, monkeypatch):
    def results(name, threads):
        config = tf.ConfigProto(intra_op_parallelism_threads=threads)
        with monkeypatch.context() as patch:
            patch.setattr(tf, "Session", functools.partial(tf.Session, config=config))
            with CASES[name].prepare(tf) as (step, _):
                return tf.nest.flatten(step())

    for name in THREADED:
        if name.startswith(f"{area}."):
            for alone, shared in zip(results(name, 1), results(name, 3)):
                np.testing.assert_array_equal(alone, shared, err_msg=name)
