"""Hyperparameters and training steps."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.hparams import HParams
    from suiro._src.contrib.training import clip_gradient_norms, create_train_op, multiply_gradients
    from suiro.train import checkpoints_iterator

_namespace.fill(globals())
