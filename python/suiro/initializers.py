"""Initialisers for variables."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.variables.initializers import Constant as constant
    from suiro._src.variables.initializers import GlorotNormal as glorot_normal
    from suiro._src.variables.initializers import GlorotUniform as glorot_uniform
    from suiro._src.variables.initializers import Identity as identity
    from suiro._src.variables.initializers import Ones as ones
    from suiro._src.variables.initializers import Orthogonal as orthogonal
    from suiro._src.variables.initializers import RandomNormal as random_normal
    from suiro._src.variables.initializers import RandomUniform as random_uniform
    from suiro._src.variables.initializers import TruncatedNormal as truncated_normal
    from suiro._src.variables.initializers import UniformUnitScaling as uniform_unit_scaling
    from suiro._src.variables.initializers import VarianceScaling as variance_scaling
    from suiro._src.variables.initializers import Zeros as zeros
    from suiro._src.variables.initializers import he_normal, he_uniform, lecun_normal, lecun_uniform
    from suiro._src.variables.variable_collections import (
        global_variables_initializer as global_variables,
    )
    from suiro._src.variables.variable_collections import (
        local_variables_initializer as local_variables,
    )
    from suiro._src.variables.variable_collections import variables_initializer as variables
    from suiro._src.variables.variable_collections import tables_initializer

_namespace.fill(globals())
