"""Graphs, their collections, and the default graph."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.framework import defaults
from suiro._src.framework.devices import DeviceStack
from suiro._src.framework.dtypes import as_dtype
from suiro._src.framework.tensor import Operation, Tensor

_SEED_MODULUS = 2**31 - 1
_graph_numbers = itertools.count()


class Graph(_engine.Graph):
    """A dataflow graph. Nodes join the graph of their inputs, or else the default graph."""

    def __init__(self) -> None:
        super().__init__()
        self._set_up()

    def _set_up(self) -> None:
        self._collections: dict[Any, list[Any]] = {}
        self._devices = DeviceStack()
        self._graph_key = f"graph-key-{next(_graph_numbers)}/"
        # Functions that the engine calls. It holds no reference, so that cycles can be collected.
        self._callbacks: list[Any] = []

    @property
    def seed(self) -> int | None:
        """The seed that random ops built from now on derive theirs from."""
        return self._seed

    @seed.setter
    def seed(self, seed: Any) -> None:
        if seed is not None:
            seed = operator.index(seed)
            # Random ops use only the remainder, and the engine holds 64 bits.
            seed = seed % _SEED_MODULUS if seed.bit_length() > 63 else seed
        self._seed = seed

    @property
    def building_function(self) -> bool:
        """Always False: this is not the body of a function."""
        return False

    def finalize(self) -> None:
        """Makes adding a node, or adding to a collection, an error."""
        self._set_finalized(True)

    def _unsafe_unfinalize(self) -> None:
        self._set_finalized(False)

    def _get_control_flow_context(self) -> None:
        """Conds and loops take in outer tensors by themselves, and have no object to ask."""

    @property
    def _c_graph(self) -> Graph:
        return self

    def _check_not_finalized(self) -> None:
        if self.finalized:
            raise RuntimeError("the graph is finalized, so it cannot be changed")

    def create_op(
        self,
        op_type: str,
        inputs: Iterable[Tensor],
        dtypes: Any = None,
        input_types: Any = None,
        name: str | None = None,
        attrs: dict[str, Any] | None = None,
        op_def: Any = None,
        compute_shapes: bool = True,
        compute_device: bool = True,
    ) -> Operation:
        """Adds one node. `inputs` is flat, and `attrs` holds plain values."""
        builder, attrs, flat = _engine.OpBuilder(op_type), attrs or {}, list(inputs)
        for tensor in flat:
            if not isinstance(tensor, Tensor):
                raise TypeError(f"the inputs of create_op must be Tensors, not {tensor!r}")
        with self.as_default():
            op = builder.create(*_arguments(builder.inputs, flat, attrs), name=name, **attrs)
        made = [output.dtype.base_dtype for output in op.outputs]
        if dtypes is not None and [as_dtype(dtype).base_dtype for dtype in dtypes] != made:
            raise TypeError(f"{op_type} '{op.name}' gives {made}, but dtypes is {dtypes}")
        return op

    def as_graph_def(self, from_version: int | None = None, add_shapes: bool = False) -> Any:
        """The nodes as a GraphDef, with their static shapes if `add_shapes`."""
        self._devices.place_new_nodes(self)
        graph_def = proto.GraphDef.FromString(_engine.graph_def_bytes(self, bool(add_shapes)))
        del graph_def.node[: from_version or 0]
        return graph_def

    def _repr_svg_(self) -> str | None:
        """The picture that a notebook shows."""
        from suiro._src.framework.drawing import svg_for_notebook

        return svg_for_notebook(self)

    def as_graph_element(
        self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True
    ) -> Any:
        """The Tensor or Operation of this graph that `obj` is, names or stands for."""
        if not allow_tensor and not allow_operation:
            raise ValueError("allow_tensor and allow_operation cannot both be False")
        wanted = " or ".join(["a Tensor"] * allow_tensor + ["an Operation"] * allow_operation)
        if hasattr(obj, "_as_graph_element"):
            obj = obj._as_graph_element()
        if isinstance(obj, (str, bytes)):
            name = obj if isinstance(obj, str) else obj.decode()
            if not (allow_tensor if ":" in name else allow_operation):
                raise ValueError(
                    f"'{name}' is not the name of {wanted}: "
                    "an Operation's is like 'x', and its first Tensor's is 'x:0'"
                )
            return self._tensor_named(name) if ":" in name else self._operation_named(name)
        is_tensor, is_operation = isinstance(obj, Tensor), isinstance(obj, Operation)
        if not (is_tensor and allow_tensor or is_operation and allow_operation):
            raise TypeError(f"expected {wanted}, but got a value of type {type(obj).__name__}")
        if obj.graph is not self:
            raise ValueError(f"'{obj.name}' belongs to another graph")
        return obj

    def _operation_named(self, name: str) -> Operation:
        op = self._find(name)
        if op is None:
            raise KeyError(f"the graph has no operation called '{name}'")
        return op

    def _tensor_named(self, name: str) -> Tensor:
        op_name, _, index = name.partition(":")
        if not index.isdecimal():
            raise ValueError(f"'{name}' is not the name of a Tensor, which is like 'x:0'")
        outputs = self._operation_named(op_name).outputs
        if int(index) >= len(outputs):
            raise KeyError(f"there is no tensor '{name}': '{op_name}' has {len(outputs)} outputs")
        return outputs[int(index)]

    def get_operation_by_name(self, name: str) -> Operation:
        """The Operation called `name`, or KeyError."""
        return self.as_graph_element(_checked_name(name), allow_tensor=False)

    def get_tensor_by_name(self, name: str) -> Tensor:
        """The Tensor called `name`, such as "x:0", or KeyError."""
        return self.as_graph_element(_checked_name(name), allow_operation=False)

    @property
    def collections(self) -> list[Any]:
        """The keys of the collections."""
        return list(self._collections)

    def get_all_collection_keys(self) -> list[str]:
        """The keys of the collections that are strings."""
        return [key for key in self._collections if isinstance(key, str)]

    def add_to_collection(self, name: Any, value: Any) -> None:
        """Appends `value` to a collection."""
        self._check_not_finalized()
        self.get_collection_ref(name).append(value)

    def add_to_collections(self, names: Any, value: Any) -> None:
        """Appends `value` once to each of several collections."""
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def get_collection_ref(self, name: Any) -> list[Any]:
        """The list that is the collection, so that changing it changes the collection."""
        return self._collections.setdefault(name, [])

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        """A copy of a collection; with `scope`, the items whose names start with that regex."""
        items = list(self._collections.get(name, ()))
        if scope is None:
            return items
        import re

        pattern = re.compile(scope)
        return [item for item in items if hasattr(item, "name") and pattern.match(item.name)]

    def clear_collection(self, name: Any) -> None:
        """Removes a collection."""
        self._check_not_finalized()
        self._collections.pop(name, None)

    def as_default(self) -> AbstractContextManager[Graph]:
        """A scope in which this is the thread's default graph."""
        return defaults.Default(defaults.graphs, self)

    @contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        """A scope that prefixes the names of new nodes, and gives that prefix."""
        scope = _engine.open_name_scope(self, name)
        try:
            prefix = self.get_name_scope()
            yield prefix + "/" if prefix else ""
        finally:
            scope.close()

    @contextmanager
    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> Iterator[None]:
        """A scope whose new nodes run after `control_inputs`. None lifts them out of all such."""
        if control_inputs is None:
            scope = _engine.open_init_scope(self)
        else:
            ops = [self.as_graph_element(getattr(item, "op", item)) for item in control_inputs]
            scope = _engine.open_control_dependencies(self, ops)
        try:
            yield
        finally:
            scope.close()

    def device(self, device_name_or_function: Any) -> AbstractContextManager[None]:
        """A scope that asks for a device for new nodes. Those that cannot have it use the CPU."""
        return self._devices.scope(self, device_name_or_function)

    def _apply_device_functions(self, op: Any) -> None:
        """Keras asks by this if it must avoid NCHW, which all devices have. So `op` gets none."""

    @contextmanager
    def colocate_with(self, op: Any, ignore_existing: bool = False) -> Iterator[None]:
        """A scope that gives new nodes the device of `op`."""
        if op is None and not ignore_existing:
            raise ValueError("colocate_with(None) needs ignore_existing=True")
        with self.device(None), self.device(getattr(op, "device", None)):
            yield

    @contextmanager
    def container(self, container_name: str) -> Iterator[str]:
        """A scope that names the container of new variables, queues and tables."""
        outer: str = self._container
        self._container: str = container_name
        try:
            yield container_name
        finally:
            self._container = outer

    @contextmanager
    def gradient_override_map(self, op_type_map: dict[str, str]) -> Iterator[None]:
        """A scope whose new nodes of the given types are differentiated by other rules."""
        if not isinstance(op_type_map, dict) or not all(
            isinstance(text, str) for pair in op_type_map.items() for text in pair
        ):
            raise TypeError(f"expected a dict from op types to rule names, not {op_type_map!r}")
        with ExitStack() as scopes:
            for op_type, rule in op_type_map.items():
                scopes.callback(_engine.open_gradient_override(self, op_type, rule).close)
            yield


def _checked_name(name: Any) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a string, not {name!r}")
    return name


def _arguments(signature: list[tuple[str, str]], flat: list[Any], attrs: Any) -> list[Any]:
    """Divides `flat` among an op's arguments. Lists whose length no attr gives share the rest."""
    lengths = {attr: attrs[attr] for _, attr in signature if attr in attrs}
    lengths = {attr: n if isinstance(n, int) else len(n) for attr, n in lengths.items()}
    open_lists = sum(1 for _, attr in signature if attr and attr not in lengths)
    settled = sum(lengths.get(attr, 0) if attr else 1 for _, attr in signature)
    share = (len(flat) - settled) // open_lists if open_lists else 0
    if share < 0 or settled + share * open_lists != len(flat):
        raise ValueError(f"{len(flat)} inputs do not fit {[name for name, _ in signature]}")
    remaining = iter(flat)
    return [
        [next(remaining) for _ in range(lengths.get(attr, share))] if attr else next(remaining)
        for _, attr in signature
    ]


# The engine keeps the graph, and this keeps its Python side.
_process_graph: Graph


def get_default_graph() -> Graph:
    """This thread's innermost default graph, or else the process's."""
    return _engine.default_graph()


def reset_default_graph() -> None:
    """Replaces the process's default graph with an empty one."""
    if defaults.graphs.entries:
        raise AssertionError("reset_default_graph cannot be used inside Graph.as_default()")
    _replace_process_graph()


def _replace_process_graph() -> None:
    global _process_graph
    graph = Graph()
    _engine.reset_default_graph(graph)
    _process_graph = graph


def add_to_collection(name: Any, value: Any) -> None:
    """Appends `value` to a collection of the default graph."""
    get_default_graph().add_to_collection(name, value)


def add_to_collections(names: Any, value: Any) -> None:
    """Appends `value` to several collections of the default graph."""
    get_default_graph().add_to_collections(names, value)


def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    """A copy of a collection of the default graph."""
    return get_default_graph().get_collection(key, scope)


def get_collection_ref(key: Any) -> list[Any]:
    """The list that is a collection of the default graph."""
    return get_default_graph().get_collection_ref(key)


_replace_process_graph()
