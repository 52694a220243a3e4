"""Training steps."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.training import clip_gradient_norms, multiply_gradients
    from suiro._contrib.training import create_slim_train_op as create_train_op
    from suiro._contrib.loops import train, train_step

_namespace.fill(globals())
