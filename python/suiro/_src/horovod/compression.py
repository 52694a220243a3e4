"""How tensors are shrunk for an allreduce."""

from __future__ import annotations

from typing import Any

from suiro._src.framework.dtypes import float16
from suiro._src.ops.cast_ops import cast


class Compressor:
    """The base of a program's own compressors."""

    @staticmethod
    def compress(tensor: Any) -> tuple[Any, Any]:
        """What to reduce in place of `tensor`, and a context for `decompress`."""
        raise NotImplementedError("a Compressor must define compress")

    @staticmethod
    def decompress(tensor: Any, ctx: Any) -> Any:
        """The inverse of `compress`."""
        raise NotImplementedError("a Compressor must define decompress")


class NoneCompressor(Compressor):
    """Changes nothing."""

    @staticmethod
    def compress(tensor: Any) -> tuple[Any, Any]:
        return tensor, None

    @staticmethod
    def decompress(tensor: Any, ctx: Any) -> Any:
        return tensor


class FP16Compressor(Compressor):
    """Sends reals as float16. An allreduce does that itself, without these methods' nodes."""

    @staticmethod
    def compress(tensor: Any) -> tuple[Any, Any]:
        return cast(tensor, float16) if tensor.dtype.is_floating else tensor, tensor.dtype

    @staticmethod
    def decompress(tensor: Any, ctx: Any) -> Any:
        return cast(tensor, ctx) if ctx.is_floating else tensor


class Compression:
    """The compressors that are built in."""

    none = NoneCompressor
    fp16 = FP16Compressor
