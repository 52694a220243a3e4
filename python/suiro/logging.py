"""Messages, through the standard library's logger `tensorflow`."""

# ruff: noqa: F401, F403, I001
import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._logging import *

_namespace.fill(globals())
