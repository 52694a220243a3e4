"""Prints docs/api.md, the page of supported names: `python tools/list_api.py > docs/api.md`."""

import textwrap
from importlib import import_module

from suiro._src.importing import registry


def is_listed(path: str) -> bool:
    is_source_tree = "python" in path.split(".") or path.startswith(("tf.core.", "tf.compat.v2"))
    return not (is_source_tree or registry.declaration(path).same_as)


def names_in(path: str) -> list[str]:
    names = import_module(registry.module_name(path)).__all__
    return [name for name in names if name not in registry.submodules(path)]


def main() -> None:
    print("# Supported names\n")
    print(
        "Written by `tools/list_api.py`. `suiro check PATH` lists what a program uses beyond these."
    )
    print("The paths under `tensorflow.compat.v2`, `.core` and `.python` are left out.")
    for path in sorted(filter(is_listed, registry.declarations())):
        if names := names_in(path):
            print(f"\n## {registry.shown(path)}\n")
            print(textwrap.fill(", ".join(f"`{each}`" for each in names), 100))


if __name__ == "__main__":
    main()
