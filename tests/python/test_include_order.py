"""The folders of src/ include only those that docs/architecture.md lists before them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
TABLE = (ROOT / "docs/architecture.md").read_text()
FIRST_CELLS = "".join(re.findall(r"^\|[^|]*\|", TABLE, re.MULTILINE))
ORDER = re.findall(r"`src/(\w+)`", FIRST_CELLS)


def test_the_table_lists_each_folder_once():
    folders = {path.relative_to(ROOT / "src").parts[0] for path in ROOT.glob("src/**/*.cc")}
    assert sorted(ORDER) == sorted(folders)


def test_includes_point_downwards():
    upward = []
    for position, folder in enumerate(ORDER):
        allowed = {*ORDER[: position + 1], "suiro", "tensorflow"}
        for path in (ROOT / "src" / folder).rglob("*"):
            if path.suffix in (".h", ".cc"):
                included = re.findall(r'^\s*#include "([^"/]+)/', path.read_text(), re.MULTILINE)
                upward += [f"{path.relative_to(ROOT)}: {it}" for it in set(included) - allowed]
    assert upward == []


def test_public_headers_include_nothing_private():
    for path in (ROOT / "include/suiro").glob("*.h"):
        assert set(re.findall(r'#include "([^"/]+)/', path.read_text())) <= {"suiro"}, path
