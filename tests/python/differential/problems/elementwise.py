import numpy as np

from .declare import problem


@problem(
    "negative abs sign square sqrt rsqrt reciprocal exp expm1 log log1p sin cos tan asin acos atan",
    "sinh cosh tanh asinh acosh atanh erf erfc sigmoid log_sigmoid",
    "nn.relu nn.relu6 nn.elu nn.selu nn.softplus nn.softsign nn.leaky_relu",
    order=2,
)
@problem(
    "lgamma digamma math.bessel_i0e math.bessel_i1e math.bessel_i0 math.bessel_i1",
    "floor ceil round rint is_nan is_inf is_finite nn.swish",
)
def unary(tf, d, f):
    return f(d.x(d.shape(1, 1), d.pick(-3, 0)))


@problem("add subtract multiply divide maximum minimum squared_difference", order=2)
@problem(
    "pow floordiv floormod truncatemod div_no_nan math.multiply_no_nan math.xlogy math.xdivy",
    "atan2 less less_equal greater greater_equal equal not_equal",
)
def binary(tf, d, f):
    shape = d.shape()
    operands = [d.x(shape, d.pick(-3, 0)), d.x(d.broadcasting(shape))]
    return f(*operands[:: d.pick(1, -1)])


@problem(order=2)
def constant_power(tf, d):
    return d.x(None, d.pick(-3, 0)) ** d.pick(0, 1, 2, 3, 4, 0.5, -0.5, -1, -2, 1.5)


@problem("sqrt rsqrt reciprocal log exp square sigmoid tanh nn.softplus")
def guarded(tf, d, f):
    x = d.x()
    return tf.where(x > 0, f(x), x)


@problem("igamma igammac")
def gamma(tf, d, f):
    shape = d.shape()
    return f(d.tame(d.broadcasting(shape), 0.1, d.pick(3, 60)), d.x(shape, 0, d.pick(3, 60)))


@problem()
def betainc(tf, d):
    shape = d.shape()
    return tf.betainc(d.tame(shape, 0.1, 9), d.tame(shape, 0.1, 9), d.fractions(shape))


@problem()
def zeta(tf, d):
    shape = d.shape()
    return tf.zeta(d.tame(shape, 1.1, 5), d.x(shape, 0))


@problem()
def polygamma(tf, d):
    return tf.polygamma(tf.constant(d.number(0, 3), d.dtype), d.x(None, 0))


@problem()
def lbeta(tf, d):
    return tf.lbeta(d.x(None, 0))


@problem()
def add_n(tf, d):
    shape = d.shape()
    return tf.add_n([d.x(shape) for _ in range(d.number(1, 6))])


@problem()
def polyval(tf, d):
    shape = d.shape()
    return tf.math.polyval([d.x(shape) for _ in range(3)], d.x(shape))


@problem()
def where(tf, d):
    shape = d.shape()
    return tf.where(d.mask(d.pick(shape, shape[:1])), d.x(shape), d.x(shape))


@problem()
def where_v2(tf, d):
    shape = d.shape()
    return tf.where_v2(d.mask(d.broadcasting(shape)), d.x(shape), d.x(d.broadcasting(shape)))


@problem()
def clip_by_value(tf, d):
    shape = d.shape()
    return tf.clip_by_value(d.x(shape), d.pick(-1, 0, -np.inf), d.x(d.broadcasting(shape), 0))


@problem()
def cast(tf, d):
    x = d.x()
    bounded = tf.where(tf.abs(x) < 100, x, tf.zeros_like(x))
    return [tf.cast(x, "float16"), tf.cast(x, "bool"), tf.cast(bounded, d.pick("int8", "int64"))]


@problem()
def saturate_cast(tf, d):
    x = d.x()
    return tf.saturate_cast(tf.where(tf.is_nan(x), tf.ones_like(x), x), d.pick("uint8", "int16"))


@problem("add multiply divide maximum sigmoid tanh exp sqrt nn.relu nn.softmax reduce_sum")
def half(tf, d, f):
    shape = d.shape()
    count = 2 if f in (tf.add, tf.multiply, tf.divide, tf.maximum) else 1
    return f(*[tf.cast(d.x(shape), "float16") for _ in range(count)])


@problem("abs angle conj square sqrt exp log reciprocal tanh sigmoid sign")
def complex_(tf, d, f):
    shape = d.shape()
    # Infinite parts have no agreed meaning.
    parts = [d.x(shape) if d.flavour == "zeros" else d.tame(shape) for _ in range(2)]
    z = f(tf.complex(*parts))
    return [tf.real(z), tf.imag(z)]


def _whole_numbers(d, shape, dtype):
    values = d.integers(shape, -9, 10).astype(dtype)
    if d.flavour in ("huge", "infinite"):
        limits = np.iinfo(dtype)
        values[d.chance(shape, 0.3)] = d.pick(limits.min + 1, limits.max, limits.max // 3)
    return values


@problem(
    "add subtract multiply floordiv floormod truncatediv truncatemod div truediv maximum minimum",
    "squared_difference less equal bitwise.bitwise_and bitwise.bitwise_xor",
)
def integer(tf, d, f):
    shape, dtype = d.shape(), d.pick("int32", "int64", "int32", "int64", "uint8", "int16")
    divisor = _whole_numbers(d, d.broadcasting(shape) or [1], dtype)
    divisor[divisor == 0] = 1
    return f(d.feed(_whole_numbers(d, shape, dtype)), d.feed(divisor))


@problem("abs sign negative square cumsum reduce_sum reduce_prod reduce_max reduce_min nn.relu")
def of_integers(tf, d, f):
    return f(d.feed(_whole_numbers(d, d.shape(), d.pick("int32", "int64"))))


@problem("logical_and logical_or logical_xor equal")
def logical(tf, d, f):
    shape = d.shape()
    return f(d.mask(shape), tf.logical_not(d.mask(d.broadcasting(shape))))


@problem()
def fake_quantization(tf, d):
    x = tf.cast(d.x(), "float32")
    options = {"num_bits": d.pick(4, 8), "narrow_range": d.flag()}
    limits = [tf.cast(d.tame([], *span), "float32") for span in ((-2, 0), (0.5, 2))]
    return [
        tf.fake_quant_with_min_max_args(x, d.pick(-2, 0), d.pick(1, 6), **options),
        tf.fake_quant_with_min_max_vars(x, *limits, **options),
    ]
