"""Command-line flags: absl's, which here are parsed when the first of them is read."""

import sys as _sys
import typing as _typing

from absl import flags as _absl
from absl.flags import *

_OLD_KEYWORDS = {"flag_name": "name", "default_value": "default", "docstring": "help"}


class _ParsedOnUse:
    """Stands in for absl's FLAGS."""

    def __getattr__(self, name: str) -> _typing.Any:
        if name in _absl.FLAGS and not _absl.FLAGS.is_parsed():
            self._parse_flags()
        return getattr(_absl.FLAGS, name)

    def __setattr__(self, name: str, value: _typing.Any) -> None:
        setattr(_absl.FLAGS, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(_absl.FLAGS, name)

    def __getitem__(self, name: str) -> _typing.Any:
        return _absl.FLAGS[name]

    def __setitem__(self, name: str, flag: _typing.Any) -> None:
        _absl.FLAGS[name] = flag

    def __contains__(self, name: str) -> bool:
        return name in _absl.FLAGS

    def __iter__(self) -> _typing.Iterator[str]:
        return iter(_absl.FLAGS)

    def __len__(self) -> int:
        return len(_absl.FLAGS)

    def __dir__(self) -> list[str]:
        return dir(_absl.FLAGS)

    def __str__(self) -> str:
        return str(_absl.FLAGS)

    def __call__(self, argv: _typing.Any, known_only: bool = False) -> list[str]:
        return _absl.FLAGS(argv, known_only)

    @property
    def __dict__(self) -> dict[str, _typing.Any]:  # type: ignore[override]
        return vars(_absl.FLAGS)

    def _parse_flags(self, args: list[str] | None = None) -> list[str]:
        return self(_sys.argv if args is None else [_sys.argv[0], *args], known_only=True)[1:]


def _with_old_keywords(define: _typing.Any) -> _typing.Any:
    def function(*args: _typing.Any, **kwargs: _typing.Any) -> _typing.Any:
        return define(*args, **{_OLD_KEYWORDS.get(key, key): kwargs[key] for key in kwargs})

    function.__doc__ = define.__doc__
    return function


_absl.disclaim_key_flags()
globals().update(
    {
        f"DEFINE_{kind}": _with_old_keywords(getattr(_absl, f"DEFINE_{kind}"))
        for kind in ("string", "boolean", "bool", "float", "integer")
    },
    FLAGS=_ParsedOnUse(),
)
