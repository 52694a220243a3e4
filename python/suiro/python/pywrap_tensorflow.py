"""The checkpoint reader, under the name by which programs inspect checkpoints."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.checkpoints import NewCheckpointReader

_namespace.fill(globals())
