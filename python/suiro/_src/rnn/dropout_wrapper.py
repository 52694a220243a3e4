"""Dropout on a cell's input, state and output."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any

from suiro._src.framework import Tensor, convert_to_tensor, get_static_value, name_scope
from suiro._src.ops import array_ops, math_ops, nn_ops, random_ops, unary_ops
from suiro._src.rnn.base import LSTMStateTuple, static_shape
from suiro._src.rnn.wrappers import Wrapper
from suiro._src.util import nest as nest_lib


class DropoutWrapper(Wrapper):
    """Applies dropout around a cell. An LSTM's memory `c` is never dropped by default.

    With `variational_recurrent`, one mask serves every step and example of a run.
    """

    def __init__(
        self,
        cell: Any,
        input_keep_prob: Any = 1.0,
        output_keep_prob: Any = 1.0,
        state_keep_prob: Any = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: Any = None,
        seed: int | None = None,
        dropout_state_filter_visitor: Callable[[Any], Any] | None = None,
    ) -> None:
        super().__init__(cell)
        self._state_filter = dropout_state_filter_visitor or _default_state_filter
        if not callable(self._state_filter):
            raise TypeError(f"dropout_state_filter_visitor is {self._state_filter!r}, not callable")
        given = {"input": input_keep_prob, "state": state_keep_prob, "output": output_keep_prob}
        with name_scope("DropoutWrapperInit"):
            self._keep = {site: _probability(site, value) for site, value in given.items()}
        self._seed = seed
        self._noise: dict[str, list[Any]] = {}
        if variational_recurrent:
            if dtype is None or (self._drops("input") and input_size is None):
                raise ValueError("variational_recurrent needs dtype, and input_size to drop inputs")
            if self._drops("input"):
                self._add_noise("input", input_size, dtype)
            self._add_noise("state", cell.state_size, dtype)
            self._add_noise("output", cell.output_size, dtype)

    @property
    def wrapped_cell(self) -> Any:
        return self.cell

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        output, state = self.cell(self._drop("input", inputs), state, scope=scope)
        state = self._drop("state", state)
        return self._drop("output", output), state

    def _drops(self, site: str) -> bool:
        return not isinstance(self._keep[site], float) or self._keep[site] < 1

    def _seed_of(self, site: str, index: int) -> int | None:
        """TensorFlow's derivation, so that a seed gives the same masks."""
        if self._seed is None:
            return None
        digest = hashlib.md5(f"{self._seed}{site}_{index}".encode()).digest()
        return int.from_bytes(digest[:4], "big") & 0x7FFFFFFF

    def _add_noise(self, site: str, sizes: Any, dtype: Any) -> None:
        self._noise[site] = [
            random_ops.random_uniform(
                array_ops.concat([[1], static_shape(size).as_list()], 0),
                dtype=dtype,
                seed=self._seed_of(site, index),
            )
            for index, size in enumerate(nest_lib.flatten(sizes))
        ]

    def _drop(self, site: str, values: Any) -> Any:
        if not self._drops(site):
            return values
        keep, leaves = self._keep[site], nest_lib.flatten(values)
        chosen = _choices(self._state_filter, values) if site == "state" else [True] * len(leaves)
        for index, leaf in enumerate(leaves):
            if chosen[index] and self._noise:
                mask = unary_ops.floor(keep + self._noise[site][index])
                leaves[index] = math_ops.div(leaf, keep) * mask
                leaves[index].set_shape(leaf.shape)
            elif chosen[index]:
                seed = self._seed_of(site, index)
                leaves[index] = nn_ops.dropout(leaf, rate=1.0 - keep, seed=seed)
        return nest_lib.pack_sequence_as(values, leaves)


def _probability(site: str, given: Any) -> Any:
    """A float where the value is already known, and otherwise a tensor."""
    tensor = convert_to_tensor(given)
    value = get_static_value(tensor)
    if value is None:
        return tensor
    if not 0 <= value <= 1:
        raise ValueError(f"{site}_keep_prob is {value}; it must be between 0 and 1")
    return float(value)


def _default_state_filter(state: Any) -> Any:
    if isinstance(state, LSTMStateTuple):
        return LSTMStateTuple(c=False, h=True)
    return isinstance(state, Tensor) or nest_lib.is_nested(state)


def _choices(visit: Callable[[Any], Any], state: Any) -> list[bool]:
    """Whether to drop each leaf. `visit` answers for a whole nest, or for each of its parts."""
    answer = visit(state)
    if not nest_lib.is_nested(state):
        return [bool(answer)]
    parts = _parts(state)
    answers = _parts(answer) if nest_lib.is_nested(answer) else [answer] * len(parts)
    if len(answers) != len(parts):
        raise ValueError(f"dropout_state_filter_visitor gave {answer} for the state {state}")
    return [
        choice
        for part, descend in zip(parts, answers)
        for choice in (_choices(visit, part) if descend else [False] * len(nest_lib.flatten(part)))
    ]


def _parts(nest: Any) -> list[Any]:
    return [nest[key] for key in sorted(nest)] if isinstance(nest, dict) else list(nest)
