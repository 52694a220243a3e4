"""Functions over nested lists, tuples and dicts."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.util.nest import assert_same_structure, flatten, is_nested
    from suiro._src.util.nest import map_structure, pack_sequence_as

_namespace.fill(globals())
