"""Training steps."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.training import clip_gradient_norms, multiply_gradients
    from suiro._src.contrib.training import create_slim_train_op as create_train_op
    from suiro._src.contrib.slim_learning import train, train_step

_namespace.fill(globals())
