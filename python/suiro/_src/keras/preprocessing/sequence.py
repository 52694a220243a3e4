"""Padding sequences, and cutting training examples from them."""

from __future__ import annotations

import json
import random
from typing import Any

import numpy as np

from suiro._src.keras.utils.sequences import Sequence


def pad_sequences(
    sequences: Any,
    maxlen: int | None = None,
    dtype: Any = "int32",
    padding: str = "pre",
    truncating: str = "pre",
    value: Any = 0.0,
) -> np.ndarray:
    """An array of the sequences, padded or cut to one length, at the start ("pre") or "post"."""
    for name, side in (("Padding", padding), ("Truncating", truncating)):
        if side not in ("pre", "post"):
            raise ValueError(f'{name} type "{side}" not understood; it must be pre or post')
    try:
        count, lengths = len(sequences), [len(each) for each in sequences]
    except TypeError as error:
        raise ValueError(f"`sequences` must be a list of iterables: {error}") from None
    if isinstance(value, str) and np.dtype(dtype).kind not in "OSU":
        raise ValueError(
            f"`dtype` {dtype} is not compatible with the value {value!r}; use dtype=object"
        )
    width = max(lengths, default=0) if maxlen is None else maxlen
    step_shape = next((np.asarray(each[:1]).shape[1:] for each in sequences if len(each)), ())
    padded = np.full((count, width, *step_shape), value, dtype)
    for row, each, length in zip(padded, sequences, lengths):
        if kept := min(length, width):
            steps = np.asarray(each[length - kept :] if truncating == "pre" else each[:kept], dtype)
            if steps.shape[1:] != step_shape:
                raise ValueError(
                    f"one sequence has steps of shape {step_shape}, and another {steps.shape[1:]}"
                )
            row[slice(width - kept, None) if padding == "pre" else slice(kept)] = steps
    return padded


def make_sampling_table(size: int, sampling_factor: float = 1e-5) -> np.ndarray:
    """word2vec's chance of keeping the word of each rank, if frequencies follow Zipf's law."""
    ranks = np.maximum(np.arange(size), 1)
    rarities = ranks * (np.log(ranks) + 0.577) + 0.5 - 1 / (12 * ranks)
    return np.minimum(1.0, np.sqrt(sampling_factor * rarities))


def skipgrams(
    sequence: Any,
    vocabulary_size: int,
    window_size: int = 4,
    negative_samples: float = 1.0,
    shuffle: bool = True,
    categorical: bool = False,
    sampling_table: Any = None,
    seed: int | None = None,
) -> tuple[list[Any], list[Any]]:
    """Pairs of a word and a near one, labelled 1, and of a word and a random one, labelled 0."""
    pairs: list[Any] = []
    for place, word in enumerate(sequence):
        if word and (sampling_table is None or sampling_table[word] >= random.random()):
            near = range(max(0, place - window_size), min(len(sequence), place + window_size + 1))
            pairs += ([word, sequence[i]] for i in near if i != place and sequence[i])
    labels: list[Any] = [1] * len(pairs)
    if negative_samples > 0:
        words = [word for word, _ in pairs]
        random.shuffle(words)
        for number in range(int(len(words) * negative_samples)):
            pairs.append([words[number % len(words)], random.randint(1, vocabulary_size - 1)])
            labels.append(0)
    if shuffle:
        seed = random.randint(0, 10**7) if seed is None else seed
        for each in (pairs, labels):
            random.seed(seed)
            random.shuffle(each)
    return pairs, [[1 - label, label] for label in labels] if categorical else labels


class TimeseriesGenerator(Sequence):
    """Batches of windows of `length` steps of `data`, each with the target that follows it."""

    def __init__(
        self,
        data: Any,
        targets: Any,
        length: int,
        sampling_rate: int = 1,
        stride: int = 1,
        start_index: int = 0,
        end_index: int | None = None,
        shuffle: bool = False,
        reverse: bool = False,
        batch_size: int = 128,
    ) -> None:
        if len(data) != len(targets):
            raise ValueError(
                f"Data and targets have to be of same length, not {len(data)} and {len(targets)}"
            )
        self.data, self.targets, self.length = data, targets, length
        self.sampling_rate, self.stride, self.batch_size = sampling_rate, stride, batch_size
        self.shuffle, self.reverse = shuffle, reverse
        self.start_index = start_index + length
        self.end_index = len(data) - 1 if end_index is None else end_index
        if self.start_index > self.end_index:
            raise ValueError(
                f"`start_index+length={self.start_index} > end_index={self.end_index}` is "
                "disallowed, since it leaves no target"
            )

    def _ends(self) -> range:
        return range(self.start_index, self.end_index + 1, self.stride)

    def __len__(self) -> int:
        return -(-len(self._ends()) // self.batch_size)

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        ends: Any = self._ends()[index * self.batch_size :][: self.batch_size]
        if self.shuffle:
            ends = np.random.randint(self.start_index, self.end_index + 1, self.batch_size)
        windows = np.array(
            [self.data[end - self.length : end : self.sampling_rate] for end in ends]
        )
        return windows[:, ::-1] if self.reverse else windows, np.array(
            [self.targets[end] for end in ends]
        )

    def get_config(self) -> dict[str, Any]:
        """Its attributes, with the data and targets as JSON."""
        arrays = {
            name: json.dumps(np.asarray(getattr(self, name)).tolist())
            for name in ("data", "targets")
        }
        names = "length sampling_rate stride start_index end_index shuffle reverse batch_size"
        return {**arrays, **{name: getattr(self, name) for name in names.split()}}

    def to_json(self, **kwargs: Any) -> str:
        """Its class's name and its config. `kwargs` are for json.dumps."""
        return json.dumps(
            {"class_name": type(self).__name__, "config": self.get_config()}, **kwargs
        )
