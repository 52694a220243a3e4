"""Reading event files."""

import typing as _typing

from suiro._src.importing import namespace as _namespace
from suiro._src.importing import views as _views

if _typing.TYPE_CHECKING:
    from suiro.python.summary import summary_iterator

_namespace.fill(globals())
_views.add(
    __name__,
    {
        "summary": "summary",
        "writer": "",
        "writer.writer": "summary:FileWriter",
        "writer.writer_cache": "summary:FileWriterCache",
    },
)
