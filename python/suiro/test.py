"""Unit tests of graphs."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._testing import *
    from unittest import mock

_namespace.fill(globals())
