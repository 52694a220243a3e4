"""Compares suiro's ops with TensorFlow's, so that each can load what the other exports.

Usage, in a Python that has TensorFlow: registry.py SUIROS_LIBTENSORFLOW
"""

import subprocess
import sys

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.framework import op_def_registry

# It runs apart from TensorFlow, whose library has the same names.
LIST_OPS = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
library.TF_GetAllOpList.restype = ctypes.POINTER(ctypes.c_size_t)
sys.stdout.buffer.write(ctypes.string_at(*library.TF_GetAllOpList()[:2]))
"""


def tensorflows(name):
    if hasattr(op_def_registry, "get"):
        return op_def_registry.get(name)
    return op_def_registry.get_registered_ops().get(name)


def default_of(attr):
    if attr.default_value.HasField("tensor"):
        return np.ravel(tf.make_ndarray(attr.default_value.tensor)).tolist()
    return str(attr.default_value).strip() if attr.HasField("default_value") else None


def differences(ours, theirs):
    own = {attr.name: attr for attr in ours.attr}
    inferred = {arg.type_attr for arg in ours.input_arg}
    for attr in theirs.attr:
        wanted = default_of(attr)
        if attr.name not in own:
            if wanted is None:
                yield f"lacks the required attr {attr.name}"
            continue
        if own[attr.name].type != attr.type:
            yield f"{attr.name} is {own[attr.name].type}, not {attr.type}"
        default = default_of(own[attr.name])
        if default != wanted and not (default is None and attr.name in inferred):
            yield f"{attr.name} defaults to {default}, not {wanted}"
    for kind in "input_arg", "output_arg":
        if len(getattr(ours, kind)) != len(getattr(theirs, kind)):
            yield f"has another number of {kind}s"


def main():
    listed = subprocess.check_output([sys.executable, "-c", LIST_OPS, sys.argv[1]])
    # The nodes that make datasets are suiro's own, under TensorFlow's names.
    shared = [
        op
        for op in op_def_pb2.OpList.FromString(listed).op
        if tensorflows(op.name) and "Dataset" not in op.name and op.name != "OneShotIterator"
    ]
    faults = [
        f"{op.name} {each}" for op in shared for each in differences(op, tensorflows(op.name))
    ]
    print(*faults, f"{len(shared)} ops differ from TensorFlow's in {len(faults)} ways", sep="\n")
    return 1 if faults or not shared else 0


if __name__ == "__main__":
    sys.exit(main())
