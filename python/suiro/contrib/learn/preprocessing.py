"""Turning documents into rows of word numbers."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.text_preprocessing import *

_namespace.fill(globals())
