"""Writes the type stub of the extension. Usage: write_stub.py EXTENSION STUB"""

import re
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from nanobind.stubgen import StubGen


def stub_of(extension: str) -> str:
    spec = spec_from_file_location("suiro._engine", extension)
    assert spec is not None and spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    generator = StubGen(module, include_docstrings=False)
    generator.put(module)
    # Our conversions take and give many types. A checker would allow nothing on an `object`.
    return "from typing import Any\n" + re.sub(r"\bobject\b( \| None)?", "Any", generator.get())


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(stub_of(sys.argv[1]))
