"""Reductions, scans, segments, sorting and searching."""

import numpy as np

from op_cases.declare import op_case

# The axes that are reduced, and the small and the large shape.
LAYOUTS = {
    "all": (None, (30, 50), (1000, 1003)),
    "rows": (1, (30, 50), (1000, 1003)),
    "columns": (0, (30, 50), (1000, 1003)),
    "short_rows": (1, (300, 5), (200001, 5)),
    "few_columns": (0, (300, 5), (200001, 5)),
    "middle": (1, (5, 12, 25), (64, 125, 130)),
    "outer": ((0, 2), (5, 12, 25), (64, 125, 130)),
}
MAIN = "all rows columns"
ONE_AXIS = "rows columns short_rows few_columns middle"


def laid_out(given, layout, dtype="float32", low=-1, high=1):
    axis, small, large = LAYOUTS[layout]
    shape = given.size(small, large)
    is_exact = np.dtype(dtype).kind in "biu"
    return given.normal(shape, dtype) if is_exact else given.uniform(shape, low, high, dtype), axis


@op_case(gradient=True, op="sum mean max", layout=list(LAYOUTS))
def reduce(tf, given, op, layout):
    return getattr(tf, f"reduce_{op}")(*laid_out(given, layout, low=0))


@op_case(gradient=True, op="min prod euclidean_norm logsumexp variance", layout=MAIN)
def rarer(tf, given, op, layout):
    return getattr(tf.math, f"reduce_{op}")(
        *laid_out(given, layout, low=0.999, high=1.001 if op == "prod" else 3)
    )


# TensorFlow sums halves in half precision.
@op_case(tolerance=None, op="sum max", layout=MAIN)
def of_halves(tf, given, op, layout):
    return getattr(tf, f"reduce_{op}")(*laid_out(given, layout, "float16"))


@op_case(op="sum max", layout=MAIN, dtype="float64 int32 int64 uint8")
def of_type(tf, given, op, layout, dtype):
    return getattr(tf, f"reduce_{op}")(*laid_out(given, layout, dtype))


@op_case(gradient=True, layout=MAIN)
def complex_sum(tf, given, layout):
    return tf.reduce_sum(*laid_out(given, layout, "complex64", low=0))


@op_case(op="all any", layout=MAIN + " short_rows")
def logical(tf, given, op, layout):
    axis, small, large = LAYOUTS[layout]
    rare = given.random.random(given.size(small, large)) < 1e-7
    return getattr(tf, f"reduce_{op}")(given.fed(rare if op == "any" else ~rare), axis)


@op_case(layout=ONE_AXIS, dtype="float32 float64 float16 int32")
def argmax(tf, given, layout, dtype):
    return tf.argmax(*laid_out(given, layout, dtype))


@op_case()
def argmin(tf, given):
    return tf.argmin(given.normal(given.size(1500, 1000003)))


@op_case(gradient=True, op="cumsum cumprod", layout=ONE_AXIS)
def scan(tf, given, op, layout):
    return getattr(tf, op)(*laid_out(given, layout, low=0.999, high=1.001))


@op_case(dtype="float32 float64 int32")
def vector_cumsum(tf, given, dtype):
    return tf.cumsum(given.uniform(given.size(1500, 1000003), 0, 3, dtype))


@op_case(gradient=True, dtype="float32 float64")
def l2_loss(tf, given, dtype):
    return tf.nn.l2_loss(given.normal(given.size(1500, 1000003), dtype))


def rows_and_segments(given, width, dtype="float32"):
    rows = given.size(1500, 1000000) // width
    data = given.uniform((rows, width) if width > 1 else (rows,), 0.5, 1.5, dtype)
    return data, given.random.integers(0, rows // 8, rows, np.int32), rows // 8


@op_case(gradient=True, op="sum mean max min", width=[1, 50])
def segments(tf, given, op, width):
    data, ids, _ = rows_and_segments(given, width)
    return getattr(tf.math, f"segment_{op}")(data, given.fed(np.sort(ids)))


@op_case(width=[1, 50])
def segment_prod(tf, given, width):
    data, ids, _ = rows_and_segments(given, width)
    return tf.math.segment_prod(data, given.fed(np.sort(ids)))


@op_case(gradient=True, op="sum max min prod", width=[1, 50])
def unsorted_segments(tf, given, op, width):
    data, ids, count = rows_and_segments(given, width)
    return getattr(tf.math, f"unsorted_segment_{op}")(data, given.fed(ids), count)


@op_case(dtype="float64 int32")
def unsorted_segment_sum(tf, given, dtype):
    data, ids, count = rows_and_segments(given, 50, dtype)
    return tf.math.unsorted_segment_sum(data, given.fed(ids), count)


@op_case(op="sum mean sqrt_n", counted=[False, True])
def sparse_segments(tf, given, op, counted):
    rows = given.size(100, 20000)
    ids = given.fed(np.sort(given.random.integers(0, rows // 8, rows, np.int32)))
    data, indices = given.normal((rows, given.size(16, 64))), given.integers(rows, rows)
    function = getattr(tf.sparse, f"segment_{op}")
    return function(data, indices, ids, num_segments=rows // 8 if counted else None)


@op_case(gradient=True, k=[1, 10, 500], dtype="float32 int32")
def top_k(tf, given, k, dtype):
    x = given.uniform(given.size((3, 500), (100, 10000)), 0, 1e6, dtype)
    return tf.math.top_k(x, k)


@op_case(op="sort argsort", layout="vector rows short_rows columns", dtype="float32 int64")
def sorting(tf, given, op, layout, dtype):
    small, large = {"vector": (1500, 200000), "short_rows": ((150, 10), (20000, 10))}.get(
        layout, ((30, 50), (400, 500))
    )
    x = given.uniform(given.size(small, large), 0, 1e6, dtype)
    return getattr(tf, op)(x, axis=0 if layout == "columns" else -1)


@op_case()
def in_top_k(tf, given):
    rows, classes = given.size((30, 50), (1000, 1003))
    return tf.math.in_top_k(given.normal((rows, classes)), given.integers(rows, classes), 5)


@op_case(side="left right")
def searchsorted(tf, given, side):
    rows, length = given.size((2, 500), (10, 20000))
    edges = np.sort(given.random.random((rows, length), np.float32))
    return tf.searchsorted(given.fed(edges), given.uniform((rows, length)), side)


@op_case(op="unique unique_with_counts", dtype="int32 int64 float32", distinct="few many")
def unique(tf, given, op, dtype, distinct):
    count = given.size(1500, 200000)
    return getattr(tf, op)(given.integers(count, 100 if distinct == "few" else count * 10, dtype))


@op_case()
def setdiff1d(tf, given):
    count = given.size(1500, 100000)
    return tf.setdiff1d(given.integers(count, count), given.integers(count // 2, count))


@op_case(weighted=[False, True])
def bincount(tf, given, weighted):
    count = given.size(1500, 1000003)
    return tf.math.bincount(given.integers(count, 1000), given.uniform(count) if weighted else None)


@op_case(rank=[1, 2], share=[0.01, 0.5])
def where(tf, given, rank, share):
    mask = given.random.random(given.size((30, 50), (1000, 1003))) < share
    return tf.where(given.fed(mask if rank == 2 else mask.ravel()))
