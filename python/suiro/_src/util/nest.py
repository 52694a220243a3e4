"""Functions over nested sequences and mappings. A mapping's values go in the order of its keys."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, ValuesView
from typing import Any


def is_nested(seq: Any) -> bool:
    """Whether `seq` is a mapping, its values, or a sequence other than a string."""
    return isinstance(seq, (Sequence, Mapping, ValuesView)) and not isinstance(seq, (str, bytes))


def is_namedtuple(value: Any) -> bool:
    """Whether `value` is a tuple with named fields."""
    return isinstance(value, tuple) and hasattr(value, "_fields")


def _sorted_keys(mapping: Mapping[Any, Any]) -> list[Any]:
    try:
        return sorted(mapping)
    except TypeError:
        raise TypeError(f"a nested dict's keys must be sortable: {list(mapping)}") from None


def children(nest: Any) -> Sequence[Any]:
    if isinstance(nest, ValuesView):
        return list(nest)
    return [nest[key] for key in _sorted_keys(nest)] if isinstance(nest, Mapping) else nest


def mapping_like(model: Any, items: Iterable[tuple[Any, Any]]) -> Any:
    """A mapping of `model`'s type that holds `items`."""
    if isinstance(model, defaultdict):
        return defaultdict(model.default_factory, items)
    return type(model)(items)


def sequence_like(model: Any, parts: list[Any]) -> Any:
    """`model` with other children."""
    if isinstance(model, Mapping):
        by_key = dict(zip(_sorted_keys(model), parts))
        return mapping_like(model, [(key, by_key[key]) for key in model])
    if is_namedtuple(model):
        return type(model)(*parts)
    return parts if isinstance(model, (range, ValuesView)) else type(model)(parts)


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """The leaves of `structure`; a list of one if it is itself a leaf."""
    _refuse_composites(expand_composites)
    if not is_nested(structure):
        return [structure]
    return [leaf for child in children(structure) for leaf in flatten(child)]


def _pack(structure: Any, leaves: Iterator[Any]) -> Any:
    if not is_nested(structure):
        return next(leaves)
    return sequence_like(structure, [_pack(child, leaves) for child in children(structure)])


def pack_sequence_as(structure: Any, flat_sequence: Any, expand_composites: bool = False) -> Any:
    """`structure` with its leaves replaced, in order, by `flat_sequence`."""
    if not is_nested(flat_sequence):
        raise TypeError(f"flat_sequence must be a sequence, not {flat_sequence!r}")
    count = len(flatten(structure, expand_composites))
    if count != len(flat_sequence):
        raise ValueError(
            f"the structure has {count} leaves, but {len(flat_sequence)} values were given: "
            f"{structure!r}"
        )
    return _pack(structure, iter(flat_sequence))


def same_type(a: Any, b: Any) -> bool:
    if is_namedtuple(a) and is_namedtuple(b):
        return (type(a).__name__, a._fields) == (type(b).__name__, b._fields)
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return True
    return type(a) is type(b) or (isinstance(a, list) and isinstance(b, list))


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    """Raises ValueError if the two are nested differently, or TypeError if in other types."""
    _refuse_composites(expand_composites)
    if not is_nested(nest1) and not is_nested(nest2):
        return
    both_nested = is_nested(nest1) and is_nested(nest2)
    if both_nested and check_types and not same_type(nest1, nest2):
        raise TypeError(f"the structures have different types: {nest1!r} and {nest2!r}")
    both_mappings = isinstance(nest1, Mapping) and isinstance(nest2, Mapping)
    if not both_nested or len(nest1) != len(nest2) or (both_mappings and {*nest1} != {*nest2}):
        raise ValueError(f"the structures are nested differently: {nest1!r} and {nest2!r}")
    for child1, child2 in zip(children(nest1), children(nest2)):
        assert_same_structure(child1, child2, check_types)


def map_structure(
    func: Callable[..., Any],
    *structure: Any,
    check_types: bool = True,
    expand_composites: bool = False,
) -> Any:
    """The first structure, with each leaf replaced by `func` of the leaves in that place."""
    if not callable(func):
        raise TypeError(f"func must be callable, not {func!r}")
    if not structure:
        raise ValueError("map_structure needs at least one structure")
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types)
    flattened = [flatten(each, expand_composites) for each in structure]
    return _pack(structure[0], iter([func(*leaves) for leaves in zip(*flattened)]))


def _refuse_composites(expand_composites: bool) -> None:
    if expand_composites:
        raise NotImplementedError("suiro does not support expand_composites=True")
