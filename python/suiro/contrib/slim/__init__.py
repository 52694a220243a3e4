"""TF-Slim: contrib's layers, argument scopes and variables under one name."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.arg_scopes import *
    from suiro._contrib.weights import *
    from suiro._contrib.layers import *
    from suiro._contrib.normalization import *
    from suiro._contrib.variables import *
    from suiro._variables.global_step import *
    from suiro._contrib.training import optimize_loss
    from suiro.contrib.layers.python.layers import initializers, layers, regularizers, utils
    from suiro.contrib import metrics
    from suiro.contrib import losses
    from suiro._contrib.summaries import *

_namespace.fill(globals())
