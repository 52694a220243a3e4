"""Layers that `arg_scope` can configure, with initialisers and regularisers."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._contrib.weights import *
    from suiro._contrib.layers import *
    from suiro._contrib.normalization import *
    from suiro._contrib.training import OPTIMIZER_CLS_NAMES, OPTIMIZER_SUMMARIES, optimize_loss
    from suiro.contrib.layers.python.layers import initializers, layers, regularizers, utils
    from suiro._contrib.columns import *
    from suiro._contrib.arg_scopes import arg_scope
    from suiro._contrib.summaries import *
    from suiro._sparse.combining import safe_embedding_lookup_sparse

_namespace.fill(globals())
