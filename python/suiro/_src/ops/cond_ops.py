"""cond and case."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor, convert_to_tensor, name_scope, raw
from suiro._src.ops import nested_values
from suiro._src.util import nest


class _Branches:
    """Flattens the results of each branch, and sees that they are all nested alike."""

    def __init__(self, what: str, strict: bool) -> None:
        self._what = what
        self._strict = strict
        self._first: Any = None

    def flattening(self, function: Callable[[], Any]) -> Callable[[], list[Any]]:
        def branch() -> list[Any]:
            result = function()
            if result is None:
                raise ValueError(f"every branch of {self._what} must return a value, not None")
            if not self._strict and isinstance(result, (list, tuple)) and len(result) == 1:
                result = result[0]
            if self._first is None:
                self._first = result
            nested_values.require_alike(
                self._first, result, f"the results of {self._what}'s branches"
            )
            return nested_values.flatten(result)

        return branch

    def rebuild(self, tensors: list[Tensor]) -> Any:
        return nested_values.rebuild(self._first, tensors)


def cond(
    pred: Any,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    """The result of `true_fn()` or of `false_fn()`, as `pred` decides in each run."""
    if (true_fn is not None and fn1 is not None) or (false_fn is not None and fn2 is not None):
        raise TypeError("fn1 and fn2 are the old names of true_fn and false_fn; give only one pair")
    true_fn = fn1 if true_fn is None else true_fn
    false_fn = fn2 if false_fn is None else false_fn
    nested_values.require_callable(true_fn=true_fn, false_fn=false_fn)
    if isinstance(pred, bool):
        raise TypeError("cond's pred must be a tensor, not a Python bool; use an if statement")
    branches = _Branches("cond", strict)
    results = _engine.cond(pred, branches.flattening(true_fn), branches.flattening(false_fn), name)
    return branches.rebuild(results)


def case(
    pred_fn_pairs: Any,
    default: Any = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = "case",
) -> Any:
    """The result of the first function whose predicate is true, or else of `default`."""
    if isinstance(pred_fn_pairs, OrderedDict):
        pred_fn_pairs = list(pred_fn_pairs.items())
    elif isinstance(pred_fn_pairs, dict):
        pred_fn_pairs = sorted(pred_fn_pairs.items(), key=lambda pair: pair[0].name)
    if not nest.is_nested(pred_fn_pairs) or not all(
        isinstance(pair, (list, tuple)) and len(pair) == 2 for pair in pred_fn_pairs
    ):
        raise TypeError(f"case needs pairs of a predicate and a function, not {pred_fn_pairs!r}")
    functions = [pair[1] for pair in pred_fn_pairs] + ([] if default is None else [default])
    for function in functions:
        nested_values.require_callable(**{"each branch of case": function})
    branches = _Branches("case", strict)
    results = _engine.cases(
        [pair[0] for pair in pred_fn_pairs],
        [branches.flattening(function) for function in functions],
        bool(exclusive),
        name,
    )
    return branches.rebuild(results)


def _case_helper(
    cond_fn: Any,
    pred_fn_pairs: Any,
    default: Any,
    exclusive: bool,
    name: str | None,
    allow_python_preds: bool = False,
) -> Any:
    """As `case`, but nothing is built for a branch that a Python bool rules out."""
    if exclusive or isinstance(pred_fn_pairs, dict):
        return case(pred_fn_pairs, default, exclusive, name=name)
    pairs = []
    for pred, function in pred_fn_pairs:
        if pred is True:
            default = function
            break
        if pred is not False:
            pairs.append((pred, function))
    return case(pairs, default, name=name) if pairs or default is None else default()


def switch_case(
    branch_index: Any, branch_fns: Any, default: Any = None, name: str = "switch_case"
) -> Any:
    """The result of the function numbered `branch_index`, or else of the default or the last."""
    if not isinstance(branch_index, Tensor):
        raise TypeError(f"branch_index must be a tensor, not {branch_index!r}")
    given = list(branch_fns.items() if isinstance(branch_fns, dict) else branch_fns)
    numbered = dict(enumerate(given) if all(map(callable, given)) else given)
    if not given or sorted(numbered) != list(range(len(given))):
        raise ValueError(f"the branches must be numbered from 0 with no gap: {sorted(numbered)}")
    pairs = [(raw.Equal(branch_index, number), numbered[number]) for number in sorted(numbered)]
    return case(pairs, default or pairs[-1][1], name=name)


def switch(data: Any, pred: Any, dtype: Any = None, name: str | None = None) -> Any:
    """`data` as (if false, if true), of which only the one that `pred` picks has a value."""
    with name_scope(name, "Switch", [data, pred]) as scope:
        data = convert_to_tensor(data, dtype, name="data")
        return raw.Switch(data, convert_to_tensor(pred, name="pred"), name=scope)


def merge(inputs: Any, name: str | None = None) -> Any:
    """The one of `inputs` that has a value, and its index."""
    with name_scope(name, "Merge", inputs) as scope:
        return raw.Merge([convert_to_tensor(each) for each in inputs], name=scope)
