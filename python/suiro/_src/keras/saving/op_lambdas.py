"""The layers by which TensorFlow 2.4 and later save a plain op between layers."""

from __future__ import annotations

import importlib
import operator
import re
from typing import Any

from suiro._src.framework import is_tensor
from suiro._src.importing import registry
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.ops import indexing_ops, math_ops
from suiro._src.util import nest

# The functions that touch no file, and that TensorFlow 2 has with the meaning that they have here.
_ALIKE = re.compile(
    r"(math|linalg)\.\w+|nn\.(relu6?|elu|selu|leaky_relu|softmax|log_softmax|bias_add|softsign)"
    r"|broadcast_to|cast|clip_by_value|concat|expand_dims|fill|gather|gather_nd|identity|one_hot"
    r"|ones|ones_like|pad|range|reshape|reverse|shape|slice|split|squeeze|stack|stop_gradient|tile"
    r"|transpose|unstack|zeros|zeros_like|convert_to_tensor|einsum|tensordot|norm"
)


def _key(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return tuple(map(_key, value))
    if isinstance(value, dict):
        is_ellipsis = value.get("class_name") == "__ellipsis__"
        return ... if is_ellipsis else slice(value["start"], value["stop"], value["step"])
    return value


def _with_y(function: Any) -> Any:
    return lambda x, y, name=None: function(x, y)


_OWN = {
    "__operators__.getitem": lambda tensor, slice_spec, var=None: tensor[_key(slice_spec)],
    "__operators__.add": _with_y(operator.add),
    "__operators__.eq": lambda self, other: math_ops.equal(self, other),
    "__operators__.ne": lambda self, other: math_ops.not_equal(self, other),
    # A number on either side takes the tensor's dtype.
    "math.add": _with_y(operator.add),
    "math.subtract": _with_y(operator.sub),
    "math.multiply": _with_y(operator.mul),
    "math.truediv": _with_y(operator.truediv),
    "math.pow": _with_y(operator.pow),
    "where": indexing_ops.where_v2,
}


def _function_named(symbol: str) -> Any:
    if symbol in _OWN:
        return _OWN[symbol]
    symbol = symbol.removeprefix("compat.v1.")
    path, _, name = f"tf.{symbol}".rpartition(".")
    if not _ALIKE.fullmatch(symbol) or name not in registry.members(path):
        raise NotImplementedError(f"suiro does not support TensorFlow 2's tf.{symbol} as a layer")
    source, own_name = registry.members(path)[name]
    return getattr(importlib.import_module(f"{registry.PACKAGE}.{source}"), own_name)


class TFOpLambda(Layer):
    """Calls the function of TensorFlow that is named."""

    def __init__(self, function: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.function, self._function = function, _function_named(function)

    def call(self, inputs: Any, **kwargs: Any) -> Any:
        return self._function(inputs, **{k: v for k, v in kwargs.items() if v is not None})

    def _expects(self, argument: str) -> bool:
        return False

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """A constant among the inputs is moved to the arguments, where a model can keep it."""
        leaves = nest.flatten(inputs)
        if all(map(is_tensor, leaves)):
            return super().__call__(inputs, *args, **kwargs)
        tensors = [each for each in nest.flatten([inputs, kwargs]) if is_tensor(each)]
        return super().__call__(tensors[0], _inputs=inputs, **kwargs)

    def _outputs_for(self, inputs: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        kwargs = dict(kwargs)
        return self.call(kwargs.pop("_inputs", inputs), **kwargs)

    def get_config(self) -> dict[str, Any]:
        return self._config("function")


class SlicingOpLambda(TFOpLambda):
    """Indexes a tensor."""
