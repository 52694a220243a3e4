"""The random choices of one trial. They are the same on every version of NumPy."""

import zlib

import numpy as np

FLAVOURS = ("plain", "zeros", "masked", "huge", "infinite", "nan", "empty")

_ROUND = [0, 0, 0, 0, 0, 1, 1, -1, 0.5, -0.5, 2, -2, 3, 6]
_MAGNITUDES = [1e-30, 1e-20, 1e-10, 1e-4, 30, 100, 1e3, 1e5, 1e10, 1e20, 1e30]


class Draws:
    """Makes placeholders, and keeps their `feeds`. Floats are `dtype`, but hold float32 values."""

    def __init__(self, tf, name, flavour, seed, dtype):
        self.tf = tf
        self.flavour = flavour
        self.dtype = dtype
        self.feeds = {}
        self.sources = []
        self._random = np.random.RandomState(zlib.crc32(f"{name} {flavour} {seed}".encode()))

    def pick(self, *choices):
        return choices[self._random.randint(len(choices))]

    def flag(self):
        return self.pick(False, True)

    def number(self, low, high):
        """Includes both ends."""
        return int(self._random.randint(low, high + 1))

    def order(self, count):
        return self._random.permutation(count).tolist()

    def size(self, low=1, high=4):
        """The size of an axis that may be empty."""
        return 0 if self.flavour == "empty" and self.flag() else self.number(low, high)

    def shape(self, least_rank=1, most_rank=3):
        rank = self.number(least_rank, most_rank)
        shape = [self.number(1, (20, 5, 3, 3, 2)[rank - 1]) for _ in range(rank)]
        if self.flavour == "empty" and rank:
            shape[self.number(0, rank - 1)] = 0
        return shape

    def broadcasting(self, shape):
        """A shape that broadcasts to `shape`, and often is it."""
        if self.flag():
            return shape
        return [self.pick(size, size, 1) for size in shape[self.number(0, len(shape)) :]]

    def axis(self, shape):
        return self.number(-len(shape), len(shape) - 1)

    def axes(self, shape):
        return self.pick(None, self.axis(shape), self.order(len(shape))[: self.number(0, 2)])

    def uniform(self, shape, low=-3, high=3):
        return np.asarray(self._random.uniform(low, high, shape))

    def chance(self, shape, probability):
        return self.uniform(shape, 0, 1) < probability

    def values(self, shape, low=-3, high=3):
        """An array with the flavour's awkward values. Those are not negative unless `low` is."""
        values = self.uniform(shape, low, high)
        signs = np.where(self.chance(shape, 0.5), -1, 1)
        rows = self.chance(list(shape[:-1]) + [1] * bool(shape), 0.25)
        if self.flavour == "zeros":
            values = np.where(self.chance(shape, 0.6), self._random.choice(_ROUND, shape), values)
            values = np.where(rows, 0, values)
        elif self.flavour == "masked":
            values = np.where(rows | self.chance(shape, 0.2), self.pick(0, -1e9), values)
        elif self.flavour == "huge":
            scales = self._random.choice(_MAGNITUDES, shape)
            values = np.where(self.chance(shape, 0.3), values * scales, values)
        elif self.flavour in ("infinite", "nan"):
            odd = signs * np.inf if self.flavour == "infinite" else np.nan
            values = np.where(self.chance(shape, 0.15), 0, values)
            values = np.where(self.chance(shape, min(0.2, 3 / (values.size + 1))), odd, values)
        return np.abs(values) if low >= 0 else values

    def feed(self, array, hides_sizes=True):
        """A placeholder for `array`. Gradients are taken by those of floats."""
        array = np.asarray(array)
        if array.dtype.kind == "f":
            array = array.astype("float32").astype(self.dtype)
        static = list(array.shape)
        if hides_sizes and static and self.flag():
            static[0] = None
        placeholder = self.tf.placeholder(array.dtype.name, static)
        self.feeds[placeholder] = array
        if array.dtype.kind == "f":
            self.sources.append(placeholder)
        return placeholder

    def x(self, shape=None, low=-3, high=3):
        return self.feed(self.values(self.shape() if shape is None else shape, low, high))

    def weights(self, shape, low=-1, high=1):
        """As `x`, with a static shape, and ordinary values half of the time."""
        return self.feed(self.pick(self.values, self.uniform)(shape, low, high), False)

    def tame(self, shape, low=-3, high=3):
        """Ordinary values, whatever the flavour."""
        return self.feed(self.uniform(shape, low, high), False)

    def fractions(self, shape):
        """Values in [0, 1], with both ends unless the flavour is plain."""
        values = self.uniform(shape, 0, 1)
        is_end = self.chance(shape, 0 if self.flavour == "plain" else 0.4)
        return self.feed(np.where(is_end, values.round(), values))

    def integers(self, shape, low, high):
        """An array in [low, high)."""
        return np.floor(self.uniform(shape, low, high)).astype("int32")

    def ids(self, shape, limit, low=0):
        return self.feed(self.integers(shape, low, limit).astype(self.pick("int32", "int64")))

    def mask(self, shape):
        return self.feed(self.chance(shape, self.pick(0, 0.5, 0.5, 0.5, 1)))

    def hidden(self, value):
        """An integer that the graph does not know, nor sometimes even its rank."""
        placeholder = self.tf.placeholder("int32", self.pick(None, np.shape(value)))
        self.feeds[placeholder] = np.asarray(value, "int32")
        return placeholder

    def partly(self, sizes):
        """The list with some of its elements hidden."""
        return [self.hidden(size) if self.flag() else size for size in sizes]

    def upstream(self, shape):
        """The gradient of an output: mostly masked, as by `where`, ReLU or a loss's weights."""
        share = 0 if self.flavour == "plain" else self.pick(0, 0.4, 0.4, 0.85)
        return np.where(self.chance(shape, share), 0, self.uniform(shape)).astype("float32")
