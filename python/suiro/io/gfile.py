"""Local files and folders."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.platform.file_io import (
        GFile,
        copy,
        exists,
        glob,
        isdir,
        listdir,
        makedirs,
        mkdir,
    )
    from suiro._src.platform.file_io import remove, rename, rmtree, stat, walk

_namespace.fill(globals())
