"""The collections of variables, and initialising them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src.framework import GraphKeys, Operation, Tensor, get_collection, raw


def global_variables(scope: str | None = None) -> list[Any]:
    """The default graph's variables, apart from local ones; `scope` is a regex for their names."""
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Any]:
    """The variables that are not saved, such as a metric's."""
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Any]:
    """The variables that optimizers change by default."""
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def model_variables(scope: str | None = None) -> list[Any]:
    """The variables in the collection MODEL_VARIABLES."""
    return get_collection(GraphKeys.MODEL_VARIABLES, scope)


def moving_average_variables(scope: str | None = None) -> list[Any]:
    """The variables of which moving averages are kept."""
    return get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, scope)


def variables_initializer(var_list: Iterable[Any], name: str | None = "init") -> Operation:
    """A node that gives each of `var_list` its initial value."""
    return _engine.group([variable.initializer for variable in var_list or ()], name)


def global_variables_initializer() -> Operation:
    """A node that initialises the global variables made so far."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Operation:
    """A node that initialises the local variables made so far."""
    return variables_initializer(local_variables())


def tables_initializer(name: str | None = "init_all_tables") -> Operation:
    """A node that runs the collection TABLE_INITIALIZERS."""
    return _engine.group(get_collection(GraphKeys.TABLE_INITIALIZERS), name)


def is_variable_initialized(variable: Any) -> Tensor:
    """Whether `variable` has a value."""
    return _engine.is_variable_initialized(variable, None)


def _or_all(var_list: Iterable[Any] | None) -> list[Any]:
    return global_variables() + local_variables() if var_list is None else list(var_list)


def report_uninitialized_variables(
    var_list: Iterable[Any] | None = None, name: str = "report_uninitialized_variables"
) -> Tensor:
    """The names of the variables, by default the global and local ones, that have no value."""
    return _engine.report_uninitialized_variables(_or_all(var_list), name)


def assert_variables_initialized(var_list: Iterable[Any] | None = None) -> Tensor | None:
    """A tensor that raises FailedPreconditionError unless the variables all have values."""
    ranks = [raw.Rank(variable) for variable in _or_all(var_list)]
    if len(ranks) > 1:
        return raw.Pack(ranks, name="stack")
    return ranks[0] if ranks else None


all_variables = global_variables
initialize_all_tables = tables_initializer
initialize_all_variables = global_variables_initializer
initialize_local_variables = local_variables_initializer
initialize_variables = variables_initializer
