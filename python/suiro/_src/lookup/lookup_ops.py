"""Lookup tables, from strings or integers to values."""

from __future__ import annotations

import os
from typing import Any

from suiro._src.framework import (
    GraphKeys,
    Operation,
    Tensor,
    add_to_collection,
    as_dtype,
    convert_to_tensor,
    dtypes,
    init_scope,
    name_scope,
    raw,
)
from suiro._src.lookup.saved_table import SavedTable
from suiro._src.ops import array_ops, indexing_ops, math_ops, range_ops
from suiro._src.ops.sparse_tensor import SparseTensor


class TextFileIndex:
    """What a TextFileInitializer may take from a line, other than a column."""

    WHOLE_LINE = -2
    LINE_NUMBER = -1


class KeyValueTensorInitializer:
    """Fills a table from a vector of keys and one of values."""

    def __init__(
        self,
        keys: Any,
        values: Any,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        with init_scope():
            self._keys = convert_to_tensor(keys, key_dtype, "keys")
            self._values = convert_to_tensor(values, value_dtype, "values")
        self._name = name or "key_value_init"
        self.key_dtype, self.value_dtype = self._keys.dtype, self._values.dtype

    def initialize(self, table: Any) -> Operation:
        """The op that fills `table`."""
        with name_scope(self._name):
            return raw.LookupTableImportV2(table.resource_handle, self._keys, self._values)


class TextFileInitializer:
    """Fills a table from the first `vocab_size` lines of a file, or from all."""

    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
    ) -> None:
        if vocab_size is not None and vocab_size <= 0:
            raise ValueError(f"vocab_size is {vocab_size}, but must be positive")
        self._filename, self._name = filename, name or "text_file_init"
        self._attrs = {
            "key_index": key_index,
            "value_index": value_index,
            "vocab_size": vocab_size,
            "delimiter": delimiter,
        }
        self.key_dtype, self.value_dtype = as_dtype(key_dtype), as_dtype(value_dtype)

    def initialize(self, table: Any) -> Operation:
        """The op that fills `table`."""
        with name_scope(self._name):
            path = convert_to_tensor(self._filename, dtypes.string, "asset_filepath")
            if path is not self._filename:
                add_to_collection(GraphKeys.ASSET_FILEPATHS, path)
            return raw.InitializeTableFromTextFileV2(table.resource_handle, path, **self._attrs)


class _Table:
    def __init__(
        self, op: Any, key_dtype: Any, value_dtype: Any, default_value: Any, name: str, **attrs: Any
    ) -> None:
        self.key_dtype, self.value_dtype = as_dtype(key_dtype), as_dtype(value_dtype)
        with init_scope():
            self.default_value = convert_to_tensor(default_value, self.value_dtype)
            self.resource_handle = op(
                key_dtype=self.key_dtype, value_dtype=self.value_dtype, name=name, **attrs
            )
        self.name = self.resource_handle.op.name.rpartition("/")[2]

    def _tracked(self) -> dict[str, Any]:
        return {}

    def _find(self, keys: Tensor) -> Tensor:
        return raw.LookupTableFindV2(self.resource_handle, keys, self.default_value)

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """The value of each key, or the default. Sparse keys give sparse values."""
        if isinstance(keys, SparseTensor):
            return SparseTensor(keys.indices, self.lookup(keys.values, name), keys.dense_shape)
        keys = convert_to_tensor(keys, preferred_dtype=self.key_dtype)
        if keys.dtype.base_dtype != self.key_dtype:
            raise TypeError(f"the table's keys are {self.key_dtype.name}, not {keys.dtype.name}")
        with name_scope(name, f"{self.name}_Lookup", [keys]):
            return self._find(keys)

    def size(self, name: str | None = None) -> Tensor:
        """The number of keys."""
        return raw.LookupTableSizeV2(self.resource_handle, name=name)

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """The keys and their values, in no particular order."""
        keys, values = raw.LookupTableExportV2(
            self.resource_handle, Tkeys=self.key_dtype, Tvalues=self.value_dtype, name=name
        )
        return keys, values


class StaticHashTable(_Table):
    """A table that is filled once, by its `initializer` or by tables_initializer."""

    def __init__(self, initializer: Any, default_value: Any, name: str | None = None) -> None:
        super().__init__(
            raw.HashTableV2,
            initializer.key_dtype,
            initializer.value_dtype,
            default_value,
            name or "hash_table",
            shared_name=self._shared_name(),
        )
        with init_scope():
            self.initializer = self.init = initializer.initialize(self)
        add_to_collection(GraphKeys.TABLE_INITIALIZERS, self.initializer)

    def _shared_name(self) -> str:
        """The name by which a server's sessions share the table, and no other graph's has it."""
        return f"hash_table_{os.urandom(16).hex()}"


class HashTable(StaticHashTable):
    """StaticHashTable, with its older arguments."""

    def __init__(
        self,
        initializer: Any,
        default_value: Any,
        shared_name: str | None = None,
        name: str | None = None,
    ) -> None:
        self._given_name = shared_name or ""
        super().__init__(initializer, default_value, name or shared_name)

    def _shared_name(self) -> str:
        return self._given_name


class StaticVocabularyTable(StaticHashTable):
    """Maps keys to ids, and hashes an unknown key to one of the next `num_oov_buckets` ids."""

    def __init__(
        self,
        initializer: Any,
        num_oov_buckets: int,
        lookup_key_dtype: Any = None,
        name: str | None = None,
    ) -> None:
        if num_oov_buckets <= 0:
            raise ValueError(f"num_oov_buckets is {num_oov_buckets}, but must be positive")
        super().__init__(initializer, -1, name)
        self._buckets = num_oov_buckets

    def _find(self, keys: Tensor) -> Tensor:
        ids = super()._find(keys)
        text = keys if self.key_dtype == dtypes.string else raw.AsString(keys)
        buckets = raw.StringToHashBucketFast(text, num_buckets=self._buckets) + super().size()
        return indexing_ops.where(math_ops.equal(ids, -1), buckets, ids)

    def size(self, name: str | None = None) -> Tensor:
        """The number of ids, the buckets included."""
        return math_ops.add(super().size(name), self._buckets)


class MutableHashTable(_Table):
    """A table that starts empty and can change. Its values have the default's shape.

    A Saver stores it unless `checkpoint` is false.
    """

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        name: str = "MutableHashTable",
        checkpoint: bool = True,
    ) -> None:
        with init_scope():
            default = convert_to_tensor(default_value, value_dtype)
        is_scalar = default.shape.ndims == 0
        super().__init__(
            raw.MutableHashTableV2 if is_scalar else raw.MutableHashTableOfTensorsV2,
            key_dtype,
            value_dtype,
            default,
            name,
            use_node_name_sharing=bool(checkpoint),
            **({} if is_scalar else {"value_shape": default.shape}),
        )
        self._saved_table = SavedTable(name or self.name, self.resource_handle)
        if checkpoint:
            with init_scope(), name_scope(f"{self.name}_lookup_table_export_values"):
                self.export()
            add_to_collection(GraphKeys.SAVEABLE_OBJECTS, self._saved_table)

    def insert(self, keys: Any, values: Any, name: str | None = None) -> Operation:
        """An op that sets the values of `keys`."""
        pairs = convert_to_tensor(keys, self.key_dtype), convert_to_tensor(values, self.value_dtype)
        return raw.LookupTableInsertV2(self.resource_handle, *pairs, name=name)

    def remove(self, keys: Any, name: str | None = None) -> Operation:
        """An op that removes those of `keys` that are present."""
        return raw.LookupTableRemoveV2(
            self.resource_handle, convert_to_tensor(keys, self.key_dtype), name=name
        )


def _id_table(
    initializer: Any, buckets: int, default: int, hasher_spec: Any, name: str | None
) -> StaticHashTable:
    if hasher_spec is not None:
        raise NotImplementedError("suiro does not support a hasher_spec")
    if buckets:
        return StaticVocabularyTable(initializer, buckets, name=name)
    return StaticHashTable(initializer, default, name)


def _with_ids(mapping: Any, dtype: Any) -> tuple[Tensor, Tensor]:
    with init_scope():
        items = convert_to_tensor(mapping, dtype)
        return items, range_ops.range(array_ops.size(items, out_type=dtypes.int64))


def index_table_from_tensor(
    mapping: Any,
    num_oov_buckets: int = 0,
    default_value: int = -1,
    hasher_spec: Any = None,
    dtype: Any = "string",
    name: str | None = None,
) -> StaticHashTable:
    """A table from each item of a vector to its place there."""
    return _id_table(
        KeyValueTensorInitializer(*_with_ids(mapping, dtype)),
        num_oov_buckets,
        default_value,
        hasher_spec,
        name,
    )


def index_to_string_table_from_tensor(
    mapping: Any, default_value: str = "UNK", name: str | None = None
) -> StaticHashTable:
    """A table from each place in a vector to the string there."""
    words, ids = _with_ids(mapping, dtypes.string)
    return StaticHashTable(KeyValueTensorInitializer(ids, words), default_value, name)


def index_table_from_file(
    vocabulary_file: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    hasher_spec: Any = None,
    key_dtype: Any = "string",
    name: str | None = None,
    key_column_index: int = TextFileIndex.WHOLE_LINE,
    value_column_index: int = TextFileIndex.LINE_NUMBER,
    delimiter: str = "\t",
) -> StaticHashTable:
    """A table from each line of a file to its number."""
    lines = TextFileInitializer(
        vocabulary_file,
        key_dtype,
        key_column_index,
        dtypes.int64,
        value_column_index,
        vocab_size,
        delimiter,
    )
    return _id_table(lines, num_oov_buckets, default_value, hasher_spec, name)


def index_to_string_table_from_file(
    vocabulary_file: Any,
    vocab_size: int | None = None,
    default_value: str = "UNK",
    name: str | None = None,
    key_column_index: int = TextFileIndex.LINE_NUMBER,
    value_column_index: int = TextFileIndex.WHOLE_LINE,
    delimiter: str = "\t",
) -> StaticHashTable:
    """A table from each line's number in a file to that line."""
    lines = TextFileInitializer(
        vocabulary_file,
        dtypes.int64,
        key_column_index,
        dtypes.string,
        value_column_index,
        vocab_size,
        delimiter,
    )
    return StaticHashTable(lines, default_value, name)
