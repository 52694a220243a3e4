"""What depends on a tensor. Standalone Keras asks, to see whether to feed the learning phase."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor
from suiro._src.util import nest


def get_reachable_from_inputs(inputs: Any, targets: Any = None) -> set[Any]:
    """`inputs`, and the ops and tensors that follow from them, at least as far as `targets`."""
    reached = set(nest.flatten(inputs))
    pending = [each for each in reached if isinstance(each, Tensor)]
    wanted = set(nest.flatten(targets))
    while pending and not wanted <= reached:
        for op in set(pending.pop().consumers()) - reached:
            reached.update([op, *op.outputs])
            pending += op.outputs
    return reached
