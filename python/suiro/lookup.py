"""Lookup tables."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._lookup import KeyValueTensorInitializer, StaticHashTable, StaticVocabularyTable
    from suiro._lookup import TextFileIndex, TextFileInitializer

_namespace.fill(globals())
