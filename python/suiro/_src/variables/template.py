"""Functions that make their variables on the first call and share them afterwards."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from suiro._src.framework import GraphKeys
from suiro._src.framework.graph import get_collection_ref
from suiro._src.variables import variable_collections
from suiro._src.variables.variable_scope import variable_scope


class Template:
    """What make_template returns."""

    def __init__(self, name: str, func: Any, now: bool, unique_name: Any, getter: Any) -> None:
        if name is None:
            raise ValueError("a template needs a name")
        self.name, self.func = name, func
        self.variable_scope: Any = None
        self._new_scope = partial(variable_scope, unique_name, name, custom_getter=getter)
        self._called = False
        # The collections of variables, each with its length after the first call.
        self._made: list[tuple[list[Any], int]] = []
        if now:
            with self._new_scope(auxiliary_name_scope=False) as self.variable_scope:
                pass

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.variable_scope is None:
            scope = self._new_scope()
        else:
            scope = variable_scope(self.variable_scope, reuse=self._called)
        before = len(variable_collections.trainable_variables())
        with scope as entered:
            self.variable_scope = self.variable_scope or entered
            result = self.func(*args, **kwargs)
        if self._called and (new := variable_collections.trainable_variables()[before:]):
            raise ValueError(
                f"a later call of template '{self.name}' made the trainable variable "
                f"'{new[0].name}'; make it with tf.get_variable to share it"
            )
        if not self._called:
            self._called = True
            keys = GraphKeys.GLOBAL_VARIABLES, GraphKeys.LOCAL_VARIABLES
            self._made = [(held, len(held)) for held in map(get_collection_ref, keys)]
        return result

    def _tracked(self) -> dict[str, Any]:
        scope = self.variable_scope_name or ""
        made = [each for held, count in self._made for each in held[:count]]
        return {v.op.name.removeprefix(scope): v for v in made if v.op.name.startswith(scope)}

    def _collection(self, key: str) -> list[Any]:
        return self.variable_scope.get_collection(key) if self._called else []

    @property
    def variable_scope_name(self) -> str | None:
        return self.variable_scope and self.variable_scope.name + "/"

    @property
    def trainable_variables(self) -> list[Any]:
        return self._collection(GraphKeys.TRAINABLE_VARIABLES)

    @property
    def non_trainable_variables(self) -> list[Any]:
        trainable = set(self.trainable_variables)
        return [each for each in self.global_variables if each not in trainable]

    @property
    def global_variables(self) -> list[Any]:
        return self._collection(GraphKeys.GLOBAL_VARIABLES)

    @property
    def local_variables(self) -> list[Any]:
        return self._collection(GraphKeys.LOCAL_VARIABLES)

    @property
    def variables(self) -> list[Any]:
        return self.global_variables + self.local_variables

    weights, trainable_weights = variables, trainable_variables
    non_trainable_weights = non_trainable_variables


def make_template(
    name_: str,
    func_: Callable[..., Any],
    create_scope_now_: bool = False,
    unique_name_: str | None = None,
    custom_getter_: Any = None,
    **kwargs: Any,
) -> Template:
    """`func_` in a variable scope of its own, whose variables every call shares."""
    func = partial(func_, **kwargs) if kwargs else func_
    return Template(name_, func, create_scope_now_, unique_name_, custom_getter_)
