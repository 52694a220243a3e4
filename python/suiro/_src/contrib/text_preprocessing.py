"""Turning documents into rows of word numbers."""

from __future__ import annotations

import pickle
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from suiro._engine import local_path

# Acronyms, the capitalised parts of a run-together name, and other words.
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+(?=[A-Z])|['\w-]+")


def tokenizer(iterator: Iterable[str]) -> Iterator[list[str]]:
    """The words of each document."""
    return map(_WORD.findall, iterator)


class CategoricalVocabulary:
    """Numbers categories from 1 as they come. Once frozen, it gives 0 for new ones."""

    def __init__(self, unknown_token: str = "<UNK>", support_reverse: bool = True) -> None:
        # Programs read these attributes, so they have TensorFlow's names.
        self._mapping = {unknown_token: 0}
        self._reverse_mapping = [unknown_token]
        self._freq: Counter[Any] = Counter()
        self._freeze = False

    def __len__(self) -> int:
        return len(self._mapping)

    def freeze(self, freeze: bool = True) -> None:
        """Stops, or resumes, the numbering of new categories."""
        self._freeze = freeze

    def get(self, category: Any) -> int:
        """The number of a category."""
        if category not in self._mapping and not self._freeze:
            self._mapping[category] = len(self._mapping)
            self._reverse_mapping.append(category)
        return self._mapping.get(category, 0)

    def add(self, category: Any, count: int = 1) -> None:
        """Counts a category."""
        if self.get(category):
            self._freq[category] += count

    def trim(self, min_frequency: int, max_frequency: int = -1) -> None:
        """Keeps the categories with counts strictly between the bounds, commonest first."""
        by_name = sorted(self._freq, key=lambda category: (isinstance(category, str), category))
        self._reverse_mapping[1:] = [
            category
            for category in sorted(by_name, key=self._freq.__getitem__, reverse=True)
            if self._freq[category] > min_frequency
            and not 0 < max_frequency <= self._freq[category]
        ]
        self._mapping = {category: number for number, category in enumerate(self._reverse_mapping)}

    def reverse(self, class_id: int) -> Any:
        """The category with this number."""
        return self._reverse_mapping[class_id]


class VocabularyProcessor:
    """Gives each document as `max_document_length` word numbers, cut short or padded with 0."""

    def __init__(
        self,
        max_document_length: int,
        min_frequency: int = 0,
        vocabulary: Any = None,
        tokenizer_fn: Any = None,
    ) -> None:
        self.max_document_length = max_document_length
        self.min_frequency = min_frequency
        self.vocabulary_ = vocabulary or CategoricalVocabulary()
        self._tokenizer = tokenizer_fn or tokenizer

    def fit(self, raw_documents: Iterable[str], unused_y: Any = None) -> VocabularyProcessor:
        """Learns the vocabulary, and freezes it."""
        for words in self._tokenizer(raw_documents):
            for word in words:
                self.vocabulary_.add(word)
        if self.min_frequency > 0:
            self.vocabulary_.trim(self.min_frequency)
        self.vocabulary_.freeze()
        return self

    def transform(self, raw_documents: Iterable[str]) -> Iterator[np.ndarray]:
        """A row of numbers for each document."""
        for words in self._tokenizer(raw_documents):
            row = np.zeros(self.max_document_length, np.int64)
            numbers = [self.vocabulary_.get(word) for _, word in zip(row, words)]
            row[: len(numbers)] = numbers
            yield row

    def fit_transform(self, raw_documents: Any, unused_y: Any = None) -> Iterator[np.ndarray]:
        """`fit`, then `transform`."""
        return self.fit(raw_documents).transform(raw_documents)

    def reverse(self, documents: Iterable[Any]) -> Iterator[str]:
        """The text for each row of numbers."""
        return (" ".join(map(self.vocabulary_.reverse, row)) for row in documents)

    def save(self, filename: str) -> None:
        """Pickles the processor."""
        with open(local_path(filename), "wb") as file:
            pickle.dump(self, file)

    @classmethod
    def restore(cls, filename: str) -> VocabularyProcessor:
        """The processor that `save` wrote. As with any pickle, the file must be trusted."""
        with open(local_path(filename), "rb") as file:
            return pickle.load(file)
