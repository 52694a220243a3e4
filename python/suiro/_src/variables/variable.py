"""tf.Variable."""

from __future__ import annotations

import enum
from collections.abc import Callable
from typing import Any, NoReturn

from suiro import _engine
from suiro._src import proto
from suiro._src.framework import (
    DType,
    Graph,
    GraphKeys,
    IndexedSlices,
    Operation,
    Tensor,
    TensorShape,
    get_default_graph,
    with_operators,
)
from suiro._src.framework.defaults import session_for
from suiro._src.framework.operators import Operand
from suiro._src.variables import store

_SLICE_FIELDS = ("full_name", "full_shape", "var_offset", "var_shape")


class VariableSynchronization(enum.Enum):
    """When replicas of a variable are combined. There is only ever one."""

    AUTO = 0
    NONE = 1
    ON_WRITE = 2
    ON_READ = 3


class VariableAggregation(enum.Enum):
    """How replicas of a variable are combined. There is only ever one."""

    NONE = 0
    SUM = 1
    MEAN = 2
    ONLY_FIRST_REPLICA = 3
    ONLY_FIRST_TOWER = 3  # noqa: PIE796 (its older name)


def is_trainable(trainable: Any, synchronization: Any) -> bool:
    """What `trainable` means when it may be None."""
    is_on_read = VariableSynchronization(synchronization or 0) is VariableSynchronization.ON_READ
    return not is_on_read if trainable is None else bool(trainable)


def is_trainable_weight(trainable: Any, synchronization: Any) -> bool:
    """`is_trainable`, by the stricter rule of layers."""
    if trainable and not is_trainable(None, synchronization):
        raise ValueError("a layer's weight that is synchronized ON_READ cannot be trainable")
    return is_trainable(trainable, synchronization)


def variable_at(reference: Tensor) -> Variable:
    """The Variable whose ref output or handle is `reference`."""
    return store.of(reference.graph).by_reference[reference]


class Variable(Operand):
    """A tensor whose value each Session keeps between runs, once its `initializer` has run."""

    __array_priority__ = 100
    # For a part of a partitioned variable, where it lies in the whole.
    _save_slice_info: Any = None

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        is_made = cls is Variable and (args or kwargs)  # Not copied, and not a subclass's.
        creators = store.of(get_default_graph()).scopes.creators if is_made else ()
        if not creators:
            return super().__new__(cls)

        def next_creator(**options: Any) -> Any:
            with store.creators_set_to(creators[:-1]):
                return Variable(**options)

        code = Variable.__init__.__code__
        names = code.co_varnames[1 : code.co_argcount]
        options = dict(zip(names, Variable.__init__.__defaults__ or ())) | dict(zip(names, args))
        return creators[-1](next_creator, **options | kwargs)

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        collections: Any = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        expected_shape: Any = None,
        import_scope: str | None = None,
        constraint: Callable[[Any], Any] | None = None,
        use_resource: bool | None = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
        shape: Any = None,
    ) -> None:
        if "_reference" in vars(self):  # A creator has given it.
            return
        if variable_def is not None:
            if initial_value is not None:
                raise ValueError("give either variable_def or initial_value, not both")
            self._adopt(variable_def, import_scope)
            return
        keys = [GraphKeys.GLOBAL_VARIABLES] if collections is None else collections
        if not isinstance(keys, (list, tuple, set)):
            raise ValueError(f"collections must be a list, tuple or set of keys, not {keys!r}")
        if constraint is not None and not callable(constraint):
            raise ValueError(f"constraint must be a function, not {constraint!r}")
        self._trainable = is_trainable(trainable, synchronization)
        self._constraint = constraint
        self._synchronization = VariableSynchronization(synchronization or 0)
        self._aggregation = VariableAggregation(aggregation or 0)
        source = _engine.create_variable(
            initial_value,
            dtype,
            shape,
            self._trainable,
            store.uses_resource(use_resource),
            bool(validate_shape),
            constraint is not None,
            caching_device is not None,
            name,
        )
        self._take(source)
        store.of(self.graph).by_reference[self._reference] = self
        trained = [GraphKeys.TRAINABLE_VARIABLES] if self._trainable else []
        self.graph.add_to_collections([*keys, *trained], self)

    def _adopt(self, variable_def: Any, import_scope: str | None) -> None:
        contents = proto.serialized(variable_def, "VariableDef", "variable_def")
        prefix = import_scope.rstrip("/") + "/" if import_scope else ""
        self._trainable, self._constraint = variable_def.trainable, None
        self._synchronization = VariableSynchronization(variable_def.synchronization)
        self._aggregation = VariableAggregation(variable_def.aggregation)
        self._take(_engine.variable_from_bytes(contents, prefix))
        store.of(self.graph).by_reference[self._reference] = self
        if variable_def.HasField("save_slice_info_def"):
            info = proto.SaveSliceInfoDef(
                full_name=prefix + variable_def.save_slice_info_def.full_name
            )
            for field in ("full_shape", "var_offset", "var_shape"):
                getattr(info, field).extend(getattr(variable_def.save_slice_info_def, field))
            self._save_slice_info = info

    def to_proto(self, export_scope: str | None = None) -> Any:
        """The VariableDef, without `export_scope` in its names; None if it is outside that."""
        prefix = export_scope.rstrip("/") + "/" if export_scope else ""
        contents = _engine.variable_bytes(self, prefix)
        if contents is None:
            return None
        message = proto.VariableDef.FromString(contents)
        message.synchronization = self.synchronization.value
        message.aggregation = self.aggregation.value
        if info := self._save_slice_info:
            name, *sizes = (getattr(info, field) for field in _SLICE_FIELDS)
            parts = [name.removeprefix(prefix), *([int(n) for n in some] for some in sizes)]
            message.save_slice_info_def.CopyFrom(
                proto.SaveSliceInfoDef(**dict(zip(_SLICE_FIELDS, parts)))
            )
        return message

    @staticmethod
    def from_proto(variable_def: Any, import_scope: str | None = None) -> Variable:
        """The variable whose nodes were imported under `import_scope`."""
        return Variable(variable_def=variable_def, import_scope=import_scope)

    def _take(self, source: Any) -> None:
        self._tensor_source = source
        parts = _engine.variable_parts(source)
        self._reference, self._fetchable, self._initial_value, self._initializer, dtype = parts
        self._is_resource = self._reference.op.type == "VarHandleOp"
        self._dtype = dtype if self._is_resource else self._reference.dtype

    @property
    def name(self) -> str:
        return self._reference.name

    @property
    def op(self) -> Operation:
        return self._reference.op

    @property
    def graph(self) -> Graph:
        return self._reference.graph

    @property
    def device(self) -> str:
        return self._reference.device

    @property
    def dtype(self) -> DType:
        """For a ref variable, a reference type such as float32_ref."""
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        return _engine.static_shape(self)

    @property
    def initializer(self) -> Operation:
        """The node that assigns the initial value."""
        return self._initializer

    @property
    def initial_value(self) -> Tensor:
        return self._initial_value

    @property
    def trainable(self) -> bool:
        return self._trainable

    @property
    def constraint(self) -> Callable[[Any], Any] | None:
        """The function that an optimizer applies to the variable after each step."""
        return self._constraint

    @property
    def synchronization(self) -> VariableSynchronization:
        return self._synchronization

    @property
    def aggregation(self) -> VariableAggregation:
        return self._aggregation

    @property
    def handle(self) -> Tensor:
        """A resource variable's handle."""
        if not self._is_resource:
            raise AttributeError(f"'{self.name}' is a ref variable, so it has no handle")
        return self._reference

    def _ref(self) -> Tensor:
        return self._reference

    def _as_graph_element(self) -> Tensor:
        return self._fetchable

    @property
    def _feed_target(self) -> Tensor:
        # Each use of a resource variable reads it anew, and so does not see what is fed.
        return _engine.variable_snapshot(self) if self._is_resource else self._reference

    def get_shape(self) -> TensorShape:
        """The same as `shape`."""
        return self.shape

    def set_shape(self, shape: Any) -> None:
        """Adds to what is known of a ref variable's shape."""
        if self._is_resource:
            raise NotImplementedError(f"the shape of the resource variable '{self.name}' is fixed")
        self._reference.set_shape(shape)
        self.value().set_shape(shape)

    def value(self) -> Tensor:
        """What an op gets when given the variable."""
        return _engine.variable_value(self)

    def read_value(self) -> Tensor:
        """A new read, which obeys the control dependencies now in force."""
        return _engine.read_variable(self)

    def initialized_value(self) -> Tensor:
        """The value if there is one, or else the initial value."""
        return _engine.initialized_value(self)

    def is_initialized(self, name: str | None = None) -> Tensor:
        """Whether the variable has a value."""
        return _engine.is_variable_initialized(self, name)

    def eval(self, session: Any = None) -> Any:
        """The value in `session`, or in the default Session."""
        return session_for(self, session).run(self)

    def load(self, value: Any, session: Any = None) -> None:
        """Sets the value in `session`, or in the default Session, without adding a node."""
        session_for(self, session).run(self.initializer, {self.initializer.inputs[1]: value})

    def assign(
        self, value: Any, use_locking: Any = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """Writes `value` and gives it, or gives the Operation if not `read_value`."""
        return write("Assign", self, [value], name, read_value)

    def assign_add(
        self, delta: Any, use_locking: Any = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """Adds `delta`, and gives the new value or, if not `read_value`, the Operation."""
        return write("AssignAdd", self, [delta], name, read_value)

    def assign_sub(
        self, delta: Any, use_locking: Any = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """Subtracts `delta`, and gives the new value or, if not `read_value`, the Operation."""
        return write("AssignSub", self, [delta], name, read_value)

    def scatter_update(
        self, sparse_delta: IndexedSlices, use_locking: Any = False, name: str | None = None
    ) -> Any:
        """Replaces some rows, and gives the new value."""
        return write("ScatterUpdate", self, _rows(sparse_delta), name)

    def scatter_add(
        self, sparse_delta: IndexedSlices, use_locking: Any = False, name: str | None = None
    ) -> Any:
        """Adds to some rows, and gives the new value."""
        return write("ScatterAdd", self, _rows(sparse_delta), name)

    def scatter_sub(
        self, sparse_delta: IndexedSlices, use_locking: Any = False, name: str | None = None
    ) -> Any:
        """Subtracts from some rows, and gives the new value."""
        return write("ScatterSub", self, _rows(sparse_delta), name)

    def scatter_mul(
        self, sparse_delta: IndexedSlices, use_locking: Any = False, name: str | None = None
    ) -> Any:
        """Multiplies some rows, and gives the new value."""
        return write("ScatterMul", self, _rows(sparse_delta), name)

    def scatter_div(
        self, sparse_delta: IndexedSlices, use_locking: Any = False, name: str | None = None
    ) -> Any:
        """Divides some rows, and gives the new value."""
        return write("ScatterDiv", self, _rows(sparse_delta), name)

    def scatter_min(
        self, sparse_delta: IndexedSlices, use_locking: Any = False, name: str | None = None
    ) -> Any:
        """Lowers some rows to a bound, and gives the new value."""
        return write("ScatterMin", self, _rows(sparse_delta), name)

    def scatter_max(
        self, sparse_delta: IndexedSlices, use_locking: Any = False, name: str | None = None
    ) -> Any:
        """Raises some rows to a bound, and gives the new value."""
        return write("ScatterMax", self, _rows(sparse_delta), name)

    def scatter_nd_update(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Replaces the parts at some coordinates, and gives the new value."""
        return write("ScatterNdUpdate", self, [indices, updates], name)

    def scatter_nd_add(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Adds to the parts at some coordinates, and gives the new value."""
        return write("ScatterNdAdd", self, [indices, updates], name)

    def scatter_nd_sub(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        """Subtracts from the parts at some coordinates, and gives the new value."""
        return write("ScatterNdSub", self, [indices, updates], name)

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        """The rows at `indices`."""
        return _engine.gather(self, indices, 0, name)

    def gather_nd(self, indices: Any, name: str | None = None) -> Tensor:
        """The parts at the coordinates in `indices`."""
        return _engine.gather_nd(self, indices, 0, name)

    def count_up_to(self, limit: int) -> Tensor:
        """Adds one and gives the old value, or raises OutOfRangeError once that is `limit`."""
        return _engine.count_up_to(self, limit, None)

    def __getitem__(self, key: Any) -> Tensor:
        """A slice, whose `assign(value)` writes to that part of the variable."""
        piece = self.value()[key]

        def assign(val: Any, name: str | None = None) -> Any:
            return result_of(_engine.write_slice(self, piece, val, name), self)

        if piece.op.type == "StridedSlice":
            piece.assign = assign
        return piece

    def __iter__(self) -> NoReturn:
        raise TypeError(f"the variable '{self.name}' cannot be iterated over; use tf.unstack")

    def __bool__(self) -> bool:
        # Programs test a ref variable to see that it is not None.
        return not self._is_resource or bool(self._feed_target)

    def __copy__(self) -> Variable:
        return self

    def __repr__(self) -> str:
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


class _Written(Variable):
    """A resource variable as it is read after a write."""

    def __init__(self, variable: Variable, write: Operation) -> None:
        vars(self).update(vars(variable), _trainable=False, _write=write)
        self._take(_engine.variable_after(variable, write))

    _write: Operation

    @property
    def name(self) -> str:
        return self._write.name

    @property
    def op(self) -> Operation:
        return self._write


def result_of(op: Operation, variable: Any) -> Any:
    """The value that the write `op` leaves in `variable`."""
    return op.outputs[0] if op.outputs else _Written(variable, op)


def write(
    op_type: str,
    variable: Any,
    arguments: list[Any],
    name: str | None,
    read_value: bool = True,
    **attrs: Any,
) -> Any:
    """Adds a write, given its ref form's type. All writes are atomic, so none needs use_locking."""
    op = _engine.write_variable(op_type, variable, arguments, attrs, name)
    return result_of(op, variable) if read_value else op


def _rows(slices: IndexedSlices) -> list[Any]:
    if not isinstance(slices, IndexedSlices):
        raise ValueError(f"sparse_delta must be IndexedSlices, not {slices!r}")
    return [slices.indices, slices.values]


def _on_value(method: str) -> Callable[..., Any]:
    return lambda self, *others: getattr(self.value(), method)(*others)


# An operator reads the variable first, outside the name scope of the node that it adds.
for _method, _function in vars(with_operators(type("Operand", (), {}))).items():
    if callable(_function) and _method not in vars(Variable):
        setattr(Variable, _method, _on_value(_method))
