"""The variable that counts training steps."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Graph, GraphKeys, Tensor, get_default_graph
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.initializers import Zeros
from suiro._src.variables.variable import Variable


def global_step(sess: Any, global_step_tensor: Any) -> int:
    """The value of `global_step_tensor` in `sess`."""
    return int(sess.run(global_step_tensor))


def assert_global_step(global_step_tensor: Any) -> None:
    """Raises TypeError unless given an integer scalar Variable or Tensor."""
    step = global_step_tensor
    if not (
        isinstance(step, (Variable, Tensor))
        and step.dtype.base_dtype.is_integer
        and (step.shape.ndims == 0 or not step.shape.is_fully_defined())
    ):
        raise TypeError(f"the global step must be an integer scalar, not {step!r}")


def get_global_step(graph: Graph | None = None) -> Any:
    """The one item of the collection GLOBAL_STEP, or else the tensor "global_step:0", or None."""
    graph = graph or get_default_graph()
    found = graph.get_collection(GraphKeys.GLOBAL_STEP)
    if not found and (op := graph._find(GraphKeys.GLOBAL_STEP)) is not None:
        found = op.outputs[:1]
    if len(found) != 1:
        return None
    assert_global_step(found[0])
    return found[0]


def create_global_step(graph: Graph | None = None) -> Any:
    """A new global step, at zero. Raises ValueError if the graph has one."""
    graph = graph or get_default_graph()
    if get_global_step(graph) is not None:
        raise ValueError("the graph already has a global step; use get_or_create_global_step")
    keys = [GraphKeys.GLOBAL_VARIABLES, GraphKeys.GLOBAL_STEP]
    with graph.as_default():
        return get_variable("global_step", [], "int64", Zeros, trainable=False, collections=keys)


def get_or_create_global_step(graph: Graph | None = None) -> Any:
    """The graph's global step, made if there is none."""
    found = get_global_step(graph)
    return create_global_step(graph) if found is None else found
