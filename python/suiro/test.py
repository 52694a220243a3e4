"""Unit tests of graphs."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._testing import *
    from unittest import mock
    from suiro._gradient_check import *
    from suiro._harness.cluster import create_local_cluster

_namespace.fill(globals())
