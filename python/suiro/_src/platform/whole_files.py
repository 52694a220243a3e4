"""Reading and writing a whole file at once."""

from __future__ import annotations

import uuid
from typing import Any

from suiro._src.platform import file_io
from suiro._src.util.compat import as_str_any


def read_file_to_string(filename: Any, binary_mode: bool = False) -> Any:
    """The contents, as bytes if `binary_mode`."""
    with file_io.GFile(filename, "rb" if binary_mode else "r") as file:
        return file.read()


def write_string_to_file(filename: Any, file_content: str | bytes) -> None:
    """Replaces the contents."""
    with file_io.GFile(filename, "w") as file:
        file.write(file_content)


def atomic_write_string_to_file(
    filename: Any, contents: str | bytes, overwrite: bool = True
) -> None:
    """Replaces the contents so that no reader sees only a part."""
    draft = f"{as_str_any(filename)}.tmp{uuid.uuid4().hex}"
    write_string_to_file(draft, contents)
    try:
        file_io.rename(draft, filename, overwrite)
    finally:
        if file_io.exists(draft):
            file_io.remove(draft)
