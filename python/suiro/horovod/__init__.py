"""Training on many machines with Horovod's API. `suiro run` serves it as `horovod.tensorflow`."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._horovod.job import *
    from suiro._horovod.collectives import *
    from suiro._horovod.training import *
    from suiro._horovod.compression import Compression

_namespace.fill(globals())
