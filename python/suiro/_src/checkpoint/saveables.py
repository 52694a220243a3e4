"""What a Saver takes: variables, mutable tables, and objects that say how to save themselves."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, ValuesView
from typing import Any, NamedTuple

from suiro._src.framework import Operation, Tensor, convert_to_tensor
from suiro._src.lookup.saved_table import SavedTable
from suiro._src.variables.variable import Variable

# A key, what is saved under it, and its slice of a larger tensor.
Saveable = tuple[str, Any, str]


class SaveSpec:
    """One tensor of a SaveableObject, and its key in a checkpoint."""

    def __init__(self, tensor: Any, slice_spec: str, name: str, dtype: Any = None) -> None:
        self.tensor = convert_to_tensor(tensor() if callable(tensor) else tensor, dtype)
        self.slice_spec, self.name, self.dtype = slice_spec, name, self.tensor.dtype


class SaveableObject:
    """State that is saved as the tensors of `specs`. A subclass defines `restore`."""

    def __init__(self, op: Any, specs: list[SaveSpec], name: str) -> None:
        self.op, self.specs, self.name = op, specs, name

    def restore(self, restored_tensors: list[Tensor], restored_shapes: Any) -> Any:
        """An op that sets the state from one tensor for each of `specs`."""
        raise NotImplementedError(f"{type(self).__name__} must define restore")


class BaseSaverBuilder:
    """Where programs look for the two classes of saveable objects."""

    SaveSpec = SaveSpec
    SaveableObject = SaveableObject


class _ObjectForEngine(NamedTuple):
    specs: list[SaveSpec]
    source: SaveableObject

    def restore(self, tensors: list[Tensor], shapes: None) -> Operation:
        result = self.source.restore(tensors, shapes)
        return result if isinstance(result, Operation) else convert_to_tensor(result).op


def is_table(state: Any) -> bool:
    """Whether the second part of a Saveable is a table's handle."""
    return isinstance(state, Tensor) and state.op.type.startswith("MutableHashTable")


def saveables_of(key: str | None, value: Any) -> list[Saveable]:
    """A Saveable for `value`, or for each part of a partitioned variable."""
    if isinstance(value, SaveableObject):
        return [(value.name, _ObjectForEngine(value.specs, value), "")]
    if isinstance(value, SavedTable):
        return [(value.name, value.handle, "")]
    if table := getattr(value, "_saved_table", None):
        return [(key or table.name, table.handle, "")]
    if not isinstance(value, (Variable, Tensor)):
        if not isinstance(value, Iterable) or isinstance(value, (str, bytes)):
            raise TypeError(f"a Saver takes variables and saveable objects, not {value!r}")
        parts = [entry for part in value for entry in saveables_of(key, part)]
        if len(parts) > 1 and not all(piece for _, _, piece in parts):
            raise ValueError(f"{value!r} are not the slices of one variable; flatten var_list")
        return parts
    info = getattr(value, "_save_slice_info", None)
    if info is None:
        return [(key or value.op.name, value, "")]
    extents = ":".join(f"{start},{size}" for start, size in zip(info.var_offset, info.var_shape))
    return [(key or info.full_name, value, " ".join([*map(str, info.full_shape), extents]))]


def all_saveables(var_list: Any) -> list[Saveable]:
    """Those of a Saver's list or dict."""
    if isinstance(var_list, Mapping):
        for key in var_list:
            if not isinstance(key, (str, bytes)):
                raise TypeError(f"the keys of var_list must be strings, not {key!r}")
        return [entry for key, value in var_list.items() for entry in saveables_of(key, value)]
    if not isinstance(var_list, (list, tuple, set, ValuesView)):
        raise TypeError(f"var_list must be a list or a dict of variables, not {var_list!r}")
    entries = (entry for value in var_list for entry in saveables_of(None, value))
    distinct = {id(getattr(entry[1], "source", None) or entry[1]): entry for entry in entries}
    return list(distinct.values())
