"""Ops on strings."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, convert_to_tensor, dtypes, name_scope, raw
from suiro._src.ops import array_ops, basic_ops, range_ops
from suiro._src.ops.arguments import either
from suiro._src.ops.sparse_tensor import SparseTensor


def string_join(inputs: Any, separator: str = "", name: str | None = None) -> Tensor:
    """Joins tensors of one shape, or scalars, element by element."""
    return raw.StringJoin(list(inputs), separator=separator, name=name)


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keep_dims: bool | None = None,
    separator: str = "",
    name: str | None = None,
    reduction_indices: Any = None,
    keepdims: bool | None = None,
) -> Tensor:
    """Joins the strings along `axis`, or all of them."""
    inputs = convert_to_tensor(inputs)
    axis = either(axis=axis, reduction_indices=reduction_indices)
    if axis is None:
        rank = inputs.shape.ndims
        axis = (
            range_ops.range(array_ops.rank(inputs) - 1, -1, -1)
            if rank is None
            else basic_ops.constant(list(range(rank))[::-1], dtypes.int32)
        )
    keep = bool(either(keep_dims=keep_dims, keepdims=keepdims))
    return raw.ReduceJoin(inputs, axis, keep_dims=keep, separator=separator, name=name)


def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Each number or bool as text."""
    return raw.AsString(
        input,
        precision=precision,
        scientific=scientific,
        shortest=shortest,
        width=width,
        fill=fill,
        name=name,
    )


def string_to_number(
    string_tensor: Any = None, out_type: Any = "float32", name: str | None = None, input: Any = None
) -> Tensor:
    """Each string read as a number."""
    return raw.StringToNumber(
        either(string_tensor=string_tensor, input=input), out_type=out_type, name=name
    )


def string_to_hash_bucket(
    string_tensor: Any = None,
    num_buckets: int | None = None,
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """Each string's hash, modulo `num_buckets`."""
    return raw.StringToHashBucket(
        either(string_tensor=string_tensor, input=input), num_buckets=num_buckets, name=name
    )


def string_to_hash_bucket_fast(input: Any, num_buckets: int, name: str | None = None) -> Tensor:
    """Each string's FarmHash fingerprint, modulo `num_buckets`."""
    return raw.StringToHashBucketFast(input, num_buckets=num_buckets, name=name)


def _require_sparse_result(result_type: str) -> None:
    if result_type != "SparseTensor":
        raise NotImplementedError(f"suiro does not support result_type={result_type!r}")


def string_split(
    source: Any,
    sep: Any = None,
    skip_empty: bool = True,
    delimiter: Any = None,
    result_type: str = "SparseTensor",
    name: str | None = None,
) -> SparseTensor:
    """Cuts each string of a vector at any of the bytes in `sep`; if that is empty, into bytes."""
    _require_sparse_result(result_type)
    sep = either(sep=sep, delimiter=delimiter)
    with name_scope(name, "StringSplit", [source]):
        sep = convert_to_tensor(" " if sep is None else sep, dtypes.string)
        return SparseTensor(
            *raw.StringSplit(convert_to_tensor(source, dtypes.string), sep, skip_empty=skip_empty)
        )


def split(
    input: Any = None,
    sep: Any = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: Any = None,
    name: str | None = None,
) -> SparseTensor:
    """Cuts each string of a vector as Python's `split` does."""
    _require_sparse_result(result_type)
    input = either(input=input, source=source)
    with name_scope(name, "StringSplit", [input]):
        return SparseTensor(
            *raw.StringSplitV2(input, "" if sep is None else sep, maxsplit=maxsplit)
        )


def string_strip(input: Any, name: str | None = None) -> Tensor:
    """Each string without the white space at its ends."""
    return raw.StringStrip(input, name=name)


def substr(input: Any, pos: Any, len: Any, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """At most `len` bytes or characters of each string, from `pos` on."""
    return raw.Substr(input, pos, len, unit=unit, name=name)


def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Tensor:
    """Rewrites every match of an RE2 pattern, or only the first."""
    if isinstance(pattern, (str, bytes)) and isinstance(rewrite, (str, bytes)):
        return raw.StaticRegexReplace(
            input, pattern=pattern, rewrite=rewrite, replace_global=replace_global, name=name
        )
    return raw.RegexReplace(input, pattern, rewrite, replace_global=replace_global, name=name)


def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Tensor:
    """Whether the whole of each string matches an RE2 pattern."""
    if isinstance(pattern, (str, bytes)):
        return raw.StaticRegexFullMatch(input, pattern=pattern, name=name)
    return raw.RegexFullMatch(input, pattern, name=name)


def length(input: Any, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """The number of bytes or characters in each string."""
    return raw.StringLength(input, unit=unit, name=name)


def lower(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Each string with its ASCII letters in lower case."""
    return raw.StringLower(input, encoding=encoding, name=name)


def upper(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Each string with its ASCII letters in upper case."""
    return raw.StringUpper(input, encoding=encoding, name=name)


def string_format(
    template: str,
    inputs: Any,
    placeholder: str = "{}",
    summarize: int = 3,
    name: str | None = None,
) -> Tensor:
    """`template`, with a tensor for each `placeholder`, cut to `summarize` items at each end."""
    tensors = list(inputs) if isinstance(inputs, (list, tuple)) else [inputs]
    if template.count(placeholder) != len(tensors):
        raise ValueError(f"{template!r} needs one {placeholder} for each of {len(tensors)} inputs")
    return raw.StringFormat(
        tensors, template=template, placeholder=placeholder, summarize=summarize, name=name
    )
