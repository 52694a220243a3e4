"""MNIST, Fashion-MNIST and CIFAR, as bytes."""

from __future__ import annotations

import gzip
import os
import pickle
from typing import Any

import numpy as np

from suiro._src.keras.backend.config import image_data_format
from suiro._src.keras.datasets.origins import Pair, Split, fetch

_CIFAR = "https://www.cs.toronto.edu/~kriz/"


def load_mnist(path: Any = "mnist.npz") -> Split:
    """60,000 and 10,000 handwritten digits of 28 by 28 pixels."""
    with np.load(fetch("mnist.npz", path)) as file:
        return (file["x_train"], file["y_train"]), (file["x_test"], file["y_test"])


def load_fashion_mnist() -> Split:
    """60,000 and 10,000 pictures of clothes, of 28 by 28 pixels."""

    def read(name: str, header: int) -> np.ndarray:
        with gzip.open(fetch(name, name, cache_subdir="datasets/fashion-mnist")) as file:
            return np.frombuffer(bytearray(file.read()), np.uint8, offset=header)

    def part(kind: str) -> Pair:
        labels = read(f"{kind}-labels-idx1-ubyte.gz", 8)
        return read(f"{kind}-images-idx3-ubyte.gz", 16).reshape(len(labels), 28, 28), labels

    return part("train"), part("t10k")


def _cifar(folder: str, names: list[str], key: str, dtype: Any) -> Pair:
    batches = []
    for name in names:
        with open(os.path.join(folder, name), "rb") as file:
            batches.append(pickle.load(file, encoding="bytes"))
    images = np.concatenate([batch[b"data"] for batch in batches]).reshape(-1, 3, 32, 32)
    labels = np.concatenate([batch[key.encode()] for batch in batches]).astype(dtype)[:, None]
    if image_data_format() == "channels_last":
        images = np.ascontiguousarray(images.transpose(0, 2, 3, 1))
    return images, labels


def load_cifar10() -> Split:
    """50,000 and 10,000 colour pictures of 32 by 32 pixels, in 10 classes."""
    folder = fetch("cifar-10-python.tar.gz", "cifar-10-batches-py", _CIFAR, untar=True)
    training = [f"data_batch_{number}" for number in range(1, 6)]
    return _cifar(folder, training, "labels", np.uint8), _cifar(
        folder, ["test_batch"], "labels", np.uint8
    )


def load_cifar100(label_mode: str = "fine") -> Split:
    """50,000 and 10,000 pictures of 32 by 32 pixels, in 100 "fine" or 20 "coarse" classes."""
    if label_mode not in ("fine", "coarse"):
        raise ValueError(f"label_mode must be fine or coarse, not {label_mode!r}")
    folder, key = (
        fetch("cifar-100-python.tar.gz", "cifar-100-python", _CIFAR, untar=True),
        f"{label_mode}_labels",
    )
    return _cifar(folder, ["train"], key, int), _cifar(folder, ["test"], key, int)
