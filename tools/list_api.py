"""Prints docs/api.md, the page of supported names: `python tools/list_api.py > docs/api.md`."""

import pkgutil
import textwrap
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

UNLISTED = ("suiro.compat.v1", "suiro.app.flags", "suiro.core", "suiro.keras")


def public_modules(name: str) -> Iterator[str]:
    yield name
    for module in pkgutil.iter_modules(getattr(import_module(name), "__path__", ())):
        path = f"{name}.{module.name}"
        if not (module.name.startswith("_") or module.name == "python" or path in UNLISTED):
            yield from public_modules(path)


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
    for name in public_modules("suiro"):
        if names := public_names(import_module(name)):
            title = f"tf{name.removeprefix('suiro')}".replace("tf.horovod", "horovod.tensorflow")
            print(f"\n## {title}\n")
            print(textwrap.fill(", ".join(f"`{each}`" for each in names), 100))


if __name__ == "__main__":
    main()
