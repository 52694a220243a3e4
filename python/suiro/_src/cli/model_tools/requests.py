"""The requests of TensorFlow Serving's REST API."""

from __future__ import annotations

from typing import Any

from suiro._src import proto
from suiro._src.cli.model_tools.text import Mistake, note

_FORMS = ("instances", "inputs", "examples")


def opened(value: Any, source: str) -> tuple[str, Any]:
    """The signature that a request names, if any, and its data. Other JSON is all data."""
    if not isinstance(value, dict):
        return "", value
    signature = value.get("signature_name", "")
    if not isinstance(signature, str):
        raise Mistake(f"the signature_name in '{source}' is {signature!r}, which is no string")
    members = {key: item for key, item in value.items() if key != "signature_name"}
    forms = [form for form in _FORMS if _is_form(form, members)]
    if not forms:
        return signature, members
    if others := sorted((members.keys() & _FORMS) - {forms[0]}):
        raise Mistake(f"the request '{source}' has both '{forms[0]}' and '{others[0]}'; keep one")
    data = members.pop(forms[0])
    if forms[0] == "examples":
        context = members.pop("context", {})
        if not isinstance(context, dict):
            raise Mistake(f"the context in '{source}' is no object of features")
        data = [_serialized({**context, **example}, source) for example in data]
    if members:
        note(f"a request has no {', '.join(members)}, so that part of '{source}' is not used")
    return signature, data


def _is_form(form: str, members: dict[str, Any]) -> bool:
    """Models have inputs called "inputs" and "examples" too, which may be given by name."""
    value = members.get(form)
    if form == "inputs":
        return isinstance(value, dict)
    if not isinstance(value, list):
        return False
    return form == "instances" or all(isinstance(example, dict) for example in value)


def _serialized(features: dict[str, Any], source: str) -> bytes:
    example = proto.Example()
    for name, given in features.items():
        values = given if isinstance(given, list) else [given]
        kinds, feature = set(map(type, values)), example.features.feature[name]
        if not values:
            continue
        if kinds <= {str, bytes}:
            feature.bytes_list.value.extend(v.encode() if type(v) is str else v for v in values)
        elif kinds == {int} and all(-(2**63) <= value < 2**63 for value in values):
            feature.int64_list.value.extend(values)
        elif kinds <= {int, float}:
            feature.float_list.value.extend(values)
        else:
            raise Mistake(
                f"the feature '{name}' in '{source}' is {repr(given)[:60]}; a feature is a number, "
                "a string, or a list of either"
            )
    return example.SerializeToString()
