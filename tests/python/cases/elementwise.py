"""Elementwise arithmetic, operators and casts."""

import operator

import numpy as np
from harness import Fed, case, each, sample

EDGES = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 1.5, 30.0, -30.0]


def _fed(tf, *values):
    """Placeholders with an unknown first size, and their feeds."""
    xs = [tf.placeholder(v.dtype, ([None] + list(v.shape[1:]))[: v.ndim]) for v in values]
    return xs, dict(zip(xs, values))


def _named(tf, names, *operands):
    return {name: getattr(tf.math, name)(*operands) for name in names.split()}


@each(dtype=["float16", "float32", "float64"])
def real_functions(tf, dtype):
    (x, positive, small), feeds = _fed(
        tf, sample([5], dtype), sample([5], dtype, 1.1, 5), sample([5], dtype, -0.9, 0.9)
    )
    results = _named(tf, "negative abs sign square reciprocal exp expm1 sin cos tanh sigmoid", x)
    results.update(_named(tf, "floor ceil round erf erfc softplus softsign log_sigmoid", x))
    results.update(_named(tf, "sqrt rsqrt log log1p lgamma digamma", positive))
    if dtype != "float16":
        results.update(_named(tf, "tan asin acos atan sinh cosh asinh atanh rint", small))
        results.update(_named(tf, "acosh", positive))
    return Fed(results, feeds)


def functions_at_edges(tf):
    x = tf.constant(EDGES, tf.float64)
    names = "negative abs square reciprocal exp expm1 log log1p sqrt rsqrt sin cos tanh sigmoid"
    return _named(tf, names + " floor ceil rint erf is_nan is_inf is_finite softplus", x)


@each(dtype=["complex64", "complex128"])
def complex_functions(tf, dtype):
    (x, y), feeds = _fed(tf, sample([3], dtype), sample([3], dtype, seed=1))
    results = _named(tf, "negative abs sign square reciprocal exp expm1 log log1p sqrt rsqrt", x)
    results.update(_named(tf, "sin cos tan sinh cosh tanh sigmoid real imag angle conj", x))
    results.update(_named(tf, "add subtract multiply divide pow equal not_equal", x, y))
    results["joined"] = tf.complex(results["imag"], results["real"])
    return Fed(results, feeds)


def complex_functions_of_reals(tf):
    x = tf.constant([1.5, -2.0])
    return [_named(tf, "real imag angle conj", x), tf.complex(1.0, [2.0, 3.0]), tf.conj(2)]


@each(dtype=["float32", "float64"])
def real_arithmetic(tf, dtype):
    (x, y), feeds = _fed(tf, sample([2, 3], dtype), sample([3], dtype, seed=1))
    results = _named(tf, "add subtract multiply divide truediv floordiv floormod maximum", x, y)
    results.update(_named(tf, "minimum squared_difference atan2 xdivy divide_no_nan", x, y))
    results.update(_named(tf, "equal not_equal less less_equal greater greater_equal", x, y))
    results.update(_named(tf, "pow", tf.abs(x), y))
    results.update(_named(tf, "xlogy", x, tf.abs(y)))
    return Fed([results, tf.div(x, y), tf.realdiv(x, y), tf.truncatemod(x, y)], feeds)


@each(dtype=["int32", "int64"])
def integer_arithmetic(tf, dtype):
    (x, y), feeds = _fed(tf, np.array([[7], [-7], [0]], dtype), np.array([2, -2, 7, -1], dtype))
    results = _named(tf, "add subtract multiply divide floordiv floormod maximum minimum", x, y)
    results.update(_named(tf, "squared_difference equal less greater_equal", x, y))
    results.update(_named(tf, "negative abs sign square round", x))
    others = [tf.div(x, y), tf.truncatediv(x, y), tf.truncatemod(x, y), tf.pow(x, tf.abs(y))]
    return Fed([results, others], feeds)


@each(dtype=["uint8", "int8", "int16", "float16"])
def narrow_arithmetic(tf, dtype):
    x, y = tf.constant([100, 7, 120], dtype), tf.constant([120, 2, 9], dtype)
    return [x + y, x - y, x * y, x / y, x < y, tf.equal(x, y)]


def guarded_zeros(tf):
    x, y = tf.constant([0.0, 0.0, 1.0, np.inf]), tf.constant([0.0, np.inf, 0.0, 0.0])
    return _named(tf, "divide_no_nan multiply_no_nan xlogy xdivy divide", x, y)


def powers(tf):
    x = tf.constant(EDGES, tf.float64)
    return [x**exponent for exponent in (0, 1, 2, 3, 0.5, -1, -0.75)]


def gamma_family(tf):
    x = tf.constant([0.1, 1.0, 7.5, 40.0, -2.3], tf.float64)
    orders = tf.constant([[0], [1], [2], [5]], tf.float64)
    return [tf.lgamma(x), tf.digamma(x), tf.polygamma(orders, x), tf.zeta(orders + 1.5, tf.abs(x))]


def strings(tf):
    x, y = tf.constant([["a"], ["bc"]]), tf.constant(["a", "", "z"])
    return [x + y, x + "!", "<" + y, tf.equal(x, y), tf.not_equal(y, "")]


def logic(tf):
    x, y = tf.constant([[True], [False]]), tf.constant([True, False])
    named = _named(tf, "logical_and logical_or logical_xor equal not_equal", x, y)
    return [named, tf.logical_not(x), x & y, x | y, x ^ y, ~x, True & x, x | False]


@each(
    shapes=[
        ([], []),
        ([3], []),
        ([1, 1], [4]),
        ([70, 20], [20]),
        ([70, 1], [70, 20]),
        ([3, 1], [1, 70]),
        ([2, 1, 3, 1, 2], [3, 1, 2, 2]),
        ([0, 3], [3]),
    ]
)
def broadcasting(tf, shapes):
    (x, y), feeds = _fed(tf, sample(shapes[0]), sample(shapes[1], seed=1))
    z = (x - y) * y
    return Fed([z, x < y, tf.gradients(z, [x, y])], feeds)


@each(op=["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lt", "le", "gt", "ge"])
def operators(tf, op):
    apply = getattr(operator, op)
    x, n = tf.constant([1.5, 2.0]), tf.constant([3, 4])
    return [
        *(apply(x, x), apply(x, 2), apply(3, x), apply(x, [1, 2]), apply(n, 2), apply(9, n)),
        *(apply(np.array([2.0, 5.0]), x), apply(x, np.float64(2)), apply(np.float32(2), x)),
    ]


@each(use_resource=[False, True])
def variable_operands(tf, use_resource):
    v = tf.Variable([1.0, -2.0], use_resource=use_resource)
    x = tf.constant([3.0, 4.0])
    operators = [v + x, x - v, 2 * v, v / v, v**2, -v, abs(v), v < 0, x > v]
    return [operators, tf.add(v, v), tf.cast(v, tf.float32), tf.to_int32(v), tf.reduce_sum(v)]


def literal_operands(tf):
    x = tf.constant([1.0, 2.0], tf.float64)
    binary = [tf.add(1, 2), tf.multiply(x, 2), tf.pow(2.0, 3), tf.pow(x, 2), tf.maximum(x, 0)]
    divisions = [tf.div(7, 2), tf.truediv(7, 2), tf.floordiv(7, 2), tf.divide(7, 2), tf.div(x, 2)]
    unary = [tf.abs(-3), tf.sigmoid(0.5), tf.tanh(0.5), tf.round(2.5), tf.square([1, 2])]
    return [binary, divisions, unary, tf.div_no_nan(1.0, 0), tf.scalar_mul(2, x)]


def names(tf):
    x = tf.constant([1.0, 2.0])
    with tf.name_scope("outer"):
        binary = [f(x, 2.0, name="b") for f in (tf.add, tf.divide, tf.div, tf.pow, tf.floordiv)]
        unary = [f(x, name="u") for f in (tf.abs, tf.sigmoid, tf.to_int32, tf.log_sigmoid)]
        return [binary, unary, tf.add_n([x], name="one"), tf.cast(x, tf.int64, name="c")]


@each(source=["float32", "float64", "float16", "int32", "int64", "uint8", "bool", "complex64"])
def casts(tf, source):
    (x,), feeds = _fed(tf, sample([6], source, 0 if source != "bool" else -3, 3))
    targets = ["float16", "float32", "float64", "int8", "int32", "int64", "uint8", "complex128"]
    if source != "complex64":
        targets.append("bool")
    return Fed({target: tf.cast(x, target) for target in targets}, feeds)


def cast_shorthands(tf):
    x = tf.constant([-1.7, 2.9], tf.float64)
    casts = [tf.to_float, tf.to_double, tf.to_int32, tf.to_int64, tf.to_complex64, tf.to_complex128]
    return [[cast(x) for cast in casts], tf.cast([1, 2], tf.float32), tf.cast(1.5, tf.float32)]


@each(target=["uint8", "int8", "int16", "float16", "float64"], source=["float32", "int32"])
def saturating_casts(tf, source, target):
    return tf.saturate_cast(tf.constant([-100000, -3, 0, 200, 100000], source), target)


def sums_of_many(tf):
    terms = [tf.constant(sample([3000], seed=seed)) for seed in range(3)]
    whole = tf.add_n([[1, 2], [3, 4]])
    return [tf.add_n(terms), tf.add_n(terms[:1]), tf.accumulate_n(terms), whole]


def polynomials(tf):
    return [tf.math.polyval([2.0, 0.5, -1.0], [1.0, 3.0]), tf.math.polyval([], [1.0])]


@each(condition=[True, [True, False], [[True, False, True], [False, False, True]]])
def select(tf, condition):
    (x, y), feeds = _fed(tf, sample([2, 3]), sample([2, 3], seed=1))
    z = tf.where(condition, x, y)
    words = tf.where(condition, [["a", "b", "c"]] * 2, [["x", "y", "z"]] * 2)
    return Fed([z, words, tf.gradients(z * z, [x, y])], feeds)


def broadcasting_select(tf):
    (x, y), feeds = _fed(tf, sample([3]), sample([2, 1, 1], seed=1))
    condition = [[True], [False]]
    results = [tf.where_v2(condition, x, y), tf.where_v2(True, x, 0.0)]
    return Fed([results, tf.where_v2(condition, ["a", "b"], "z")], feeds)


def gradients_at_kinks(tf):
    x, y = tf.constant([0.0, 1.0, -2.0]), tf.constant([0.0, 1.0, 2.0])
    results = [tf.maximum(x, y), tf.minimum(x, y), tf.abs(x) * y, tf.div_no_nan(x, y), x % (y + 1)]
    return [tf.gradients(z, [x, y]) for z in results + [tf.pow(x, y + 1), tf.sign(x) + y]]


def absent_gradients(tf):
    x = tf.constant([0.5, 1.5])
    results = [tf.floor(x), tf.round(x), x // 2, tf.to_float(tf.to_int32(x)), tf.to_float(x > 1)]
    return [tf.gradients(z, x) for z in results]


@case(raises=True)
@each(
    build={
        "shapes": lambda tf: tf.ones([2]) + tf.ones([3]),
        "dtypes": lambda tf: tf.add(tf.ones([2]), tf.ones([2], tf.int32)),
        "divided_dtypes": lambda tf: tf.ones([2]) / tf.ones([2], tf.int32),
        "real_literal": lambda tf: tf.constant(1) * 0.5,
        "integer_sqrt": lambda tf: tf.sqrt(4),
        "real_logic": lambda tf: tf.ones([2]) & tf.ones([2]),
        "division_by_zero": lambda tf: tf.constant([1, 2]) // [1, 0],
        "remainder_by_zero": lambda tf: tf.constant(1) % 0,
        "negative_power": lambda tf: tf.constant(2) ** -1,
        "no_terms": lambda tf: tf.add_n([]),
        "unequal_terms": lambda tf: tf.add_n([tf.ones([2]), tf.ones([1])]),
        "vector_factor": lambda tf: tf.scalar_mul([1.0, 2.0], tf.ones([2])),
        "select_shapes": lambda tf: tf.where([True] * 3, tf.ones([2, 3]), tf.ones([2, 3])),
        "string_cast": lambda tf: tf.cast("1", tf.float32),
        "fed_shapes": lambda tf: tf.placeholder_with_default(tf.ones([2]), None) + tf.ones([3]),
    }
)
def mistakes(tf, build):
    return build(tf)
