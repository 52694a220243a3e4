"""IMDB's reviews and Reuters's news, as lists of the words' ranks. Loading seeds np.random.

Each text starts with `start_char`, and `index_from` is added to its ranks. Those below `skip_top`
or from `num_words` on become `oov_char`, and texts of `maxlen` words or more are left out.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from suiro._src.keras.datasets.origins import Split, fetch, shuffled


def _as_array(texts: list[list[int]]) -> np.ndarray:
    if len(set(map(len, texts))) <= 1:
        return np.array(texts)
    return np.fromiter(texts, object, len(texts))


def _encoded(
    texts: Any, labels: np.ndarray, border: Callable[[int], int], given: dict[str, Any]
) -> Split:
    start = np.array([] if given["start_char"] is None else [given["start_char"]], int)
    rows = [np.concatenate([start, np.array(text, int) + given["index_from"]]) for text in texts]
    if maxlen := given["maxlen"]:
        labels = labels[[len(row) < maxlen for row in rows]]
        rows = [row for row in rows if len(row) < maxlen]
        if not rows:
            raise ValueError(f"no text is shorter than maxlen={maxlen}")
    limit = given["nb_words"] or given["num_words"] or max(row.max(initial=0) for row in rows)
    words = []
    for row in rows:
        known = (given["skip_top"] <= row) & (row < limit)
        kept = row[known] if given["oov_char"] is None else np.where(known, row, given["oov_char"])
        words.append(kept.tolist())
    count = border(len(words))
    return (_as_array(words[:count]), labels[:count]), (_as_array(words[count:]), labels[count:])


def load_imdb(
    path: Any = "imdb.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    *,
    nb_words: int | None = None,
) -> Split:
    """25,000 and 25,000 film reviews, labelled 1 if they are favourable.

    As in TensorFlow 1.15, the first 25,000 that `maxlen` leaves are those for training.
    """
    with np.load(fetch("imdb.npz", path), allow_pickle=True) as file:
        np.random.seed(seed)
        training, test = (
            shuffled(file[f"x_{kind}"], file[f"y_{kind}"]) for kind in ("train", "test")
        )
    labels = np.concatenate([training[1], test[1]])
    return _encoded([*training[0], *test[0]], labels, lambda _: len(training[0]), locals())


def load_reuters(
    path: Any = "reuters.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    test_split: float = 0.2,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
    *,
    nb_words: int | None = None,
) -> Split:
    """11,228 news items on 46 topics."""
    with np.load(fetch("reuters.npz", path), allow_pickle=True) as file:
        np.random.seed(seed)
        texts, labels = shuffled(file["x"], file["y"])
    return _encoded(texts, labels, lambda count: int(count * (1 - test_split)), locals())


def imdb_word_index(path: Any = "imdb_word_index.json") -> dict[str, int]:
    """The rank of each word in the reviews."""
    with open(fetch("imdb_word_index.json", path), "rb") as file:
        return json.load(file)


def reuters_word_index(path: Any = "reuters_word_index.json") -> dict[str, int]:
    """The rank of each word in the news."""
    with open(fetch("reuters_word_index.json", path), "rb") as file:
        return json.load(file)
