"""The private tree imports only downwards. pyproject.toml lists its layers."""

import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PRIVATE = ROOT / "python/suiro/_src"


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_folders_import_only_lower_ones():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_private_module_imports_a_public_one():
    found = [
        f"{file.relative_to(PRIVATE)}: {name}"
        for file in PRIVATE.rglob("*.py")
        for name in imported_by(file)
        if name.partition(".")[0] in ("suiro", "tensorflow")
        and not name.startswith(("suiro._src", "suiro._engine"))
    ]
    assert found == []


def test_the_tables_of_names_import_only_the_registry():
    imported = {name for file in (PRIVATE / "api").glob("*.py") for name in imported_by(file)}
    assert {name.rpartition(".")[0] for name in imported} == {"suiro._src.importing.registry"}
