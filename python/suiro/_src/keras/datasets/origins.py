"""Where the data sets are published."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.keras.utils.downloads import get_file

_ORIGIN = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/"
_HASHES = {
    "boston_housing.npz": "f553886a1f8d56431e820c5b82552d9d95cfcb96d1e678153f8839538947dff5",
    "cifar-10-python.tar.gz": "6d958be074577803d12ecdefd02955f39262c83c16fe9348329d7fe0b5c001ce",
    "cifar-100-python.tar.gz": "85cd44d02ba6437773c5bbd22e183051d648de2e7d6b014e1ef29b855ba677a7",
    "imdb.npz": "69664113be75683a8fe16e3ed0ab59fda8886cb3cd7ada244f7d9544e4676b9f",
    "imdb_word_index.json": "bfafd718b763782e994055a2d397834f",
    "mnist.npz": "731c5ac602752760c8e48fbffcf8c3b850d9dc2a2aedcf2cc48468fc17b673d1",
    "reuters.npz": "d6586e694ee56d7a4e65172e12b3e987c03096cb01eab99753921ef915959916",
    "reuters_word_index.json": "4d44cc38712099c9e383dc6e5f11a921",
}

Pair = tuple[np.ndarray, np.ndarray]
# The training examples with their labels, and then those for testing.
Split = tuple[Pair, Pair]


def fetch(name: str, path: Any, origin: str = _ORIGIN, **options: Any) -> str:
    """The local path of the published file `name`, which is kept in the cache as `path`."""
    return get_file(path, origin + name, file_hash=_HASHES.get(name), **options)


def shuffled(x: np.ndarray, y: np.ndarray) -> Pair:
    """Both in one order from np.random."""
    order = np.random.permutation(len(x))
    return x[order], y[order]
