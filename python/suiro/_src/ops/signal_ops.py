"""Framing signals, and their short-time spectra."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.framework import (
    Tensor,
    as_dtype,
    convert_to_tensor,
    dtypes,
    get_static_value,
    name_scope,
    raw,
)
from suiro._src.ops import (
    array_ops,
    basic_ops,
    cast_ops,
    fft_ops,
    indexing_ops,
    math_ops,
    matmul_ops,
    range_ops,
    reduction_ops,
    segment_ops,
    unary_ops,
)

# Up to this length a matrix product is faster than an FFT.
_LONGEST_DCT_MATRIX = 256


def _raised_cosine(length: Any, periodic: Any, dtype: Any, mean: float) -> Tensor:
    if not as_dtype(dtype).is_floating:
        raise ValueError(f"a window must be floating-point, not {as_dtype(dtype).name}")
    length = convert_to_tensor(length, dtypes.int32)
    # A periodic window of odd length is symmetric all the same.
    period = length - 1 + cast_ops.cast(periodic, dtypes.int32) * (1 - length % 2)
    angles = (
        math.tau
        * cast_ops.cast(range_ops.range(length), dtype)
        / cast_ops.cast(math_ops.maximum(period, 1), dtype)
    )
    window = mean - (1 - mean) * unary_ops.cos(angles)
    return indexing_ops.where_v2(math_ops.equal(length, 1), array_ops.ones_like(window), window)


def hann_window(
    window_length: Any, periodic: Any = True, dtype: Any = "float32", name: str | None = None
) -> Tensor:
    """A raised cosine that falls to zero."""
    with name_scope(name, "hann_window", [window_length]):
        return _raised_cosine(window_length, periodic, dtype, 0.5)


def hamming_window(
    window_length: Any, periodic: Any = True, dtype: Any = "float32", name: str | None = None
) -> Tensor:
    """A raised cosine that falls to 0.08."""
    with name_scope(name, "hamming_window", [window_length]):
        return _raised_cosine(window_length, periodic, dtype, 0.54)


def _frame_places(count: Any, length: Any, step: Any) -> Tensor:
    return range_ops.range(count)[:, None] * step + range_ops.range(length)


def _extended(x: Tensor, axis: Any, extra: Any, value: Any = 0) -> Tensor:
    """`x` with `extra` more values at the end of `axis`."""
    rank = array_ops.rank(x) if x.shape.ndims is None else x.shape.ndims
    ends = array_ops.one_hot(axis % rank, rank, dtype=dtypes.int32) * extra
    padded = array_ops.pad(
        x, array_ops.stack([array_ops.zeros_like(ends), ends], 1), constant_values=value
    )
    if x.shape.ndims is not None and isinstance(axis, int):
        sizes, added = x.shape.as_list(), get_static_value(extra)
        sizes[axis] = None if sizes[axis] is None or added is None else sizes[axis] + int(added)
        padded.set_shape(sizes)
    return padded


def _gather_frames(signal: Tensor, count: Any, length: Any, step: Any, axis: Any) -> Tensor:
    """Copies the longest runs that all frames are made of, where those are known."""
    sizes = signal.shape.as_list() if signal.shape.ndims else []
    is_plain = all(isinstance(value, int) for value in (length, step, axis))
    if not (is_plain and sizes and axis in (-1, len(sizes) - 1) and length > 0 and step > 0):
        return indexing_ops.gather(signal, _frame_places(count, length, step), axis=axis)
    run, shape = math.gcd(length, step), array_ops.shape(signal)
    runs = shape[-1] // run
    pieces = array_ops.reshape(
        signal[..., : runs * run], array_ops.concat([shape[:-1], [runs, run]], 0)
    )
    places = _frame_places(count, length // run, step // run)
    frames = indexing_ops.gather(pieces, places, axis=len(sizes) - 1)
    frames = array_ops.reshape(frames, array_ops.concat([shape[:-1], [count, length]], 0))
    frames.set_shape([*sizes[:-1], None, length])
    return frames


def frame(
    signal: Any,
    frame_length: Any,
    frame_step: Any,
    pad_end: bool = False,
    pad_value: Any = 0,
    axis: Any = -1,
    name: str | None = None,
) -> Tensor:
    """`signal` with `axis` replaced by two: a frame every `frame_step` values, and its values."""
    with name_scope(name, "frame", [signal, frame_length, frame_step]):
        signal = convert_to_tensor(signal, name="signal")
        size = array_ops.shape(signal)[axis]
        if pad_end:
            count = (size + frame_step - 1) // frame_step
            extra = math_ops.maximum(0, frame_length + frame_step * (count - 1) - size)
            signal = _extended(signal, axis, extra, pad_value)
        else:
            count = math_ops.maximum(0, 1 + (size - frame_length) // frame_step)
        return _gather_frames(signal, count, frame_length, frame_step, axis)


def overlap_and_add(signal: Any, frame_step: Any, name: str | None = None) -> Tensor:
    """The sum of the frames in the last two axes, each `frame_step` after the one before."""
    with name_scope(name, "overlap_and_add", [signal, frame_step]):
        signal = convert_to_tensor(signal, name="signal")
        signal.shape.with_rank_at_least(2)
        shape = array_ops.shape(signal)
        count, length = shape[-2], shape[-1]
        total = length + frame_step * (count - 1)
        columns = array_ops.transpose(
            array_ops.reshape(signal, [reduction_ops.reduce_prod(shape[:-2]), count * length])
        )
        places = array_ops.reshape(_frame_places(count, length, frame_step), [-1])
        sums = array_ops.transpose(segment_ops.unsorted_segment_sum(columns, places, total))
        return array_ops.reshape(sums, array_ops.concat([shape[:-2], [total]], 0))


def _fft_length(given: Any, frame_length: Any) -> Any:
    if given is not None:
        return given
    if (known := get_static_value(frame_length)) is not None:
        return 1 << (int(known) - 1).bit_length()
    powers = basic_ops.constant([1 << bit for bit in range(31)])
    return powers[reduction_ops.reduce_sum(cast_ops.cast(powers < frame_length, dtypes.int32))]


def stft(
    signals: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Any = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    """The real FFT of each windowed frame. Its length defaults to the next power of two."""
    with name_scope(name, "stft", [signals, frame_length, frame_step]):
        frames = frame(signals, frame_length, frame_step, pad_end)
        if window_fn is not None:
            frames *= window_fn(frame_length, dtype=frames.dtype)
        return fft_ops.rfft(frames, [_fft_length(fft_length, frame_length)])


def inverse_stft(
    stfts: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Any = hann_window,
    name: str | None = None,
) -> Tensor:
    """The overlapped sum of the windowed inverse FFTs."""
    with name_scope(name, "inverse_stft", [stfts]):
        size = _fft_length(fft_length, frame_length)
        frames = fft_ops.irfft(stfts, [size])[..., :frame_length]
        frames = _extended(frames, -1, math_ops.maximum(0, frame_length - size))
        if window_fn is not None:
            frames *= window_fn(frame_length, dtype=frames.dtype)
        return overlap_and_add(frames, frame_step)


def inverse_stft_window_fn(
    frame_step: Any, forward_window_fn: Any = hann_window, name: str | None = None
) -> Callable[..., Tensor]:
    """The window function with which `inverse_stft` undoes an `stft`."""

    def window_fn(frame_length: Any, dtype: Any) -> Tensor:
        with name_scope(name, "inverse_stft_window_fn"):
            forward = forward_window_fn(frame_length, dtype=dtype)
            phases = range_ops.range(frame_length) % frame_step
            energy = segment_ops.unsorted_segment_sum(unary_ops.square(forward), phases, frame_step)
            return forward / indexing_ops.gather(energy, phases)

    return window_fn


def linear_to_mel_weight_matrix(
    num_mel_bins: int = 20,
    num_spectrogram_bins: Any = 129,
    sample_rate: Any = 8000,
    lower_edge_hertz: float = 125.0,
    upper_edge_hertz: float = 3800.0,
    dtype: Any = "float32",
    name: str | None = None,
) -> Tensor:
    """The matrix whose columns are triangular bands, evenly spaced on the mel scale."""
    if num_mel_bins <= 0 or not 0 <= lower_edge_hertz < upper_edge_hertz <= sample_rate / 2:
        raise ValueError(
            f"cannot fit {num_mel_bins} bands from {lower_edge_hertz} Hz to {upper_edge_hertz} Hz "
            f"at a sample rate of {sample_rate}"
        )
    with name_scope(name, "linear_to_mel_weight_matrix") as scope:
        bins = getattr(num_spectrogram_bins, "value", num_spectrogram_bins)
        hertz = range_ops.linspace(basic_ops.constant(0, dtypes.float64), sample_rate / 2, bins)[
            :, None
        ]
        mels = unary_ops.log1p(hertz / 700)
        limits = np.log1p(np.array([lower_edge_hertz, upper_edge_hertz]) / 700)
        edges, step = np.linspace(limits[0], limits[1], num_mel_bins + 2, retstep=True)
        return cast_ops.cast(
            math_ops.maximum(1 - unary_ops.abs(mels - edges[1:-1]) / step, 0), dtype, scope
        )


def _cosines(type: int, size: int, is_orthonormal: bool) -> Any:
    """The matrix that a row of `size` values is multiplied by."""
    places = np.arange(size)
    if type == 1:
        matrix = 2 * np.cos(np.pi * np.outer(places, places) / (size - 1))
        matrix[[0, -1]] /= 2
        return matrix
    matrix = 2 * np.cos(np.pi * np.outer(places + 0.5, places) / size)
    if is_orthonormal:
        matrix /= np.sqrt(np.where(places == 0, 4, 2) * size)
    elif type == 3:
        matrix[:, 0] /= 2
    return matrix.T if type == 3 else matrix


def _dct_by_fft(x: Tensor, type: int, size: int, is_orthonormal: bool) -> Tensor:
    """Takes the cosines as the real parts of a transform of twice the length."""
    spectral = dtypes.complex128 if x.dtype == dtypes.float64 else dtypes.complex64
    real = spectral.real_dtype
    given, x = x.dtype, cast_ops.cast(x, real)
    taken = x.shape[-1].value
    places = np.arange(size)
    if type == 1:
        weights = np.where(places % (size - 1) == 0, 1, 2)[:taken].astype(real.name)
        result = raw.Real(raw.RFFT(x * weights, [2 * size - 2], Tcomplex=spectral), Tout=real)
        return cast_ops.cast(result, given)
    turns = np.exp(-0.5j * np.pi * places / size)
    if is_orthonormal:
        turns /= np.sqrt(np.where(places == 0, 4 if type == 2 else 1, 2) * size)
    if type == 2:
        spectrum = raw.RFFT(x, [2 * size], Tcomplex=spectral)[..., :size]
        result = raw.Real(spectrum * (2 * turns).astype(spectral.name), Tout=real)
    else:
        spectrum = cast_ops.cast(x, spectral) * (2 * size * turns.conj()[:taken]).astype(
            spectral.name
        )
        result = raw.IRFFT(spectrum, [2 * size], Treal=real)[..., :size]
    return cast_ops.cast(result, given)


def dct(
    input: Any,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The discrete cosine transform of type 1, 2 or 3 along the last axis."""
    if axis != -1:
        raise NotImplementedError(f"dct works along axis -1, not {axis}")
    if type not in (1, 2, 3) or norm not in (None, "ortho") or (type == 1 and norm):
        raise ValueError(f"there is no DCT of type {type!r} with norm {norm!r}")
    with name_scope(name, "dct", [input]):
        input = convert_to_tensor(input, preferred_dtype=dtypes.float32)
        size = input.shape[-1].value
        if size is None:
            raise ValueError(
                f"dct must know the size of the last axis, but got shape {input.shape}"
            )
        if (size if n is None else n) < (2 if type == 1 else 1):
            raise ValueError(f"a DCT of type {type} cannot have {size if n is None else n} points")
        if (n or size) > _LONGEST_DCT_MATRIX:
            return _dct_by_fft(input[..., : n or size], type, n or size, norm == "ortho")
        matrix = _cosines(type, n or size, norm == "ortho")[:size]
        return matmul_ops.tensordot(
            input[..., : len(matrix)], basic_ops.constant(matrix, input.dtype), 1
        )


def idct(
    input: Any,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The inverse of `dct`, but for a factor unless `norm` is "ortho"."""
    return dct(input, {2: 3, 3: 2}.get(type, type), n, axis, norm, name)


def mfccs_from_log_mel_spectrograms(log_mel_spectrograms: Any, name: str | None = None) -> Tensor:
    """The cepstral coefficients, scaled as HTK does."""
    with name_scope(name, "mfccs_from_log_mel_spectrograms", [log_mel_spectrograms]):
        coefficients = dct(log_mel_spectrograms)
        return math_ops.divide(coefficients, math.sqrt(2 * coefficients.shape[-1].value))
