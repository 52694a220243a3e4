"""WAV files."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import Tensor, raw


def decode_wav(
    contents: Any, desired_channels: int = -1, desired_samples: int = -1, name: str | None = None
) -> Any:
    """The samples of a 16-bit WAV file, in [-1, 1] and with a column a channel, and their rate."""
    return raw.DecodeWav(
        contents, desired_channels=desired_channels, desired_samples=desired_samples, name=name
    )


def encode_wav(audio: Any, sample_rate: Any, name: str | None = None) -> Tensor:
    """The contents of a 16-bit WAV file."""
    return raw.EncodeWav(audio, sample_rate, name=name)
