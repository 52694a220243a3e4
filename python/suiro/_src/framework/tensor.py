"""The nodes of a graph and their outputs."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from suiro import _engine
from suiro._src import proto
from suiro._src.framework.defaults import session_for
from suiro._src.framework.dtypes import DType
from suiro._src.framework.operators import OVERLOADABLE, Operand, with_operators
from suiro._src.framework.shapes import TensorShape

IndexedSlicesValue = namedtuple("IndexedSlicesValue", ["values", "indices", "dense_shape"])


class Operation(_engine.Operation):
    """A node of a Graph, with its `name`, `type`, `inputs`, `control_inputs` and `outputs`."""

    @property
    def device(self) -> str:
        """The device that was asked for."""
        self.graph._devices.place_new_nodes(self.graph)
        return self._device

    @property
    def node_def(self) -> Any:
        """A NodeDef that describes the node."""
        self.graph._devices.place_new_nodes(self.graph)
        return proto.NodeDef.FromString(_engine.node_def_bytes(self))

    @property
    def _id(self) -> int:
        return self._index + 1

    @property
    def op_def(self) -> Any:
        """An OpDef that describes the node's type."""
        from suiro._src.framework.op_defs import op_def

        return op_def(self.type)

    def colocation_groups(self) -> list[bytes]:
        """Only its own: `colocate_with` copies a device, and ties no nodes together."""
        return [f"loc:@{self.name}".encode()]

    def _get_control_flow_context(self) -> None:
        """Conds and loops take in outer tensors by themselves, and have no object to ask."""

    def _add_control_inputs(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            self._add_control_input(op)

    def get_attr(self, name: str) -> Any:
        """The value of an attr. Strings are bytes."""
        value = self._find_attr(name)
        if value is None:
            raise ValueError(f"{self.type} '{self.name}' has no attr '{name}': {self._attr_names}")
        return value

    def values(self) -> tuple[Tensor, ...]:
        """The outputs."""
        return tuple(self.outputs)

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Runs this node in `session`, or in the default Session."""
        session_for(self, session).run(self, feed_dict)

    def __copy__(self) -> Operation:
        return self

    def __str__(self) -> str:
        return str(self.node_def)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"


if TYPE_CHECKING:

    class _Output(_engine.Output, Operand): ...

else:
    _Output = _engine.Output  # The extension's classes allow no second base.


@with_operators
class Tensor(_Output):
    """An output of an Operation: the description of a value that a Session can compute."""

    OVERLOADABLE_OPERATORS = OVERLOADABLE

    @property
    def _op(self) -> Operation:
        return self.op

    def _shape_as_list(self) -> list[int | None] | None:
        return None if self.shape.ndims is None else self.shape.as_list()

    def _shape_tuple(self) -> tuple[int | None, ...] | None:
        return None if self.shape.ndims is None else tuple(self.shape.as_list())

    def _as_tf_output(self) -> Tensor:
        return self

    def _rank(self) -> int | None:
        return self.shape.ndims

    @property
    def device(self) -> str:
        """The device that was asked for."""
        return self.op.device

    def get_shape(self) -> TensorShape:
        """The same as `shape`."""
        return self.shape

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """The value, computed in `session` or in the default Session."""
        return session_for(self, session).run(self, feed_dict)

    def _refuse(self, use: str, cure: str) -> NoReturn:
        raise TypeError(
            f"the tensor '{self.name}' has no value until a Session runs it, "
            f"so it cannot be {use}; {cure}"
        )

    def __bool__(self) -> NoReturn:
        self._refuse("used as a bool", "use tf.cond or tf.where, or `is not None` to test for None")

    __nonzero__ = __bool__

    def __iter__(self) -> NoReturn:
        self._refuse("iterated over", "use tf.unstack or tf.map_fn")

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        self._refuse("changed", "make a new one with tf.where, or use `variable[i].assign(value)`")

    @property
    def numpy(self) -> NoReturn:
        raise AttributeError(
            f"the tensor {self.name!r} has no numpy(): it has no value until a Session runs it; "
            "use sess.run(tensor)"
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if dtype is not None and np.dtype(dtype).kind != "O":
            self._refuse("made a NumPy array", "use sess.run(tensor)")
        # Programs rely on arrays of tensors, as in np.sum([loss_a, loss_b]).
        holder = np.empty(1, object)
        holder[0] = self
        return holder.reshape(())

    def __copy__(self) -> Tensor:
        return self

    def __str__(self) -> str:
        shape = f", shape={self.shape}" if self.shape else ""
        device = f", device={self.device}" if self.device else ""
        return f'Tensor("{self.name}"{shape}, dtype={self.dtype.name}{device})'

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


class IndexedSlices:
    """Some rows of a tensor that is zero elsewhere: row `indices[i]` is `values[i]`."""

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        self.values = values
        self.indices = indices
        self.dense_shape = dense_shape

    @property
    def name(self) -> str:
        return self.values.name

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def device(self) -> str:
        return self.values.device

    @property
    def op(self) -> Operation:
        return self.values.op

    @property
    def graph(self) -> Any:
        return self.values.graph

    def __neg__(self) -> IndexedSlices:
        return IndexedSlices(-self.values, self.indices, self.dense_shape)

    def __str__(self) -> str:
        shape = "" if self.dense_shape is None else f", dense_shape={self.dense_shape}"
        return f"IndexedSlices(indices={self.indices}, values={self.values}{shape})"
