"""Local files and folders."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._files.gfile import GFile, copy, exists, glob, isdir, listdir, makedirs, mkdir
    from suiro._files.gfile import remove, rename, rmtree, stat, walk

_namespace.fill(globals())
