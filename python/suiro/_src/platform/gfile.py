"""tf.gfile, whose functions and arguments have other names than tf.io.gfile's."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from suiro._src.platform import file_io
from suiro._src.platform.file_io import GFile

FastGFile = Open = GFile


def Exists(filename: Any) -> bool:
    """Whether there is such a file or folder."""
    return file_io.exists(filename)


def IsDirectory(dirname: Any) -> bool:
    """Whether there is such a folder."""
    return file_io.isdir(dirname)


def Stat(filename: Any) -> file_io.FileStatistics:
    """The length, the time of the last change, and whether it is a folder."""
    return file_io.stat(filename)


def Glob(filename: Any) -> list[str]:
    """The paths that match a shell pattern, or any of several."""
    return file_io.glob(filename)


def ListDirectory(dirname: Any) -> list[str]:
    """The names in a folder."""
    return file_io.listdir(dirname)


def Walk(top: Any, in_order: bool = True) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yields each folder under `top`, with the names of its folders and of its files."""
    return file_io.walk(top, in_order)


def MkDir(dirname: Any) -> None:
    """Makes a folder in one that exists, unless it is there."""
    file_io.mkdir(dirname)


def MakeDirs(dirname: Any) -> None:
    """Makes a folder and those above it, unless they are there."""
    file_io.makedirs(dirname)


def Remove(filename: Any) -> None:
    """Removes a file."""
    file_io.remove(filename)


def DeleteRecursively(dirname: Any) -> None:
    """Removes a folder with all that it holds."""
    file_io.rmtree(dirname)


def Copy(oldpath: Any, newpath: Any, overwrite: bool = False) -> None:
    """Copies a file."""
    file_io.copy(oldpath, newpath, overwrite)


def Rename(oldname: Any, newname: Any, overwrite: bool = False) -> None:
    """Moves a file or a folder."""
    file_io.rename(oldname, newname, overwrite)
