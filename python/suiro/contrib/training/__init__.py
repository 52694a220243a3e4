"""Hyperparameters and training steps."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.hparams import HParams
    from suiro._contrib.training import clip_gradient_norms, create_train_op, multiply_gradients
    from suiro.train import checkpoints_iterator

_namespace.fill(globals())
