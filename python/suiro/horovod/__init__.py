"""Training on many machines with Horovod's API. `suiro run` serves it as `horovod.tensorflow`."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.horovod.job import *
    from suiro._src.horovod.collectives import *
    from suiro._src.horovod.training import *
    from suiro._src.horovod.compression import Compression

_namespace.fill(globals())
