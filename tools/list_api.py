"""Prints docs/api.md, the page of supported names: `python tools/list_api.py > docs/api.md`."""

import pkgutil
import textwrap
from importlib import import_module
from types import ModuleType

import suiro

UNLISTED = ("suiro.compat.v1", "suiro.app.flags", "suiro.core", "suiro.python")


def public_names(module: ModuleType) -> list[str]:
    names = [name for name in getattr(module, "__all__", dir(module)) if name[0] != "_"]
    return sorted(name for name in names if not isinstance(getattr(module, name), ModuleType))


def main() -> None:
    print("# Supported names\n")
    print(
        "Written by `tools/list_api.py`. `suiro check PATH` lists what a program uses beyond these."
    )
    print(
        "The paths under `tensorflow.core` and `tensorflow.python`, and `tf.keras`, are left out."
    )
    found = [module.name for module in pkgutil.walk_packages(suiro.__path__, "suiro.")]
    for name in ["suiro", *found]:
        listed = "._" not in name and ".python" not in name and not name.startswith(UNLISTED)
        if listed and (names := public_names(import_module(name))):
            print(f"\n## tf{name.removeprefix('suiro')}\n")
            print(textwrap.fill(", ".join(f"`{each}`" for each in names), 100))


if __name__ == "__main__":
    main()
