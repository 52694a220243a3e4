"""Functions over nested lists, tuples and dicts."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._nest import assert_same_structure, flatten, is_nested
    from suiro._nest import map_structure, pack_sequence_as

_namespace.fill(globals())
