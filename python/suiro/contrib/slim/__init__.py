"""TF-Slim: contrib's layers, argument scopes and variables under one name."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.arg_scopes import *
    from suiro._src.contrib.initializers_and_regularizers import *
    from suiro._src.contrib.layers import *
    from suiro._src.contrib.normalization import *
    from suiro._src.contrib.variables import *
    from suiro._src.variables.global_step import *
    from suiro._src.contrib.training import optimize_loss
    from suiro.contrib.layers.python.layers import initializers, layers, regularizers, utils
    from suiro.contrib import metrics
    from suiro.contrib import losses
    from suiro._src.contrib.summaries import *

_namespace.fill(globals())
