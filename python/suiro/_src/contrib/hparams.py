"""Named hyperparameters."""

from __future__ import annotations

import json
import re
from numbers import Integral, Real
from typing import Any

_ASSIGNMENT = re.compile(
    r"\s*([a-zA-Z][\w.]*)(?:\[(\d+)\])?\s*=\s*(?:\[([^\]]*)\]|([^,\[]*))(?:,|$)"
)
_FLAGS = {"true": True, "True": True, "1": True, "false": False, "False": False, "0": False}


class HParams:
    """Hyperparameters as attributes. Each keeps the type of its first value."""

    def __init__(self, hparam_def: Any = None, model_structure: Any = None, **kwargs: Any) -> None:
        if hparam_def is not None:
            raise NotImplementedError("suiro does not support hparam_def; pass keywords")
        self._kinds: dict[str, tuple[type, bool]] = {}
        self._model_structure = model_structure
        for name, value in kwargs.items():
            self.add_hparam(name, value)

    def add_hparam(self, name: str, value: Any) -> None:
        """Adds a hyperparameter."""
        if getattr(self, name, None) is not None:
            raise ValueError(f"the name {name!r} is taken")
        is_list = isinstance(value, (list, tuple))
        if is_list and not value:
            raise ValueError(f"{name} is an empty list, which has no type")
        self._kinds[name] = type(value[0] if is_list else value), is_list
        setattr(self, name, value)

    def set_hparam(self, name: str, value: Any) -> None:
        """Changes a hyperparameter to a value of its type."""
        kind, is_list = self._kinds[name]
        if isinstance(value, list) != is_list:
            raise ValueError(f"{name} takes {'a list' if is_list else 'one value'}, not {value!r}")
        items = [_converted(name, kind, item) for item in (value if is_list else [value])]
        setattr(self, name, items if is_list else items[0])

    def del_hparam(self, name: str) -> None:
        """Removes a hyperparameter, if it is there."""
        if self._kinds.pop(name, None):
            delattr(self, name)

    def parse(self, values: str) -> HParams:
        """Applies assignments such as "rate=0.1,sizes=[8,4],names[1]=b"."""
        changes: dict[str, Any] = {}
        position, seen = 0, set()
        while position < len(values):
            match = _ASSIGNMENT.match(values, position)
            if not match:
                raise ValueError(f"expected name=value at {values[position:]!r}")
            name, index, items, item = match.groups()
            position = match.end()
            if name not in self._kinds:
                raise ValueError(f"{name!r} is none of {', '.join(self._kinds)}")
            if (name, index) in seen:
                raise ValueError(f"{name} is assigned twice in {values!r}")
            seen.add((name, index))
            texts = [item] if items is None else items.replace(",", " ").split()
            parsed = [_parsed(name, self._kinds[name][0], text) for text in texts]
            if index is not None:
                changes.setdefault(name, list(getattr(self, name)))[int(index)] = parsed[0]
            else:
                changes[name] = parsed[0] if items is None else parsed
        return self.override_from_dict(changes)

    def override_from_dict(self, values_dict: dict[str, Any]) -> HParams:
        """Changes several hyperparameters."""
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    set_from_map = override_from_dict

    def parse_json(self, values_json: str) -> HParams:
        """Applies the assignments in a JSON object."""
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, indent: Any = None, separators: Any = None, sort_keys: bool = False) -> str:
        """The hyperparameters that are not functions, as a JSON object."""
        plain = {name: value for name, value in self.values().items() if not callable(value)}
        return json.dumps(plain, indent=indent, separators=separators, sort_keys=sort_keys)

    def values(self) -> dict[str, Any]:
        """The hyperparameters by name."""
        return {name: getattr(self, name) for name in self._kinds}

    def get(self, key: str, default: Any = None) -> Any:
        """A hyperparameter, or `default` if there is none of that name."""
        return getattr(self, key) if key in self else default

    def get_model_structure(self) -> Any:
        """The `model_structure` given."""
        return self._model_structure

    def set_model_structure(self, model_structure: Any) -> None:
        """Replaces the `model_structure`."""
        self._model_structure = model_structure

    def __contains__(self, key: str) -> bool:
        return key in self._kinds

    def __str__(self) -> str:
        return str(sorted(self.values().items()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"


def _parsed(name: str, kind: type, text: str) -> Any:
    try:
        return _FLAGS[text] if kind is bool else kind(text)
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{name} takes {kind.__name__} values, not {text!r}") from None


def _converted(name: str, kind: type, value: Any) -> Any:
    if kind is type(None):
        return value
    accepted: Any = {int: Integral, float: Real, str: (str, bytes)}.get(kind, kind)
    if not isinstance(value, accepted) or isinstance(value, bool) != (kind is bool):
        raise ValueError(f"{name} takes {kind.__name__} values, not {value!r}")
    return kind(value) if kind in (int, float) else value
