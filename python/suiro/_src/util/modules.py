"""What libraries use to shape their own modules."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType
from typing import Any


class LazyLoader(ModuleType):
    """Stands for the module `name`, which is imported when one of its names is first used."""

    def __init__(
        self,
        local_name: str,
        parent_module_globals: dict[str, Any],
        name: str,
        warning: str | None = None,
    ) -> None:
        super().__init__(name)
        self._local_name, self._parent_module_globals = local_name, parent_module_globals

    def _load(self) -> ModuleType:
        module = self._parent_module_globals[self._local_name] = import_module(self.__name__)
        return module

    def __getattr__(self, item: str) -> Any:
        return getattr(self._load(), item)

    def __dir__(self) -> list[str]:
        return dir(self._load())


def make_all(module_name: str, doc_string_modules: Iterable[ModuleType] | None = None) -> list[str]:
    """Those of a module's names that the docstrings list, each on a line as `@@name`."""
    module = sys.modules[module_name]
    text = "\n".join(each.__doc__ or "" for each in doc_string_modules or [module])
    return [name for name in re.findall(r"^@@(\w+)$", text, re.MULTILINE) if hasattr(module, name)]


def remove_undocumented(
    module_name: str,
    allowed_exception_list: Iterable[str] | None = None,
    doc_string_modules: Iterable[ModuleType] | None = None,
) -> None:
    """Deletes a module's public names, but for those that are allowed or that `make_all` finds."""
    members = vars(sys.modules[module_name])
    kept = {*make_all(module_name, doc_string_modules), *(allowed_exception_list or ())}
    for name in [name for name in members if name not in kept and not name.startswith("_")]:
        del members[name]
