"""Test support. All of it runs on Python 3.7 without pytest, as TensorFlow 1.14 requires."""

from .declare import Fed, case, each, sample, scratch
from .finite_differences import check_gradients

__all__ = ["Fed", "case", "check_gradients", "each", "sample", "scratch"]
