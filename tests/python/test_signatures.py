"""Every call that suits one of TensorFlow 1.15.5's signatures suits suiro's."""

import inspect
import json
import lzma
from functools import reduce
from pathlib import Path

import suiro as tf

NAMES = Path(__file__).with_name("names")


def difference(theirs, signature):
    """What a caller would trip over, or None."""
    ours = signature.parameters
    kinds = {each.kind for each in ours.values()}
    ordered = [name for name, each in ours.items() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    names = [word.rstrip("=") for word in theirs]
    for place, (name, word) in enumerate(zip(names, theirs)):
        if name not in ours and inspect.Parameter.VAR_KEYWORD not in kinds:
            return f"lacks {name}"
        is_gathered = place >= len(ordered) and inspect.Parameter.VAR_POSITIONAL in kinds
        if not is_gathered and ordered[place : place + 1] != [name]:
            return f"does not take {name} in place {place}"
        if word != name and name in ours and ours[name].default is inspect.Parameter.empty:
            return f"requires {name}"
    extra = [name for name in ordered if name not in names]
    required = [name for name in extra if ours[name].default is inspect.Parameter.empty]
    return f"requires {required[0]}" if required else None


def differences():
    recorded = json.loads(lzma.decompress((NAMES / "signatures_1_15.json.xz").read_bytes()))
    for path, words in recorded.items():
        try:
            signature = inspect.signature(reduce(getattr, path.split(".")[1:], tf))
        except (AttributeError, ValueError):  # A name that suiro lacks, or a class of the engine's.
            continue
        if found := difference(words.split(), signature):
            yield f"{path} {found}"


def test_signatures_differ_only_where_listed():
    lines = (NAMES / "other_signatures.txt").read_text().splitlines()
    assert sorted(differences()) == sorted(line for line in lines if not line.startswith("#"))
