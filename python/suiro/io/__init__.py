"""Files, records and parsing."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.records import *
    from suiro._files.parsing import *
    from suiro._files.parsing import parse_sequence_example
    from suiro.io import gfile

_namespace.fill(globals())
