"""Functions of one, two and three tensors, element by element."""

from op_cases.declare import op_case

REAL = "float32 float64 float16"
STRETCHES = "scalar row column outer channels"


def shape_of(given):
    return given.size((30, 50), (1000, 1003))


def named(tf, op):
    return getattr(tf.nn, op, None) or getattr(tf.math, op, None) or getattr(tf.bitwise, op)


@op_case(
    gradient=True,
    op="abs negative square sign reciprocal sqrt rsqrt exp expm1 log log1p sin cos tan asin acos "
    "atan sinh cosh tanh asinh atanh sigmoid erf erfc lgamma digamma bessel_i0e bessel_i1e",
    dtype=REAL,
)
def unary(tf, given, op, dtype):
    within_one = op in ("asin", "acos", "atanh")
    positive = op in ("reciprocal", "sqrt", "rsqrt", "log", "log1p", "lgamma", "digamma")
    low, high = (
        (-0.95, 0.95)
        if within_one
        else (0.1, 20)
        if positive
        else (-1.5, 1.5)
        if op == "tan"
        else (-5, 5)
    )
    return named(tf, op)(given.uniform(shape_of(given), low, high, dtype))


@op_case(gradient=True, dtype=REAL)
def acosh(tf, given, dtype):
    return tf.acosh(given.uniform(shape_of(given), 1.1, 20, dtype))


@op_case(gradient=True, op="relu relu6 leaky_relu elu selu softplus softsign", dtype=REAL)
def activation(tf, given, op, dtype):
    return named(tf, op)(given.normal(shape_of(given), dtype))


@op_case(op="floor ceil round rint is_nan is_inf is_finite", dtype=REAL)
def rounding(tf, given, op, dtype):
    return named(tf, op)(given.uniform(shape_of(given), -100, 100, dtype))


@op_case(op="abs negative square sign invert", dtype="int32 int64")
def integer_unary(tf, given, op, dtype):
    return named(tf, op)(given.integers(shape_of(given), 1000, dtype, low=-1000))


@op_case(
    gradient=True,
    op="abs angle real imag conj negative square reciprocal sqrt exp log sin tanh sigmoid",
    dtype="complex64",
)
def complex_unary(tf, given, op, dtype):
    return named(tf, op)(given.uniform(shape_of(given), -1, 1, dtype))


@op_case(
    gradient=True,
    op="add subtract multiply divide maximum minimum squared_difference pow atan2 floormod "
    "divide_no_nan multiply_no_nan xlogy xdivy",
    dtype=REAL,
)
def binary(tf, given, op, dtype):
    x, y = (given.uniform(shape_of(given), 0.5, 3, dtype) for _ in "xy")
    return named(tf, op)(x, y)


@op_case(gradient=True, op="add subtract multiply divide", dtype="complex64 complex128")
def complex_binary(tf, given, op, dtype):
    return named(tf, op)(*(given.uniform(shape_of(given), 0.5, 3, dtype) for _ in "xy"))


@op_case(
    op="Add Sub Mul Div FloorDiv FloorMod Mod TruncateDiv TruncateMod Maximum Minimum Pow "
    "SquaredDifference BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift",
    dtype="int32 int64",
)
def integer_binary(tf, given, op, dtype):
    x = given.integers(shape_of(given), 10 if op == "Pow" else 10000, dtype, low=1)
    return getattr(tf.raw_ops, op)(x=x, y=given.integers(shape_of(given), 9, dtype, low=1))


@op_case(op="Add Mul Maximum FloorDiv BitwiseAnd", dtype="uint8 int16")
def narrow_binary(tf, given, op, dtype):
    x, y = (given.integers(shape_of(given), 11, dtype, low=1) for _ in "xy")
    return getattr(tf.raw_ops, op)(x=x, y=y)


@op_case(op="FloorDiv Mod TruncateMod", dtype="float32 float64")
def division(tf, given, op, dtype):
    x, y = (given.uniform(shape_of(given), 0.5, top, dtype) for top in (100, 3))
    return getattr(tf.raw_ops, op)(x=x, y=y)


@op_case(op="equal not_equal less less_equal greater greater_equal", dtype="float32 int64")
def comparison(tf, given, op, dtype):
    return named(tf, op)(*(given.normal(shape_of(given), dtype) for _ in "xy"))


@op_case(dtype="float64 float16 int32 uint8")
def less(tf, given, dtype):
    return tf.less(*(given.normal(shape_of(given), dtype) for _ in "xy"))


@op_case(op="logical_and logical_or logical_not")
def logic(tf, given, op):
    count = 1 if op == "logical_not" else 2
    return named(tf, op)(*(given.normal(shape_of(given), "bool") for _ in range(count)))


@op_case(gradient=True, against=STRETCHES, dtype="float32 float64 int32")
def broadcast(tf, given, against, dtype):
    rows, columns = shape_of(given)
    shapes = {
        "scalar": [(rows, columns), ()],
        "row": [(rows, columns), (columns,)],
        "column": [(rows, columns), (rows, 1)],
        "outer": [(rows, 1), (1, columns)],
        "channels": [(rows, columns // 3, 3), (3,)],
    }[against]
    return tf.multiply(*(given.uniform(shape, 0.5, 3, dtype) for shape in shapes))


# TensorFlow sums the gradient in half precision, so its results are not compared.
@op_case(gradient=True, tolerance=None, against=STRETCHES)
def broadcast_halves(tf, given, against):
    return broadcast(tf, given, against, "float16")


@op_case(gradient=True, power=[2.0, 0.5, 1.7])
def power(tf, given, power):
    return given.uniform(shape_of(given), 0.1, 5) ** power


@op_case(gradient=True, op="where where_v2", dtype="float32 float64 int32")
def select(tf, given, op, dtype):
    shape = shape_of(given)
    return getattr(tf, op)(given.normal(shape, "bool"), *(given.normal(shape, dtype) for _ in "xy"))


@op_case(
    types="float32-float64 float64-float32 float32-float16 float16-float32 float32-int32 "
    "int32-float32 int64-float32 float32-int64 int32-int64 uint8-float32 float32-uint8 "
    "bool-float32 float32-bool float32-complex64"
)
def cast(tf, given, types):
    source, target = types.split("-")
    return tf.cast(
        given.uniform(shape_of(given), 0, 2 if source == "bool" else 200, source), target
    )


@op_case(gradient=True)
def complex_(tf, given):
    return tf.complex(*(given.normal(shape_of(given)) for _ in "xy"))


@op_case(gradient=True, op="add_n accumulate_n", dtype=REAL + " int32")
def sum_of_four(tf, given, op, dtype):
    return named(tf, op)([given.normal(shape_of(given), dtype) for _ in range(4)])


@op_case(gradient=True, op="igamma igammac zeta polygamma betainc", dtype="float32 float64")
def special(tf, given, op, dtype):
    shape = given.size((30, 50), (200, 251))
    a, x = (given.uniform(shape, 1.2, 8, dtype) for _ in "ax")
    if op == "betainc":
        return tf.math.betainc(a, x, given.uniform(shape, 0.01, 0.99, dtype))
    return named(tf, op)(tf.floor(a) if op == "polygamma" else a, x)


@op_case(gradient=True)
def cross(tf, given):
    return tf.linalg.cross(*(given.normal(given.size((500, 3), (300001, 3))) for _ in "xy"))


@op_case(gradient=True, kind="args vars vars_per_channel")
def fake_quantization(tf, given, kind):
    x = given.normal(shape_of(given))
    function = getattr(tf.quantization, f"fake_quant_with_min_max_{kind}")
    if kind == "args":
        return function(x, -2, 2)
    shape = () if kind == "vars" else shape_of(given)[1:]
    return function(x, given.uniform(shape, -3, -1), given.uniform(shape, 1, 3))


@op_case()
def check_numerics(tf, given):
    return tf.check_numerics(given.normal(shape_of(given)), "x")[0]
