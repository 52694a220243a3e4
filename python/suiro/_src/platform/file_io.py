"""Local files and folders, with TensorFlow's names and exception classes."""

from __future__ import annotations

import errno
import os
import shutil
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from suiro import _engine
from suiro._engine import local_path
from suiro._src.framework.errors import InvalidArgumentError, OpError, PermissionDeniedError

FileStatistics = namedtuple("FileStatistics", "length mtime_nsec is_directory")


@contextmanager
def _as_op_error(action: str, path: Any) -> Iterator[None]:
    failure = None
    try:
        yield
    except OSError as error:
        failure = error.errno or errno.EINVAL, action, error.filename or path
    if failure:
        _engine.fail_on_file(*failure)


class GFile:
    """A file that is opened on first use. Text is UTF-8, and sizes and positions count bytes.

    As in TensorFlow, reading has a position of its own, and the first write empties the file unless
    the mode appends.
    """

    def __init__(self, name: Any, mode: str = "r") -> None:
        self.name, self.mode = name, mode
        self._access = mode.replace("b", "")
        if self._access not in ("r", "w", "a", "r+", "w+", "a+"):
            raise InvalidArgumentError(None, None, f"'{mode}' is not a mode such as r, wb or a+")
        self._writes_only = self._access in ("w", "a")
        self._reader: Any = None
        self._writer: Any = None

    def _opened(self, to_write: bool) -> Any:
        if "+" not in self._access and to_write == (self._access == "r"):
            use = "writing" if to_write else "reading"
            raise PermissionDeniedError(None, None, f"'{self.name}' is not open for {use}")
        if to_write:
            self._writer = self._writer or self._open("ab" if "a" in self._access else "wb")
            return self._writer
        self.flush()
        self._reader = self._reader or self._open("rb")
        return self._reader

    def _open(self, mode: str) -> Any:
        with _as_op_error("open", self.name):
            return open(local_path(self.name), mode)

    def _decoded(self, data: bytes) -> Any:
        return data if "b" in self.mode else data.decode()

    def read(self, n: int = -1) -> Any:
        """The next `n` bytes, or all the rest."""
        return self._decoded(self._opened(False).read(n))

    def readline(self) -> Any:
        """The next line, ending in a newline with no carriage return; empty at the end."""
        return self._decoded(self._opened(False).readline().replace(b"\r", b""))

    def readlines(self) -> list[Any]:
        """The remaining lines."""
        return list(self)

    def write(self, file_content: Any) -> None:
        """Writes bytes or text."""
        data = file_content.encode() if isinstance(file_content, str) else file_content
        try:
            self._opened(True).write(data)
        except OSError as error:
            _engine.fail_on_file(error.errno, "write", self.name)

    def seek(self, offset: int | None = None, whence: int = 0, position: int | None = None) -> None:
        """Moves to `offset` from the start (0), from here (1) or from the end (2)."""
        file, offset = self._opened(self._writes_only), position if offset is None else offset
        if whence not in (0, 1, 2):
            raise InvalidArgumentError(None, None, f"whence must be 0, 1 or 2, not {whence!r}")
        try:
            file.seek(offset, whence)
        except (OSError, ValueError):
            message = f"cannot seek in '{self.name}' with offset={offset} and whence={whence}"
            raise InvalidArgumentError(None, None, message) from None

    def tell(self) -> int:
        """The position."""
        return self._opened(self._writes_only).tell()

    def seekable(self) -> bool:
        """True."""
        return True

    def size(self) -> int:
        """The file's length."""
        self.flush()
        return stat(self.name).length

    def flush(self) -> None:
        """Passes what was written to the system."""
        if self._writer is not None:
            with _as_op_error("write", self.name):
                self._writer.flush()

    def close(self) -> None:
        """Closes it. Using it again opens it anew."""
        files, self._reader, self._writer = (self._reader, self._writer), None, None
        for file in filter(None, files):
            with _as_op_error("write", self.name):
                file.close()

    def __iter__(self) -> GFile:
        return self

    def __next__(self) -> Any:
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    next = __next__

    def __enter__(self) -> GFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def exists(path: Any) -> bool:
    """Whether there is such a file or folder."""
    return os.path.exists(local_path(path))


def isdir(path: Any) -> bool:
    """Whether there is such a folder."""
    return os.path.isdir(local_path(path))


def stat(path: Any) -> FileStatistics:
    """The length, the time of the last change, and whether it is a folder."""
    with _as_op_error("examine", path):
        status = os.stat(local_path(path))
    return FileStatistics(status.st_size, status.st_mtime_ns, isdir(path))


def glob(pattern: str | bytes | os.PathLike[str] | Iterable[Any]) -> list[str]:
    """The paths that match a shell pattern, or any of several, whose folder must exist."""
    patterns = [pattern] if isinstance(pattern, (str, bytes, os.PathLike)) else pattern
    return [path for one in patterns for path in _engine.matching_files(one)]


def listdir(path: Any) -> list[str]:
    """The names in a folder."""
    with _as_op_error("list", path):
        return os.listdir(local_path(path))


def walk(
    top: Any, topdown: bool = True, onerror: Callable[[OpError], None] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yields each folder under `top`, with the names of its folders and of its files."""

    def report(error: OSError) -> None:
        try:
            _engine.fail_on_file(error.errno, "list", error.filename)
        except OpError as translated:
            if onerror is not None:
                onerror(translated)

    local = local_path(top)
    head = os.fsdecode(top).removesuffix(local)
    steps = os.walk(local, topdown, report, followlinks=True)
    return ((head + folder, folders, files) for folder, folders, files in steps)


def mkdir(path: Any) -> None:
    """Makes a folder in one that exists, unless it is there."""
    with _as_op_error("make the folder", path):
        if not isdir(path):
            os.mkdir(local_path(path))


def makedirs(path: Any) -> None:
    """Makes a folder and those above it, unless they are there."""
    with _as_op_error("make the folder", path):
        os.makedirs(local_path(path or "."), exist_ok=True)


def remove(path: Any) -> None:
    """Removes a file."""
    with _as_op_error("remove", path):
        os.remove(local_path(path))


def rmtree(path: Any) -> None:
    """Removes a folder with all that it holds, or a file."""
    path = local_path(path)
    with _as_op_error("remove", path):
        if isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            os.remove(path)


def _refuse_to_replace(path: Any, overwrite: bool) -> None:
    if not overwrite and exists(path):
        _engine.fail_on_file(errno.EEXIST, "write, without overwrite=True,", path)


def copy(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Copies a file."""
    _refuse_to_replace(dst, overwrite)
    with _as_op_error("copy", src):
        shutil.copyfile(local_path(src), local_path(dst))


def rename(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Moves a file or a folder."""
    _refuse_to_replace(dst, overwrite)
    with _as_op_error("rename", src):
        os.replace(local_path(src), local_path(dst))
