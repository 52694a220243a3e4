"""Nested structures, taken only as deep as a shallower one, or with the path to each leaf."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from suiro._src.util import nest

_Path = tuple[Any, ...]


def _keys(structure: Any) -> list[Any]:
    if isinstance(structure, Mapping):
        return sorted(structure)
    return list(structure._fields if nest.is_namedtuple(structure) else range(len(structure)))


def _up_to(shallow: Any, tree: Any, check_types: bool, path: _Path) -> Iterator[tuple[_Path, Any]]:
    if not nest.is_nested(shallow):
        yield path, tree
        return
    if not nest.is_nested(tree) or check_types and not nest.same_type(shallow, tree):
        raise TypeError(f"expected a {type(shallow).__name__} like {shallow!r}, but got {tree!r}")
    both_mappings = isinstance(shallow, Mapping) and isinstance(tree, Mapping)
    if len(shallow) != len(tree) or both_mappings and {*shallow} != {*tree}:
        raise ValueError(f"the structures are nested differently: {shallow!r} and {tree!r}")
    for key, model, child in zip(_keys(shallow), nest.children(shallow), nest.children(tree)):
        yield from _up_to(model, child, check_types, (*path, key))


def flatten_with_tuple_paths_up_to(
    shallow_tree: Any, input_tree: Any, check_types: bool = True
) -> list[tuple[_Path, Any]]:
    """What `input_tree` holds in the place of each leaf of `shallow_tree`, with the keys to it."""
    return list(_up_to(shallow_tree, input_tree, check_types, ()))


def flatten_up_to(shallow_tree: Any, input_tree: Any, check_types: bool = True) -> list[Any]:
    """What `input_tree` holds in the place of each leaf of `shallow_tree`."""
    return [part for _, part in _up_to(shallow_tree, input_tree, check_types, ())]


def assert_shallow_structure(shallow_tree: Any, input_tree: Any, check_types: bool = True) -> None:
    """Raises unless `input_tree` is `shallow_tree` with anything in the place of its leaves."""
    flatten_up_to(shallow_tree, input_tree, check_types)


def map_structure_up_to(
    shallow_tree: Any, func: Callable[..., Any], *inputs: Any, check_types: bool = True
) -> Any:
    """`shallow_tree`, with each leaf replaced by `func` of what `inputs` hold in its place."""
    if not inputs:
        raise ValueError("map_structure_up_to needs at least one input")
    flattened = [flatten_up_to(shallow_tree, each, check_types) for each in inputs]
    return nest.pack_sequence_as(shallow_tree, [func(*parts) for parts in zip(*flattened)])


def flatten_with_tuple_paths(structure: Any) -> list[tuple[_Path, Any]]:
    """Each leaf, with the keys that lead to it."""
    return flatten_with_tuple_paths_up_to(structure, structure)


def yield_flat_paths(nest: Any) -> Iterator[_Path]:
    """The keys that lead to each leaf."""
    return (path for path, _ in flatten_with_tuple_paths(nest))


def flatten_with_joined_string_paths(structure: Any, separator: str = "/") -> list[tuple[str, Any]]:
    """Each leaf, with the keys that lead to it as one string."""
    pairs = flatten_with_tuple_paths(structure)
    return [(separator.join(map(str, path)), leaf) for path, leaf in pairs]


def map_structure_with_tuple_paths(
    func: Callable[..., Any], *structure: Any, check_types: bool = True
) -> Any:
    """As `map_structure`, with the keys to the leaves as `func`'s first argument."""
    paths = yield_flat_paths(structure[0])
    return nest.map_structure(
        lambda *leaves: func(next(paths), *leaves), *structure, check_types=check_types
    )


def map_structure_with_paths(
    func: Callable[..., Any], *structure: Any, check_types: bool = True
) -> Any:
    """As `map_structure`, with a path such as "a/0" as `func`'s first argument."""
    return map_structure_with_tuple_paths(
        lambda path, *leaves: func("/".join(map(str, path)), *leaves),
        *structure,
        check_types=check_types,
    )


def flatten_dict_items(dictionary: Mapping[Any, Any]) -> dict[Any, Any]:
    """A dict from the leaves of the keys to the leaves of their values."""
    flat: dict[Any, Any] = {}
    for keys, values in dictionary.items():
        leaves = nest.flatten(values) if nest.is_nested(keys) else [values]
        for key, value in zip(nest.flatten(keys), leaves, strict=True):
            if key in flat:
                raise ValueError(f"the key {key!r} appears twice")
            flat[key] = value
    return flat


def get_traverse_shallow_structure(traverse_fn: Callable[[Any], Any], structure: Any) -> Any:
    """`structure` as bools, cut short where `traverse_fn` says False of a part or its children."""
    answer = traverse_fn(structure)
    if not all(isinstance(each, bool) for each in nest.flatten(answer)):
        raise TypeError(f"traverse_fn must give a bool or a sequence of them, not {answer!r}")
    if answer is False or not nest.is_nested(structure):
        return answer
    parts = nest.children(structure)
    chosen = [True] * len(parts) if answer is True else nest.children(answer)
    pairs = zip(chosen, parts, strict=True)
    inner = [goes and get_traverse_shallow_structure(traverse_fn, part) for goes, part in pairs]
    return nest.sequence_like(structure, inner)
