"""Unit tests of graphs."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.testing.test_case import *
    from unittest import mock
    from suiro._src.testing.gradient_checker import *
    from suiro._src.training.cluster import create_local_cluster

_namespace.fill(globals())
