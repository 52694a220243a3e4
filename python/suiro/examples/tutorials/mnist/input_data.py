"""The tutorials' MNIST reader."""

# ruff: noqa: F401, F403, I001
import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._mnist import read_data_sets

_namespace.fill(globals())
