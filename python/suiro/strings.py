"""Ops on strings."""

import typing as _typing

from suiro import _namespace

if _typing.TYPE_CHECKING:
    from suiro._ops.strings import as_string, length, lower, reduce_join, regex_full_match
    from suiro._ops.strings import regex_replace, split, substr, upper
    from suiro._ops.strings import string_format as format
    from suiro._ops.strings import string_join as join
    from suiro._ops.strings import string_strip as strip
    from suiro._ops.strings import string_to_hash_bucket as to_hash_bucket
    from suiro._ops.strings import string_to_hash_bucket_fast as to_hash_bucket_fast
    from suiro._ops.strings import string_to_number as to_number

_namespace.fill(globals())
