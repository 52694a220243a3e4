"""Writes api/source_modules.py: which public objects TensorFlow 1.15.5's other modules hold.

Run it with that version's Python, and then `ruff format` on the result.
"""

import json
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

import tensorflow as tf
from record import names_in, public_modules

TABLE = Path(__file__).resolve().parents[3] / "python/suiro/_src/api/source_modules.py"
HEAD = '''"""The public objects that tf.compat.v2 and TensorFlow's source modules hold.

Written by tests/python/names/record_source_modules.py.
"""

from suiro._src.importing.registry import borrow

'''


def public_paths():
    """By an object's id, or a plain value's name. The shortest come first."""
    others = ("tf.compat.v2", "tf.pywrap_tensorflow", "tf.raw_ops")
    modules = [(p, m) for p, m in public_modules("tf", tf) if not p.startswith(others)]
    modules.sort(key=lambda each: each[0].count("."))
    for name in ("framework", "layers", "rnn", "seq2seq", "training", "opt", "lookup", "learn"):
        modules.append((f"tf.contrib.{name}", getattr(tf.contrib, name)))
    paths = defaultdict(list)
    for path, module in modules:
        for name in sorted(names_in(module)):
            value = getattr(module, name, None)
            if name[0] != "_" and not isinstance(value, type(tf)):
                paths[id(value) if is_distinct(value) else (path, name, repr(value))].append(
                    (path, name)
                )
    return paths


def is_distinct(value):
    """Whether being the same object means being the same thing, unlike for a number."""
    return callable(value) or isinstance(value, tf.DType)


def holders():
    for path, module in public_modules("tf.compat.v2", tf.compat.v2):
        if not path.endswith("raw_ops"):
            yield path, module
    for name, module in sorted(sys.modules.items()):
        path = name.replace("tensorflow", "tf", 1)
        parent = sys.modules.get(name.rpartition(".")[0])
        if callable(getattr(parent, name.rpartition(".")[2], None)):  # A function hides it.
            continue
        is_source = path.startswith("tf.python.") or ".python." in path and "tf.contrib" in path
        if is_source and ".api." not in path + "." and "._" not in path:
            yield path, module


def main():
    assert tf.__version__ == "1.15.5"
    paths, held = public_paths(), {}
    for path, module in holders():
        groups = defaultdict(list)
        for name in sorted(names_in(module)):
            value, twin = getattr(module, name, None), (path.replace(".compat.v2", ""), name)
            found = paths.get(id(value) if is_distinct(value) else (*twin, repr(value)))
            if found and name[0] != "_":
                owner, own = min(found, key=lambda each: (each != twin, each[1] != name))
                groups[owner].append(name if own == name else f"{name}={own}")
        # Programs import these even if they then use nothing of them.
        if groups or path.startswith("tf.python."):
            held[path] = "; ".join(f"{key}: {' '.join(names)}" for key, names in groups.items())
    with TABLE.open("w") as file:
        file.write(HEAD)
        for path, text in held.items():
            lines = textwrap.wrap(text, 92, drop_whitespace=False, break_long_words=False) or [""]
            print(f'borrow("{path}",', *map(json.dumps, lines), ")", file=file)


if __name__ == "__main__":
    main()
