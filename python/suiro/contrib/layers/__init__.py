"""Layers that `arg_scope` can configure, with initialisers and regularisers."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.contrib.initializers_and_regularizers import *
    from suiro._src.contrib.layers import *
    from suiro._src.contrib.normalization import *
    from suiro._src.contrib.training import OPTIMIZER_CLS_NAMES, OPTIMIZER_SUMMARIES, optimize_loss
    from suiro.contrib.layers.python.layers import initializers, layers, regularizers, utils
    from suiro._src.contrib.feature_columns import *
    from suiro._src.contrib.arg_scopes import arg_scope
    from suiro._src.contrib.summaries import *
    from suiro._src.ops.sparse_id_ops import safe_embedding_lookup_sparse

_namespace.fill(globals())
