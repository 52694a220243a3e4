"""A unittest base class with sessions and comparisons of arrays."""

from __future__ import annotations

import atexit
import random
import shutil
import tempfile
import unittest
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any
from unittest import mock as mock

import numpy as np

from suiro import _engine
from suiro._src.framework import Tensor, TensorShape, errors
from suiro._src.framework.config import gpu_defaults
from suiro._src.framework.graph import reset_default_graph
from suiro._src.framework.session import Session, get_default_session
from suiro._src.ops import random_ops
from suiro._src.util import nest
from suiro._src.variables.variable import Variable

_SEED = 87654321


def main(argv: list[str] | None = None) -> None:
    """Runs the tests of the main module."""
    unittest.main(argv=argv)


@cache
def get_temp_dir() -> str:
    """A folder that lasts until the process ends."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def is_gpu_available(cuda_only: bool = False, min_cuda_compute_capability: Any = None) -> bool:
    """Whether a Session would have a GPU, of at least this (major, minor). All are CUDA's."""
    least, gpus = tuple(min_cuda_compute_capability or ()), _engine.list_gpus()
    devices = _engine.list_devices(gpu_defaults)
    cards = [gpus[device.card] for device in devices if device.type == "GPU"]
    return any((card.major, card.minor) >= least for card in cards)


def is_built_with_cuda() -> bool:
    """Whether this process can use a GPU, since programs choose their code by it."""
    return bool(_engine.list_gpus())


def gpu_device_name() -> str:
    """The first GPU's, or the empty string."""
    return "/device:GPU:0" if is_gpu_available() else ""


def _placement(session: Any, use_gpu: bool, force_gpu: bool) -> AbstractContextManager[None]:
    if len(session.list_devices()) == 1 or (use_gpu and not force_gpu):
        return nullcontext()
    return session.graph.device("/device:GPU:0" if force_gpu else "/device:CPU:0")


class TestCase(unittest.TestCase):
    """Gives each test a fresh, seeded default graph."""

    _session: Any = None
    _folder: str | None = None

    def setUp(self) -> None:
        random.seed(_SEED)
        np.random.seed(_SEED)
        reset_default_graph()
        random_ops.set_random_seed(_SEED)

    def get_temp_dir(self) -> str:
        """A folder for this test alone."""
        self._folder = self._folder or tempfile.mkdtemp(dir=get_temp_dir())
        return self._folder

    @contextmanager
    def session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Iterator[Any]:
        """A new default session, closed on leaving. New nodes keep to the CPU unless asked."""
        with Session(graph=graph, config=config) as session:
            with _placement(session, use_gpu, force_gpu):
                yield session

    @contextmanager
    def cached_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Iterator[Any]:
        """A default session that lasts for the whole test."""
        if self._session is None:
            self._session = Session(graph=graph, config=config)
            self.addCleanup(self._session.close)
        elif graph not in (None, self._session.graph):
            raise ValueError("the cached session has another graph; use self.session(graph)")
        with self._session.graph.as_default(), self._session.as_default():
            with _placement(self._session, use_gpu, force_gpu):
                yield self._session

    def test_session(self, graph: Any = None, *args: Any, **kwargs: Any) -> Any:
        """`cached_session`, or `session` if a graph is given."""
        if self._testMethodName == "test_session":
            self.skipTest("not a test")
        return (self.cached_session if graph is None else self.session)(graph, *args, **kwargs)

    def evaluate(self, tensors: Any) -> Any:
        """The values of `tensors`, in the default session or else the cached one."""
        if get_default_session() is not None:
            return get_default_session().run(tensors)
        with self.cached_session() as session:
            return session.run(tensors)

    def _array(self, value: Any) -> np.ndarray:
        def fetched(leaf: Any) -> Any:
            return self.evaluate(leaf) if isinstance(leaf, (Tensor, Variable)) else leaf

        if isinstance(value, TensorShape):
            return np.array(value.as_list())
        return np.asarray(nest.map_structure(fetched, value))

    def _pair(self, a: Any, b: Any, msg: Any) -> tuple[np.ndarray, np.ndarray]:
        a, b = self._array(a), self._array(b)
        self.assertEqual(a.shape, b.shape, f"the shapes differ. {msg or ''}")
        return a, b

    def assertAllEqual(self, a: Any, b: Any, msg: Any = None) -> None:
        """The shapes and all elements are equal."""
        np.testing.assert_array_equal(*self._pair(a, b, msg), err_msg=msg or "")

    def assertAllClose(
        self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: Any = None
    ) -> None:
        """Two arrays, or nests of them, are equal within the tolerances."""
        a, b = (value._asdict() if hasattr(value, "_asdict") else value for value in (a, b))
        if isinstance(a, Mapping) or isinstance(b, Mapping):
            self.assertCountEqual(a, b, msg)
            for key in a:
                self.assertAllClose(a[key], b[key], rtol, atol, f"at {key!r}. {msg or ''}")
        elif isinstance(a, (list, tuple)) and isinstance(b, (list, tuple)):
            self.assertEqual(len(a), len(b), msg)
            for pair in zip(a, b):
                self.assertAllClose(*pair, rtol, atol, msg)
        else:
            np.testing.assert_allclose(*self._pair(a, b, msg), rtol, atol, err_msg=msg or "")

    def assertNotAllClose(self, a: Any, b: Any, **kwargs: Any) -> None:
        """`assertAllClose` fails."""
        with self.assertRaises(AssertionError, msg="the values are close everywhere"):
            self.assertAllClose(a, b, **kwargs)

    def assertAllCloseAccordingToType(
        self,
        a: Any,
        b: Any,
        rtol: float = 1e-6,
        atol: float = 1e-6,
        float_rtol: float = 1e-6,
        float_atol: float = 1e-6,
        half_rtol: float = 1e-3,
        half_atol: float = 1e-3,
        msg: Any = None,
    ) -> None:
        """As `assertAllClose`, with wider tolerances for narrower types."""
        a, b = self._pair(a, b, msg)
        types = {a.dtype.name, b.dtype.name}
        if types & {"float32", "complex64"}:
            rtol, atol = max(rtol, float_rtol), max(atol, float_atol)
        if "float16" in types:
            rtol, atol = max(rtol, half_rtol), max(atol, half_atol)
        self.assertAllClose(a, b, rtol, atol, msg)

    def assertNear(self, f1: Any, f2: Any, err: float, msg: Any = None) -> None:
        """Two numbers differ by at most `err`."""
        self.assertTrue(f1 == f2 or abs(f1 - f2) <= err, f"{f1} != {f2} +/- {err}. {msg or ''}")

    def assertArrayNear(self, farray1: Any, farray2: Any, err: float, msg: Any = None) -> None:
        """Each pair of numbers differs by at most `err`."""
        self.assertAllClose(farray1, farray2, 0, err, msg)

    def assertNDArrayNear(self, ndarray1: Any, ndarray2: Any, err: float, msg: Any = None) -> None:
        """The Euclidean distance is less than `err`."""
        self.assertLess(float(np.linalg.norm(ndarray1 - ndarray2)), err, msg)

    def assertAllGreater(self, a: Any, comparison_target: Any) -> None:
        """Every element is above the target."""
        self.assertGreater(self._array(a).min(), comparison_target)

    def assertAllGreaterEqual(self, a: Any, comparison_target: Any) -> None:
        """No element is below the target."""
        self.assertGreaterEqual(self._array(a).min(), comparison_target)

    def assertAllLess(self, a: Any, comparison_target: Any) -> None:
        """Every element is below the target."""
        self.assertLess(self._array(a).max(), comparison_target)

    def assertAllLessEqual(self, a: Any, comparison_target: Any) -> None:
        """No element is above the target."""
        self.assertLessEqual(self._array(a).max(), comparison_target)

    def assertShapeEqual(self, np_array: Any, tf_tensor: Any, msg: Any = None) -> None:
        """The tensor's static shape is the array's."""
        self.assertEqual(list(np_array.shape), tf_tensor.shape.as_list(), msg)

    def assertDTypeEqual(self, target: Any, expected_dtype: Any) -> None:
        """The value has this NumPy type."""
        self.assertEqual(self._array(target).dtype, expected_dtype)

    def assertLen(self, container: Any, expected_len: int, msg: Any = None) -> None:
        """The container has this many items."""
        self.assertEqual(len(container), expected_len, msg)

    def assertEmpty(self, container: Any, msg: Any = None) -> None:
        """The container has no items."""
        self.assertLen(container, 0, msg)

    def assertStartsWith(self, actual: Any, expected_start: Any, msg: Any = None) -> None:
        """The string has this prefix."""
        self.assertEqual(actual[: len(expected_start)], expected_start, msg)

    def assertRaisesOpError(self, expected_err_re_or_predicate: Any) -> Any:
        """A scope that must raise an OpError that fits a pattern or a predicate."""
        return self.assertRaisesWithPredicateMatch(errors.OpError, expected_err_re_or_predicate)

    @contextmanager
    def assertRaisesWithPredicateMatch(
        self, exception_type: Any, expected_err_re_or_predicate: Any
    ) -> Iterator[None]:
        """A scope that must raise an error that fits a pattern or a predicate."""
        with self.assertRaises(exception_type) as caught:
            yield
        if callable(expected_err_re_or_predicate):
            self.assertTrue(expected_err_re_or_predicate(caught.exception))
        else:
            self.assertRegex(str(caught.exception), expected_err_re_or_predicate)

    assertEquals = unittest.TestCase.assertEqual
    assertItemsEqual = unittest.TestCase.assertCountEqual
    assertRaisesRegexp = unittest.TestCase.assertRaisesRegex
    assertRegexpMatches = unittest.TestCase.assertRegex
