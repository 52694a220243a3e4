"""Splitting texts into words, and numbering those."""

from __future__ import annotations

import functools
import hashlib
import json
import math
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

_PUNCTUATION = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n'
_SETTINGS = "num_words", "filters", "lower", "split", "char_level", "oov_token", "document_count"
_TABLES = "word_counts", "word_docs", "index_docs", "index_word", "word_index"


@functools.lru_cache(maxsize=16)
def _replacements(filters: Any, split: str) -> dict[int, str]:
    return dict.fromkeys(map(ord, filters), split)


def text_to_word_sequence(
    text: str, filters: Any = _PUNCTUATION, lower: bool = True, split: str = " "
) -> list[str]:
    """The words of `text`, between `split` or any character of `filters`."""
    table = _replacements(filters if isinstance(filters, str) else tuple(filters), split)
    return list(filter(None, (text.lower() if lower else text).translate(table).split(split)))


def _md5(word: str) -> int:
    return int(hashlib.md5(word.encode()).hexdigest(), 16)


def hashing_trick(
    text: str,
    n: int,
    hash_function: Any = None,
    filters: Any = _PUNCTUATION,
    lower: bool = True,
    split: str = " ",
) -> list[int]:
    """A hash of each word in [1, n). Python's own differs between runs, and "md5" does not."""
    number = _md5 if hash_function == "md5" else hash_function or hash
    return [
        number(word) % (n - 1) + 1 for word in text_to_word_sequence(text, filters, lower, split)
    ]


def one_hot(
    text: str, n: int, filters: Any = _PUNCTUATION, lower: bool = True, split: str = " "
) -> list[int]:
    """`hashing_trick` with Python's hash."""
    return hashing_trick(text, n, hash, filters, lower, split)


class Tokenizer:
    """Numbers words from 1, the commonest first. Those from `num_words` on count as unknown.

    An unknown word becomes `oov_token` if there is one, and is otherwise left out.
    """

    def __init__(
        self,
        num_words: int | None = None,
        filters: Any = _PUNCTUATION,
        lower: bool = True,
        split: str = " ",
        char_level: bool = False,
        oov_token: Any = None,
        document_count: int = 0,
        *,
        nb_words: int | None = None,
    ) -> None:
        self.num_words, self.oov_token = nb_words or num_words, oov_token
        self.filters, self.lower, self.split, self.char_level = filters, lower, split, char_level
        self.document_count = document_count
        self.word_counts: dict[Any, int] = OrderedDict()
        self.word_docs: dict[Any, int] = defaultdict(int)
        self.index_docs: dict[int, int] = defaultdict(int)
        self.word_index: dict[Any, int] = {}
        self.index_word: dict[int, Any] = {}

    def _words(self, text: Any) -> Any:
        if isinstance(text, list):
            return [word.lower() for word in text] if self.lower else text
        if self.char_level:
            return text.lower() if self.lower else text
        return text_to_word_sequence(text, self.filters, self.lower, self.split)

    def fit_on_texts(self, texts: Iterable[Any]) -> None:
        """Counts the words of strings or of lists of words, and numbers all words afresh."""
        uses, documents = Counter(self.word_counts), Counter(self.word_docs)
        for words in map(self._words, texts):
            self.document_count += 1
            uses.update(words)
            documents.update(set(words))
        self.word_counts, self.word_docs = OrderedDict(uses), defaultdict(int, documents)
        ranked = [self.oov_token] * (self.oov_token is not None) + [
            x for x, _ in uses.most_common()
        ]
        self.word_index = {word: number for number, word in enumerate(ranked, 1)}
        self.index_word = {number: word for word, number in self.word_index.items()}
        self.index_docs.update((self.word_index[word], n) for word, n in documents.items())

    def fit_on_sequences(self, sequences: Any) -> None:
        """Counts the documents that have each number, which "tfidf" needs."""
        self.document_count += len(sequences)
        for sequence in sequences:
            for number in set(sequence):
                self.index_docs[number] = self.index_docs.get(number, 0) + 1

    def texts_to_sequences_generator(self, texts: Iterable[Any]) -> Iterator[list[int]]:
        """The numbers of each text's words."""
        unknown, limit = self.word_index.get(self.oov_token), self.num_words or math.inf
        for words in map(self._words, texts):
            found = map(self.word_index.get, words)
            numbers = [n if n is not None and n < limit else unknown for n in found]
            yield [n for n in numbers if n is not None]

    def texts_to_sequences(self, texts: Iterable[Any]) -> list[list[int]]:
        """The same as a list."""
        return list(self.texts_to_sequences_generator(texts))

    def sequences_to_texts_generator(self, sequences: Iterable[Any]) -> Iterator[str]:
        """Each sequence's words, with spaces between."""
        limit = self.num_words or math.inf
        for numbers in sequences:
            words = (
                self.index_word.get(n, self.oov_token) if n < limit else self.oov_token
                for n in numbers
            )
            yield " ".join(word for word in words if word is not None)

    def sequences_to_texts(self, sequences: Iterable[Any]) -> list[str]:
        """The same as a list."""
        return list(self.sequences_to_texts_generator(sequences))

    def texts_to_matrix(self, texts: Iterable[Any], mode: str = "binary") -> np.ndarray:
        """`sequences_to_matrix` of the texts' numbers."""
        return self.sequences_to_matrix(self.texts_to_sequences(texts), mode)

    def sequences_to_matrix(self, sequences: Any, mode: str = "binary") -> np.ndarray:
        """A row for each sequence, with each word's "binary", "count", "freq" or "tfidf"."""
        if mode not in ("binary", "count", "freq", "tfidf"):
            raise ValueError(f"Unknown vectorization mode: {mode}")
        if not (self.num_words or self.word_index):
            raise ValueError(
                "Specify a dimension (`num_words` argument), or fit on some text first."
            )
        if mode == "tfidf" and not self.document_count:
            raise ValueError("Fit the Tokenizer on some data before using tfidf mode.")
        matrix = np.zeros((len(sequences), self.num_words or len(self.word_index) + 1))
        for row, sequence in zip(matrix, sequences):
            numbers = np.asarray(sequence, int)
            present, counts = np.unique(numbers[numbers < len(row)], return_counts=True)
            if mode == "tfidf":
                documents = np.array([self.index_docs.get(n, 0) for n in present.tolist()])
                row[present] = (1 + np.log(counts)) * np.log(
                    1 + self.document_count / (1 + documents)
                )
            else:
                row[present] = (
                    1 if mode == "binary" else counts / (len(numbers) if mode == "freq" else 1)
                )
        return matrix

    def get_config(self) -> dict[str, Any]:
        """Its settings, and its tables as JSON."""
        tables = {name: json.dumps(getattr(self, name)) for name in _TABLES}
        return {**{name: getattr(self, name) for name in _SETTINGS}, **tables}

    def to_json(self, **kwargs: Any) -> str:
        """What `tokenizer_from_json` reads. `kwargs` are for json.dumps."""
        return json.dumps(
            {"class_name": type(self).__name__, "config": self.get_config()}, **kwargs
        )


def tokenizer_from_json(json_string: str) -> Tokenizer:
    """The Tokenizer that `to_json` described."""
    config = json.loads(json_string)["config"]
    tokenizer = Tokenizer(**{name: config[name] for name in _SETTINGS})
    for name in _TABLES:
        key = int if name.startswith("index") else str
        getattr(tokenizer, name).update((key(k), v) for k, v in json.loads(config[name]).items())
    return tokenizer
