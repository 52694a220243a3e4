"""Framing signals, and their short-time spectra."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import suiro as tf
from suiro._src.framework import Tensor, convert_to_tensor, get_static_value, name_scope

__all__ = [
    "dct",
    "frame",
    "hamming_window",
    "hann_window",
    "idct",
    "inverse_stft",
    "inverse_stft_window_fn",
    "linear_to_mel_weight_matrix",
    "mfccs_from_log_mel_spectrograms",
    "overlap_and_add",
    "stft",
]


def _raised_cosine(length: Any, periodic: Any, dtype: Any, mean: float) -> Tensor:
    if not tf.as_dtype(dtype).is_floating:
        raise ValueError(f"a window must be floating-point, not {tf.as_dtype(dtype).name}")
    length = convert_to_tensor(length, tf.int32)
    # A periodic window of odd length is symmetric all the same.
    period = length - 1 + tf.cast(periodic, tf.int32) * (1 - length % 2)
    angles = math.tau * tf.cast(tf.range(length), dtype) / tf.cast(tf.maximum(period, 1), dtype)
    window = mean - (1 - mean) * tf.cos(angles)
    return tf.where_v2(tf.equal(length, 1), tf.ones_like(window), window)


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
    return tf.range(count)[:, None] * step + tf.range(length)


def _extended(x: Tensor, axis: Any, extra: Any, value: Any = 0) -> Tensor:
    """`x` with `extra` more values at the end of `axis`."""
    rank = tf.rank(x) if x.shape.ndims is None else x.shape.ndims
    ends = tf.one_hot(axis % rank, rank, dtype=tf.int32) * extra
    padded = tf.pad(x, tf.stack([tf.zeros_like(ends), ends], 1), constant_values=value)
    if x.shape.ndims is not None and isinstance(axis, int):
        sizes, added = x.shape.as_list(), get_static_value(extra)
        sizes[axis] = None if sizes[axis] is None or added is None else sizes[axis] + int(added)
        padded.set_shape(sizes)
    return padded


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
        size = tf.shape(signal)[axis]
        if pad_end:
            count = (size + frame_step - 1) // frame_step
            extra = tf.maximum(0, frame_length + frame_step * (count - 1) - size)
            signal = _extended(signal, axis, extra, pad_value)
        else:
            count = tf.maximum(0, 1 + (size - frame_length) // frame_step)
        return tf.gather(signal, _frame_places(count, frame_length, frame_step), axis=axis)


def overlap_and_add(signal: Any, frame_step: Any, name: str | None = None) -> Tensor:
    """The sum of the frames in the last two axes, each `frame_step` after the one before."""
    with name_scope(name, "overlap_and_add", [signal, frame_step]):
        signal = convert_to_tensor(signal, name="signal")
        signal.shape.with_rank_at_least(2)
        shape = tf.shape(signal)
        count, length = shape[-2], shape[-1]
        total = length + frame_step * (count - 1)
        columns = tf.transpose(tf.reshape(signal, [tf.reduce_prod(shape[:-2]), count * length]))
        places = tf.reshape(_frame_places(count, length, frame_step), [-1])
        sums = tf.transpose(tf.unsorted_segment_sum(columns, places, total))
        return tf.reshape(sums, tf.concat([shape[:-2], [total]], 0))


def _fft_length(given: Any, frame_length: Any) -> Any:
    if given is not None:
        return given
    if (known := get_static_value(frame_length)) is not None:
        return 1 << (int(known) - 1).bit_length()
    powers = tf.constant([1 << bit for bit in range(31)])
    return powers[tf.reduce_sum(tf.cast(powers < frame_length, tf.int32))]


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
        return tf.signal.rfft(frames, [_fft_length(fft_length, frame_length)])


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
        frames = tf.signal.irfft(stfts, [size])[..., :frame_length]
        frames = _extended(frames, -1, tf.maximum(0, frame_length - size))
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
            phases = tf.range(frame_length) % frame_step
            energy = tf.unsorted_segment_sum(tf.square(forward), phases, frame_step)
            return forward / tf.gather(energy, phases)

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
        hertz = tf.linspace(tf.constant(0, tf.float64), sample_rate / 2, bins)[:, None]
        mels = tf.log1p(hertz / 700)
        limits = np.log1p(np.array([lower_edge_hertz, upper_edge_hertz]) / 700)
        edges, step = np.linspace(limits[0], limits[1], num_mel_bins + 2, retstep=True)
        return tf.cast(tf.maximum(1 - tf.abs(mels - edges[1:-1]) / step, 0), dtype, scope)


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


def dct(
    input: Any,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The discrete cosine transform of type 1, 2 or 3 along the last axis, as a matrix product."""
    if axis != -1:
        raise NotImplementedError(f"dct works along axis -1, not {axis}")
    if type not in (1, 2, 3) or norm not in (None, "ortho") or (type == 1 and norm):
        raise ValueError(f"there is no DCT of type {type!r} with norm {norm!r}")
    with name_scope(name, "dct", [input]):
        input = convert_to_tensor(input, preferred_dtype=tf.float32)
        size = input.shape[-1].value
        if size is None:
            raise ValueError(
                f"dct must know the size of the last axis, but got shape {input.shape}"
            )
        if (size if n is None else n) < (2 if type == 1 else 1):
            raise ValueError(f"a DCT of type {type} cannot have {size if n is None else n} points")
        matrix = _cosines(type, n or size, norm == "ortho")[:size]
        return tf.tensordot(input[..., : len(matrix)], tf.constant(matrix, input.dtype), 1)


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
        return tf.divide(coefficients, math.sqrt(2 * coefficients.shape[-1].value))
