"""Runs a case on either engine and reports what it saw."""

import re

import numpy as np

from .declare import Fed

_GRADIENT_SCOPE = re.compile(r"(^|/)gradients(_\d+)?/")


def observe(tf, case):
    """Returns `runs`, a dict of leaves by path for each run, and the `shapes` and `nodes`."""
    with tf.Graph().as_default() as graph:
        result = case.build(tf)
        result, feeds = result if isinstance(result, Fed) else (result, None)
        leaves = dict(_flatten(result))
        fetches = {path: leaf for path, leaf in leaves.items() if hasattr(leaf, "graph")}
        seen = {"runs": [leaves]}
        if case.options.nodes:
            nodes = _forward_nodes(graph)
            seen["nodes"] = [str(len(nodes))] if case.options.nodes == "count" else nodes
        if case.options.shapes:
            seen["shapes"] = {
                path: _static_shape(fetch.shape)
                for path, fetch in fetches.items()
                if hasattr(fetch, "set_shape")
            }
            seen["gradients"] = {p for p, f in fetches.items() if _is_gradient(f)}
        if fetches:
            with tf.Session() as session:
                for key in ("variables", "local_variables"):
                    for variable in graph.get_collection(key):
                        session.run(variable.initializer, feeds)
                seen["runs"] = [
                    {**leaves, **session.run(fetches, feeds)} for _ in range(case.options.runs)
                ]
    seen["runs"] = [{path: _plain(leaf) for path, leaf in _flatten(run)} for run in seen["runs"]]
    return seen


def _flatten(value, path=""):
    if isinstance(value, dict) and value:
        items = value.items()
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        items = zip(value._fields, value)
    elif isinstance(value, (list, tuple)) and value:
        items = enumerate(value)
    else:
        yield path, value
        return
    for key, item in items:
        yield from _flatten(item, f"{path}.{key}" if path else str(key))


def _plain(leaf):
    """A leaf as an array, or as a value that JSON holds exactly."""
    if isinstance(leaf, (np.ndarray, np.generic, float, complex)):
        return np.asarray(leaf)
    if leaf is None or isinstance(leaf, (int, str)):
        return leaf
    if isinstance(leaf, (bytes, list, tuple, dict)):
        return repr(leaf)
    if hasattr(leaf, "as_list"):
        return "shape " + _static_shape(leaf)
    if hasattr(leaf, "as_numpy_dtype"):
        return "dtype " + leaf.name
    raise NotImplementedError(f"a case cannot return a {type(leaf).__name__}")


def _static_shape(shape):
    if shape.ndims is None:
        return "?"
    return "[" + ",".join("?" if size is None else str(size) for size in shape.as_list()) + "]"


def _is_gradient(fetch):
    return hasattr(fetch, "set_shape") and bool(_GRADIENT_SCOPE.search(fetch.name))


def _forward_nodes(graph):
    """Every node before the first gradient, from where the two engines may differ."""
    nodes = []
    for op in graph.get_operations():
        if _GRADIENT_SCOPE.search(op.name):
            break
        nodes.append(f"{op.name}:{op.type}")
    return nodes
