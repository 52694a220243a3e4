"""Turning documents into rows of word numbers."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.vocabulary import *

_namespace.fill(globals())
