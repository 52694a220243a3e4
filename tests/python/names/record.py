"""Records the names in each of TensorFlow 1.15.5's modules. Run it with that version's Python."""

import importlib
import json
import lzma
import pkgutil
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import tensorflow as tf

SOURCE_TREES = ("contrib", "core", "python")


def names_in(module):
    return {name for name in dir(module) if not name.startswith("__")}


def public_modules(path, module):
    yield path, module
    for name in sorted(names_in(module) - {*SOURCE_TREES, "compiler", "examples", "tools"}):
        value = getattr(module, name, None)
        is_ours = isinstance(value, ModuleType) and value.__name__.startswith("tensorflow")
        if is_ours and name[0] != "_" and name not in ("v1", *path.split(".")[:-1]):
            yield from public_modules(f"{path}.{name}", value)


def source_modules(path):
    """Some parts need hardware or libraries that are absent."""
    with suppress(Exception):
        module = importlib.import_module(path.replace("tf", "tensorflow", 1))
        yield path, module
        for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
            if not child.name.endswith("_test") and child.name not in ("api", "__main__", "setup"):
                yield from source_modules(f"{path}.{child.name}")


def modules_held_by_contrib(modules):
    """Those that are reached as attributes, such as tf.contrib.slim.learning."""
    for path, module in modules.items():
        if path.startswith("tf.contrib") and path.count(".") <= 2:
            for name in names_in(module):
                value = getattr(module, name, None)
                if isinstance(value, ModuleType) and value.__name__.startswith("tensorflow"):
                    yield f"{path}.{name}", value


def main():
    assert tf.__version__ == "1.15.5"
    # Importing some of the source modules takes names away from the public ones.
    names = {path: names_in(module) for path, module in public_modules("tf", tf)}
    modules = {}
    for tree in SOURCE_TREES:
        modules.update(source_modules(f"tf.{tree}"))
    modules.update(list(modules_held_by_contrib(modules)))
    names.update({path: names_in(module) for path, module in modules.items()})
    for path in names:
        parent, _, child = path.rpartition(".")
        if parent:
            names[parent].add(child)
    text = json.dumps({path: " ".join(sorted(names[path])) for path in sorted(names)}, indent=0)
    Path(__file__).with_name("tensorflow_1_15.json.xz").write_bytes(lzma.compress(text.encode()))
    print(len(names), "modules", file=sys.stderr)


if __name__ == "__main__":
    main()
