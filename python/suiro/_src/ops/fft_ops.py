"""Fourier transforms along the last one, two or three axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src.framework import Tensor, convert_to_tensor, dtypes, name_scope, raw
from suiro._src.ops import array_ops, math_ops


def _complex(op_type: str) -> Callable[..., Tensor]:
    def transform(input: Any, name: str | None = None) -> Tensor:
        """The discrete Fourier transform of complex numbers, or its inverse."""
        return getattr(raw, op_type)(input, name=name)

    transform.__name__ = transform.__qualname__ = op_type.lower()
    return transform


def _real(op_type: str, axes: int) -> Callable[..., Tensor]:
    is_inverse = op_type.startswith("I")

    def transform(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
        """From real numbers to their frequencies that are not negative, or back."""
        with name_scope(name, op_type.lower(), [input_tensor]) as scope:
            data = convert_to_tensor(
                input_tensor, dtypes.complex64 if is_inverse else dtypes.float32
            )
            if fft_length is None:
                fft_length = array_ops.shape(data)[-axes:]
                if is_inverse:
                    fft_length = array_ops.concat(
                        [fft_length[:-1], math_ops.maximum(2 * fft_length[-1:] - 2, 0)], 0
                    )
            return getattr(raw, op_type)(data, fft_length, name=scope)

    transform.__name__ = transform.__qualname__ = op_type.lower()
    return transform


fft, fft2d, fft3d = _complex("FFT"), _complex("FFT2D"), _complex("FFT3D")
ifft, ifft2d, ifft3d = _complex("IFFT"), _complex("IFFT2D"), _complex("IFFT3D")
rfft, rfft2d, rfft3d = _real("RFFT", 1), _real("RFFT2D", 2), _real("RFFT3D", 3)
irfft, irfft2d, irfft3d = _real("IRFFT", 1), _real("IRFFT2D", 2), _real("IRFFT3D", 3)


def _shifted(x: Any, axes: Any, sign: int) -> Tensor:
    x = convert_to_tensor(x)
    axes = raw.Range(0, raw.Rank(x), 1) if axes is None else raw.Reshape(axes, [-1])
    sizes = raw.GatherV2(raw.Shape(x), axes % raw.Rank(x), 0)
    return raw.Roll(x, sign * (sizes // 2), axes)


def fftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """A spectrum with the zero frequency moved to the middle of `axes`, or of every axis."""
    with name_scope(name, "fftshift", [x]):
        return _shifted(x, axes, 1)


def ifftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """The inverse of `fftshift`."""
    with name_scope(name, "ifftshift", [x]):
        return _shifted(x, axes, -1)
