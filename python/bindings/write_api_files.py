"""Writes the public modules' type stubs and index. Usage: write_api_files.py STUBS INDEX"""

import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from suiro._src.importing import registry


def stub_of(path: str) -> str:
    declaration = registry.declaration(path)
    if declaration.same_as:
        return f"from {registry.module_name(declaration.same_as)} import *\n"
    members, submodules = registry.members(path), registry.submodules(path)
    lines = [repr(declaration.doc)] if declaration.doc else []
    for name, (source, member) in sorted(members.items()):
        lines.append(f"from {registry.PACKAGE}.{source} import {member} as {name}")
    for name, own_path in sorted(submodules.items()):
        lines.append(f"import {registry.module_name(own_path)} as {name}")
    if declaration.forwards_to:
        lines.append(f"from {registry.PACKAGE}.{declaration.forwards_to} import *")
        lines += ["from typing import Any", "def __getattr__(name: str) -> Any: ..."]
    else:
        lines.append(f"__all__ = {sorted([*members, *submodules])}")
    return "\n".join(lines) + "\n"


def write_stubs(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for path, declaration in registry.declarations().items():
        stem = folder.joinpath(*path.split(".")[1:])
        file = stem / "__init__.pyi" if declaration.children else stem.with_suffix(".pyi")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(stub_of(path), encoding="utf-8")
    if folder.name.endswith("-stubs"):
        (folder / "py.typed").write_text("partial\n")  # PEP 561: the rest is in the package.


if __name__ == "__main__":
    write_stubs(Path(sys.argv[1]))
    draft = Path(sys.argv[2] + ".tmp")  # A program may be starting.
    draft.write_bytes(registry.index())
    draft.replace(sys.argv[2])
