"""The base of the optimizers. The engine builds each step, and calls the hooks here."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NoReturn

from suiro import _engine
from suiro._src.framework import (
    Graph,
    GraphKeys,
    IndexedSlices,
    Operation,
    Tensor,
    get_collection,
    get_default_graph,
)
from suiro._src.ops.basic_ops import group
from suiro._src.training.slot_creator import create_slot
from suiro._src.util import nest
from suiro._src.variables.variable import Variable


class Optimizer:
    """Adds the nodes that take a training step.

    A subclass defines `_apply_dense` and `_apply_sparse`, or their `_resource` forms, and may
    define `_create_slots`, `_prepare` and `_finish`.
    """

    # All gradients of a step are computed before any variable changes, so these are all alike.
    GATE_NONE = 0
    GATE_OP = 1
    GATE_GRAPH = 2

    def __init__(self, use_locking: bool, name: str) -> None:
        if not name:
            raise ValueError("an optimizer needs a name")
        self._use_locking = use_locking
        self._name = name

    def get_name(self) -> str:
        """The name that prefixes its nodes and ends the names of its slots."""
        return self._name

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
    ) -> Operation:
        """One step down the gradient of `loss`, which also adds one to `global_step`."""
        pairs = self.compute_gradients(
            loss,
            var_list=var_list,
            gate_gradients=gate_gradients,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
            grad_loss=grad_loss,
        )
        return self.apply_gradients(pairs, global_step=global_step, name=name)

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: Any = None,
    ) -> list[tuple[Any, Any]]:
        """(gradient, variable) for each of `var_list`, by default the trainable variables."""
        if gate_gradients not in (self.GATE_NONE, self.GATE_OP, self.GATE_GRAPH):
            raise ValueError(f"gate_gradients must be a GATE_ constant, not {gate_gradients!r}")
        loss = loss() if callable(loss) else loss
        if var_list is None:
            keys = (GraphKeys.TRAINABLE_VARIABLES, GraphKeys.TRAINABLE_RESOURCE_VARIABLES)
            var_list = [get_collection(key) for key in keys]
        variables = nest.flatten(var_list)
        return list(zip(_engine.loss_gradients(loss, variables, grad_loss), variables))

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Any]],
        global_step: Any = None,
        name: str | None = None,
    ) -> Operation:
        """One step along (gradient, variable) pairs, skipping those whose gradient is None."""
        pairs = [(g, v) for g, v in grads_and_vars if g is not None or isinstance(v, Variable)]
        for _, variable in pairs:
            if isinstance(variable, Tensor):
                raise NotImplementedError(f"'{variable.name}' is a Tensor, so it cannot be trained")
        gradients, variables = [g for g, _ in pairs], [v for _, v in pairs]
        step = _engine.apply_gradients(self, self._name, gradients, variables, global_step, name)
        steps = step.graph.get_collection_ref(GraphKeys.TRAIN_OP)
        if step not in steps:
            steps.append(step)
        return step

    def get_slot(self, var: Any, name: str) -> Any:
        """The state called `name` that is kept for `var`, or None."""
        return self._store.find(var, name)

    def get_slot_names(self) -> list[str]:
        """The names that get_slot takes, sorted."""
        return self._store.names()

    def variables(self) -> list[Variable]:
        """The variables that it has added to the default graph, sorted by name."""
        return self._store.variables(get_default_graph())

    def _tracked(self) -> dict[str, Any]:
        graph = get_default_graph()
        names = self._store.shared_names(graph)
        return {name: self._get_non_slot_variable(name, graph) for name in names}

    # The hooks, in the order in which a step calls them.

    def _create_slots(self, var_list: list[Variable]) -> None:
        pass

    def _prepare(self) -> None:
        pass

    def _update(self, grad: Any, var: Variable) -> Any:
        if isinstance(grad, Tensor):
            update = (self._resource_apply_dense if var._is_resource else self._apply_dense)(
                grad, var
            )
        elif var._is_resource:
            update = self._resource_apply_sparse_duplicate_indices(grad.values, var, grad.indices)
        else:
            update = self._apply_sparse_duplicate_indices(grad, var)
        if update is None:
            raise TypeError(f"{type(self).__name__} gave no op to update '{var.name}' with")
        return group(update) if nest.is_nested(update) else update

    def _apply_dense(self, grad: Tensor, var: Variable) -> Any:
        self._lacks("_apply_dense")

    def _resource_apply_dense(self, grad: Tensor, handle: Variable) -> Any:
        self._lacks("_resource_apply_dense")

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Variable) -> Any:
        return self._apply_sparse(_engine.sum_repeated_rows(grad), var)

    def _resource_apply_sparse_duplicate_indices(
        self, grad: Tensor, handle: Variable, indices: Tensor
    ) -> Any:
        summed = _engine.sum_repeated_rows(IndexedSlices(grad, indices))
        return self._resource_apply_sparse(summed.values, handle, summed.indices)

    def _apply_sparse(self, grad: IndexedSlices, var: Variable) -> Any:
        self._lacks("_apply_sparse")

    def _resource_apply_sparse(self, grad: Tensor, handle: Variable, indices: Tensor) -> Any:
        self._lacks("_resource_apply_sparse")

    def _finish(self, update_ops: list[Operation], name_scope: str) -> Operation:
        return group(update_ops, name=name_scope)

    # What the hooks may use.

    @cached_property
    def _store(self) -> Any:
        # Made late, so that an unused optimizer can be copied and pickled.
        return _engine.Slots()

    def _lacks(self, hook: str) -> NoReturn:
        raise NotImplementedError(f"{type(self).__name__} does not define {hook}")

    def _call_if_callable(self, param: Any) -> Any:
        return param() if callable(param) else param

    def _zeros_slot(self, var: Variable, slot_name: str, op_name: str) -> Variable:
        return self._store.find_or_fill(var, slot_name, 0.0, op_name)

    def _get_or_make_slot(self, var: Variable, val: Any, slot_name: str, op_name: str) -> Variable:
        return self._get_or_make_slot_with_initializer(var, val, None, None, slot_name, op_name)

    def _get_or_make_slot_with_initializer(
        self, var: Variable, initializer: Any, shape: Any, dtype: Any, slot_name: str, op_name: str
    ) -> Variable:
        if self.get_slot(var, slot_name) is None:
            slot = create_slot(var._ref(), op_name, initializer, shape, dtype)
            self._store.add(var, slot_name, slot)
        return self.get_slot(var, slot_name)

    def _create_non_slot_variable(
        self, initial_value: Any, name: str, colocate_with: Variable
    ) -> Variable:
        value = self._call_if_callable(initial_value)
        return self._store.find_or_make_shared(colocate_with, name, value)

    def _get_non_slot_variable(self, name: str, graph: Graph | None = None) -> Any:
        return self._store.find_shared(graph or get_default_graph(), name)
