"""DType, Dimension, TensorShape and nest. Each expression is compared by its repr."""

import collections
import pickle

import numpy as np
from harness import case, each

NAMES = "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"
NAMES += " bool string complex64 complex128 float32_ref int64_ref"


@each(name=NAMES.split())
def dtype_attributes(tf, name):
    dtype = tf.as_dtype(name)
    attributes = """name as_datatype_enum base_dtype real_dtype is_bool is_integer is_floating
        is_complex is_unsigned is_quantized is_numpy_compatible size"""
    seen = [repr(getattr(dtype, attribute)) for attribute in attributes.split()]
    return " ".join([*seen, str(dtype), repr(dtype), str(np.dtype(dtype.as_numpy_dtype))])


@case(raises="maybe")
@each(
    source=[
        "[tf.as_dtype(t) for t in (float, bool, 'float', 'double', 'half', 3, np.uint8)]",
        "[tf.as_dtype(np.dtype(t)) for t in ('f2', 'i8', 'S3', 'U1', 'O', '?')]",
        "tf.as_dtype('float3')",
        "tf.as_dtype(None)",
        "tf.as_dtype([1])",
        "[tf.float32 == x for x in (np.float32, 'float32', 1, None, 'x', tf.float32._as_ref)]",
        "[tf.float32 != x for x in (np.float32, None, tf.int32)]",
        "tf.float32.is_compatible_with('float32_ref'), tf.float32._as_ref.is_compatible_with(1)",
        "[float(x) for t in (tf.int8, tf.uint16, tf.half) for x in (t.min, t.max)]",
        "tf.bool.max",
        "tf.uint8.limits, tf.float32.limits",
        "pickle.loads(pickle.dumps([tf.int32, S([None, 2]), D(3)]))",
        "D(3) + 2, 2 + D(3), D(3) - 1, 5 - D(3), D(3) * D(2), D(7) // 2, 7 // D(2), D(7) % 4",
        "D(None) + 1, 2 * D(None), D(None) == 3, D(None) != 3, D(None) < 3, D(3) == None",
        "D(3) == 3, D(3) != 3, D(3) < 4, D(3) >= 4, D(3) == 'a', str(D(None)), str(D(2))",
        "bool(D(0)), bool(D(None)), int(D(4)), [0, 1, 2][D(1)], list(range(D(2)))",
        "D(3) * [1], D(2) == 2.0, D(2.0), D('3'), D(np.int64(2))",
        "int(np.prod(S([2, 3]))), np.zeros(S([2, 3])).shape, int(np.prod(S([2, 3, 4])[1:]))",
        "D(3) / 2",
        "D(3) * 0.5",
        "D(1) - 2",
        "D(3) + -1",
        "D(3) == -1",
        "D(-1)",
        "D(2.5)",
        "int(D(None))",
        "D(None).merge_with(2), D(2).is_compatible_with(None)",
        "D(2).merge_with(3)",
        "[(s, str(s)) for s in map(S, (None, [], [2], [None, 3], 4, (D(1), 2), np.arange(2)))]",
        "S([-1, 2])",
        "S([1, 2]).dims, S(None).dims, S(None).ndims, S([]).rank, bool(S([])), bool(S(None))",
        "S([1, 2, 3])[1:], S([1, 2, 3])[-1], S([1, 2, 3])[::-1], S([1, 2])[D(0)]",
        "S(None)[0], S(None)[1:], S(None)[:2], S(None)[1:3], S(None)[:-1]",
        "S(None)[::2]",
        "S([1])[1]",
        "len(S(None))",
        "list(S(None))",
        "S(None).as_list()",
        "S([2, None]).as_list(), S([2, 3]).num_elements(), S([None]).num_elements()",
        "S([2, None]).merge_with([None, 3]), S(None).merge_with([1]), S([1]).merge_with(None)",
        "S([2]).merge_with([3])",
        "S([2]).merge_with([2, 1])",
        "S([2]).concatenate([3, None]), S([2]).concatenate(None), S([2]).concatenate(4)",
        "S([2]) + [3]",
        "S([2, 3]).most_specific_compatible_shape([2, 4]), S([2]).is_compatible_with([None])",
        "S(None).with_rank(2), S([1]).with_rank_at_least(1), S(None).with_rank_at_most(1)",
        "S([1]).with_rank(2)",
        "S([1]).with_rank_at_least(2)",
        "S([1, 2]).with_rank_at_most(1)",
        "S([None]).assert_is_fully_defined()",
        "S([1]).assert_same_rank([1, 2])",
        "S([1, 2]) == [1, 2], S([1, 2]) == (1, 3), S([]) == [], S(None) == S(None), S([1]) == 1",
        "S([None, 2]) == [None, 2], S([None, 2]) != [None, 2], S([1]) != [1, 2], S([1]) != [2]",
        "S(None) != [1]",
        "tf.dimension_value(D(2)), tf.dimension_value(3), tf.dimension_at_index(S([5]), 0)",
        "tf.nest.flatten({'b': [1, (2, 3)], 'a': Pair(4, 'xy')}), tf.nest.flatten(None)",
        # An OrderedDict's repr differs from Python 3.12 on.
        "[(type(x).__name__, list(x), tf.nest.flatten(x)) for x in tf.nest.pack_sequence_as("
        "[Pair(0, 0), collections.OrderedDict(z=0, a=0)], [1, 2, 3, 4])]",
        "tf.nest.pack_sequence_as([0, 0], [1])",
        "tf.nest.pack_sequence_as(0, [7]), tf.nest.is_nested('a'), tf.nest.is_nested({})",
        "tf.nest.map_structure(max, [1, {'a': 5}], [2, {'a': 3}])",
        "tf.nest.map_structure(max, [1, 2], (2, 1))",
        "tf.nest.map_structure(max, [1, 2], (2, 1), check_types=False)",
        "tf.nest.assert_same_structure([1, 2], [1, [2]])",
        "tf.nest.assert_same_structure({'a': 1}, {'b': 1})",
        "tf.compat.as_bytes('a'), tf.compat.as_str(b'a'), tf.compat.as_str_any(3)",
        "tf.compat.as_text(3)",
    ]
)
def expression(tf, source):
    names = {"tf": tf, "np": np, "pickle": pickle, "collections": collections}
    names.update(D=tf.Dimension, S=tf.TensorShape, Pair=collections.namedtuple("Pair", "x y"))
    return repr(eval(source, names))
