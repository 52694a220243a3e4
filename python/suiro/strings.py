"""Ops on strings."""

import typing as _typing

from suiro._src.importing import namespace as _namespace

if _typing.TYPE_CHECKING:
    from suiro._src.ops.string_ops import as_string, length, lower, reduce_join, regex_full_match
    from suiro._src.ops.string_ops import regex_replace, split, substr, upper
    from suiro._src.ops.string_ops import string_format as format
    from suiro._src.ops.string_ops import string_join as join
    from suiro._src.ops.string_ops import string_strip as strip
    from suiro._src.ops.string_ops import string_to_hash_bucket as to_hash_bucket
    from suiro._src.ops.string_ops import string_to_hash_bucket_fast as to_hash_bucket_fast
    from suiro._src.ops.string_ops import string_to_number as to_number

_namespace.fill(globals())
