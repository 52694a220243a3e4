"""Initialisers for variables."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._variables.initializers import Constant as constant
    from suiro._variables.initializers import GlorotNormal as glorot_normal
    from suiro._variables.initializers import GlorotUniform as glorot_uniform
    from suiro._variables.initializers import Identity as identity
    from suiro._variables.initializers import Ones as ones
    from suiro._variables.initializers import Orthogonal as orthogonal
    from suiro._variables.initializers import RandomNormal as random_normal
    from suiro._variables.initializers import RandomUniform as random_uniform
    from suiro._variables.initializers import TruncatedNormal as truncated_normal
    from suiro._variables.initializers import UniformUnitScaling as uniform_unit_scaling
    from suiro._variables.initializers import VarianceScaling as variance_scaling
    from suiro._variables.initializers import Zeros as zeros
    from suiro._variables.initializers import he_normal, he_uniform, lecun_normal, lecun_uniform
    from suiro._variables.lists import global_variables_initializer as global_variables
    from suiro._variables.lists import local_variables_initializer as local_variables
    from suiro._variables.lists import variables_initializer as variables
    from suiro._variables.lists import tables_initializer

_namespace.fill(globals())
