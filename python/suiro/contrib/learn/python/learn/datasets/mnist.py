"""The MNIST reader and its parts."""

# ruff: noqa: F401, F403, I001
import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._mnist import *

_namespace.fill(globals())
