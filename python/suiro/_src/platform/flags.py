"""Command-line flags: absl's, which here are parsed when the first of them is read."""

import sys
from collections.abc import Iterator
from typing import Any

from absl import flags as absl_flags
from absl.flags import *  # noqa: F403

_OLD_KEYWORDS = {"flag_name": "name", "default_value": "default", "docstring": "help"}


class _ParsedOnUse:
    """Stands in for absl's FLAGS."""

    def __getattr__(self, name: str) -> Any:
        if name in absl_flags.FLAGS and not absl_flags.FLAGS.is_parsed():
            self._parse_flags()
        return getattr(absl_flags.FLAGS, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(absl_flags.FLAGS, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(absl_flags.FLAGS, name)

    def __getitem__(self, name: str) -> Any:
        return absl_flags.FLAGS[name]

    def __setitem__(self, name: str, flag: Any) -> None:
        absl_flags.FLAGS[name] = flag

    def __contains__(self, name: str) -> bool:
        return name in absl_flags.FLAGS

    def __iter__(self) -> Iterator[str]:
        return iter(absl_flags.FLAGS)

    def __len__(self) -> int:
        return len(absl_flags.FLAGS)

    def __dir__(self) -> list[str]:
        return dir(absl_flags.FLAGS)

    def __str__(self) -> str:
        return str(absl_flags.FLAGS)

    def __call__(self, argv: Any, known_only: bool = False) -> list[str]:
        return absl_flags.FLAGS(argv, known_only)

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return vars(absl_flags.FLAGS)

    def _parse_flags(self, args: list[str] | None = None) -> list[str]:
        return self(sys.argv if args is None else [sys.argv[0], *args], known_only=True)[1:]


def _with_old_keywords(define: Any) -> Any:
    def function(*args: Any, **kwargs: Any) -> Any:
        return define(*args, **{_OLD_KEYWORDS.get(key, key): kwargs[key] for key in kwargs})

    function.__doc__ = define.__doc__
    return function


absl_flags.disclaim_key_flags()
globals().update(
    {
        f"DEFINE_{kind}": _with_old_keywords(getattr(absl_flags, f"DEFINE_{kind}"))
        for kind in ("string", "boolean", "bool", "float", "integer")
    },
    FLAGS=_ParsedOnUse(),
)


def __dir__() -> list[str]:
    return [*absl_flags.__all__, "FLAGS"]
