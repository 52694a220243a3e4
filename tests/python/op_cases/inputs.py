"""Seeded inputs for a case."""

import contextlib
import functools
import tempfile

import numpy as np


def _aligned(array):
    """TensorFlow copies a fed array unless it starts on a multiple of 64 bytes."""
    if array.dtype.kind in "OSU" or array.ndim == 0:
        return array
    space = np.empty(array.nbytes + 64, np.uint8)
    start = -space.ctypes.data % 64
    copy = space[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


class Inputs(contextlib.ExitStack):
    """Makes placeholders, and keeps their values in `feeds`, so that no engine can fold them."""

    def __init__(self, tf, large, seed):
        super().__init__()
        self._tf = tf
        self.large = large
        self.random = np.random.default_rng(seed)
        self.feeds = {}

    def size(self, small, large):
        return large if self.large else small

    def fed(self, array):
        array = np.asarray(array)
        dtype = "string" if array.dtype.kind in "OSU" else array.dtype
        tensor = self._tf.placeholder(dtype, array.shape)
        self.feeds[tensor] = _aligned(array)
        return tensor

    def _drawn(self, draw, dtype):
        return np.asarray(draw() + 1j * draw() if "complex" in dtype else draw()).astype(dtype)

    def normal(self, shape, dtype="float32"):
        """Standard normal numbers; for an exact type, small whole ones or booleans."""
        if np.dtype(dtype).kind in "biu":
            return self.integers(shape, 2 if dtype == "bool" else 100, dtype)
        draw = functools.partial(self.random.standard_normal, shape, np.float32)
        return self.fed(self._drawn(draw, dtype))

    def uniform(self, shape, low=0.0, high=1.0, dtype="float32"):
        return self.fed(
            self._drawn(functools.partial(self.random.uniform, low, high, shape), dtype)
        )

    def integers(self, shape, limit, dtype="int32", low=0):
        return self.fed(self.random.integers(low, limit, shape).astype(dtype))

    def folder(self):
        """A new folder, which is removed after the case."""
        return self.enter_context(tempfile.TemporaryDirectory())

    def session(self):
        """A session whose variables and tables are initialised. It is closed after the case."""
        tf = self._tf
        session = self.enter_context(tf.Session())
        session.run(
            [tf.global_variables_initializer(), tf.local_variables_initializer()], self.feeds
        )
        session.run(tf.tables_initializer(), self.feeds)
        return session
