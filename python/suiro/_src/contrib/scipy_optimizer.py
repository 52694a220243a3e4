"""Minimising a loss with SciPy's optimizers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.framework.session import get_default_session
from suiro._src.ops import array_ops, basic_ops
from suiro._src.ops import gradients as gradients_lib
from suiro._src.util import tf_logging
from suiro._src.variables import state_ops
from suiro._src.variables.variable_collections import trainable_variables


class ScipyOptimizerInterface:
    """Runs `scipy.optimize.minimize` on variables. Further keywords go to it; L-BFGS-B is usual.

    Each of `equalities` is held at zero, and each of `inequalities` at or above it.
    """

    def __init__(
        self,
        loss: Any,
        var_list: Any = None,
        equalities: Any = None,
        inequalities: Any = None,
        var_to_bounds: Any = None,
        **optimizer_kwargs: Any,
    ) -> None:
        self.optimizer_kwargs = optimizer_kwargs
        self._vars = trainable_variables() if var_list is None else list(var_list)
        self._bounds = None if var_to_bounds is None else self._flat_bounds(var_to_bounds)
        self._inputs = [basic_ops.placeholder(each.dtype.base_dtype) for each in self._vars]
        self._assign = list(map(state_ops.assign, self._vars, self._inputs))
        self._loss = self._with_gradient(loss)
        self._constraints = [
            (kind, self._with_gradient(tensor))
            for kind, tensors in (("eq", equalities), ("ineq", inequalities))
            for tensor in tensors or ()
        ]

    def _flat_bounds(self, given: Any) -> list[tuple[float, float]]:
        bounds: list[tuple[float, float]] = []
        for variable in self._vars:
            ends = given.get(variable, (-np.inf, np.inf))
            bounds += zip(*(np.broadcast_to(end, variable.shape.as_list()).flat for end in ends))
        return bounds

    def _with_gradient(self, value: Any) -> list[Any]:
        gradients = gradients_lib.gradients(value, self._vars, unconnected_gradients="zero")
        return [value, array_ops.concat([array_ops.reshape(each, [-1]) for each in gradients], 0)]

    def _unpacked(self, point: np.ndarray, keys: list[Any]) -> dict[Any, np.ndarray]:
        ends = np.cumsum([each.shape.num_elements() for each in self._vars])
        parts = zip(keys, np.split(point, ends[:-1]), self._vars)
        return {key: part.reshape(variable.shape.as_list()) for key, part, variable in parts}

    def minimize(
        self,
        session: Any = None,
        feed_dict: Any = None,
        fetches: Any = None,
        step_callback: Any = None,
        loss_callback: Any = None,
        **run_kwargs: Any,
    ) -> None:
        """Leaves the best values in the variables. `loss_callback` gets `fetches` at each point."""
        import scipy.optimize

        session = session or get_default_session()
        options = {"method": "L-BFGS-B", **self.optimizer_kwargs}
        if taken := {"jac", "callback", "constraints", "bounds"} & set(options):
            raise ValueError(f"{sorted(taken)} cannot be given to SciPy: this class sets them")

        def run(tensors: Any, point: np.ndarray) -> Any:
            return session.run(tensors, {**self._unpacked(point, self._vars), **(feed_dict or {})})

        def objective(point: np.ndarray) -> tuple[Any, np.ndarray]:
            loss, gradient, *fetched = run([*self._loss, *(fetches or ())], point)
            if loss_callback:
                loss_callback(*fetched)
            return loss, gradient.astype(np.float64)

        def function_of(tensor: Any) -> Callable[[np.ndarray], np.ndarray]:
            return lambda point: np.asarray(run(tensor, point), np.float64)

        best = scipy.optimize.minimize(
            objective,
            np.concatenate([np.ravel(each) for each in session.run(self._vars)], dtype=np.float64),
            jac=True,
            callback=step_callback and (lambda point: step_callback(point)),
            bounds=self._bounds,
            constraints=[
                {"type": kind, "fun": function_of(value), "jac": function_of(gradient)}
                for kind, (value, gradient) in self._constraints
            ],
            **options,
        )
        tf_logging.info("Optimization ended at %s: %s", best.fun, best.message)
        session.run(self._assign, self._unpacked(best.x, self._inputs), **run_kwargs)
