"""The MNIST reader of TensorFlow's tutorials, which draws the same batches for the same seed."""

from __future__ import annotations

import math
import os
import struct
import zlib
from typing import IO, Any, NamedTuple

import numpy as np

from suiro._engine import local_path
from suiro._src.framework import as_dtype
from suiro._src.ops import random_ops

DEFAULT_SOURCE_URL = "https://storage.googleapis.com/cvdf-datasets/mnist/"

_FILES = (
    "train-images-idx3-ubyte.gz",
    "train-labels-idx1-ubyte.gz",
    "t10k-images-idx3-ubyte.gz",
    "t10k-labels-idx1-ubyte.gz",
)
_GZIP_MAGIC = b"\x1f\x8b"


class DataSet:
    """Images and labels, served in batches. Making one reseeds NumPy's global generator."""

    def __init__(
        self,
        images: Any,
        labels: Any,
        fake_data: bool = False,
        one_hot: bool = False,
        dtype: Any = "float32",
        reshape: bool = True,
        seed: int | None = None,
    ) -> None:
        graph_seed, op_seed = random_ops.get_seed(seed)
        np.random.seed(graph_seed if seed is None else op_seed)
        dtype = as_dtype(dtype).base_dtype.name
        if dtype not in ("uint8", "float32"):
            raise TypeError(f"images can be uint8 or float32, not {dtype}")
        if not fake_data:
            if len(images) != len(labels):
                raise ValueError(f"there are {len(images)} images but {len(labels)} labels")
            if reshape:
                if images.ndim != 4 or images.shape[3] != 1:
                    raise ValueError(
                        f"reshape=True needs images of shape [count, rows, columns, 1], "
                        f"not {list(images.shape)}"
                    )
                images = images.reshape(len(images), math.prod(images.shape[1:]))
            if dtype == "float32":
                images = np.multiply(images, np.float32(1 / 255), dtype=np.float32)
        self.one_hot = one_hot
        # Programs reach for these by name, to train on a subset or on images of their own.
        self._images = images
        self._labels = labels
        self._num_examples = 10000 if fake_data else len(images)
        self._epochs_completed = 0
        self._index_in_epoch = 0

    @property
    def images(self) -> Any:
        return self._images

    @property
    def labels(self) -> Any:
        return self._labels

    @property
    def num_examples(self) -> int:
        return self._num_examples

    @property
    def epochs_completed(self) -> int:
        return self._epochs_completed

    def next_batch(
        self, batch_size: int, fake_data: bool = False, shuffle: bool = True
    ) -> tuple[Any, Any]:
        """The next images and labels. Each epoch is shuffled, and a batch may span two."""
        if fake_data:
            label = [1] + [0] * 9 if self.one_hot else 0
            return [[1] * 784] * batch_size, [label] * batch_size
        if batch_size < 0:
            raise ValueError(f"batch_size is {batch_size}; it cannot be negative")
        if shuffle and self._epochs_completed == 0 and self._index_in_epoch == 0:
            self._shuffle()
        remaining = self._num_examples - self._index_in_epoch
        if batch_size <= remaining:
            return self._take(batch_size)
        last_images, last_labels = self._take(remaining)
        self._epochs_completed += 1
        self._index_in_epoch = 0
        if shuffle:
            self._shuffle()
        images, labels = self._take(batch_size - remaining)
        return np.concatenate([last_images, images]), np.concatenate([last_labels, labels])

    def _take(self, count: int) -> tuple[Any, Any]:
        batch = slice(self._index_in_epoch, self._index_in_epoch + count)
        self._index_in_epoch += count
        return self._images[batch], self._labels[batch]

    def _shuffle(self) -> None:
        order = np.random.permutation(self._num_examples)
        self._images, self._labels = self._images[order], self._labels[order]


class Datasets(NamedTuple):
    train: DataSet
    validation: DataSet
    test: DataSet


def read_data_sets(
    train_dir: str,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = "float32",
    reshape: bool = True,
    validation_size: int = 5000,
    seed: int | None = None,
    source_url: str | None = DEFAULT_SOURCE_URL,
) -> Datasets:
    """Reads the four IDX files in `train_dir`, gzipped or not, downloading any that is absent."""
    if fake_data:
        return Datasets(*(DataSet([], [], True, one_hot, dtype, seed=seed) for _ in range(3)))
    paths = _find_files(local_path(train_dir), source_url or DEFAULT_SOURCE_URL)
    arrays = []
    for index, path in enumerate(paths):
        with open(path, "rb") as file:
            arrays.append(extract_labels(file, one_hot) if index % 2 else extract_images(file))
    images, labels, test_images, test_labels = arrays
    if not 0 <= validation_size <= len(images):
        raise ValueError(f"validation_size is {validation_size}, outside 0 to {len(images)}")
    parts = [
        (images[validation_size:], labels[validation_size:]),
        (images[:validation_size], labels[:validation_size]),
        (test_images, test_labels),
    ]
    return Datasets(*(DataSet(*part, dtype=dtype, reshape=reshape, seed=seed) for part in parts))


def load_mnist(train_dir: str = "MNIST-data") -> Datasets:
    """`read_data_sets` with a default folder."""
    return read_data_sets(train_dir)


def extract_images(f: IO[bytes]) -> np.ndarray:
    """The images of an open IDX file, as uint8 of shape [count, rows, columns, 1]."""
    return _read_idx(f, rank=3)[..., np.newaxis]


def extract_labels(f: IO[bytes], one_hot: bool = False, num_classes: int = 10) -> np.ndarray:
    """The labels of an open IDX file."""
    labels = _read_idx(f, rank=1)
    return dense_to_one_hot(labels, num_classes) if one_hot else labels


def dense_to_one_hot(labels_dense: np.ndarray, num_classes: int) -> np.ndarray:
    """A row of float64 for each label, with a one in the label's column."""
    labels = labels_dense.ravel()
    outside = labels[(labels < 0) | (labels >= num_classes)]
    if outside.size:
        raise ValueError(f"label {outside[0]} is outside the {num_classes} classes")
    rows = np.zeros((len(labels), num_classes))
    rows[np.arange(len(labels)), labels] = 1
    return rows


def maybe_download(filename: str, work_directory: str, source_url: str) -> str:
    """The path of `filename` in `work_directory`, downloaded from `source_url` if it is absent."""
    work_directory = local_path(work_directory)
    path = os.path.join(work_directory, filename)
    if not os.path.exists(path):
        from urllib.request import urlopen

        with urlopen(source_url, timeout=30) as response:
            content = response.read()
        os.makedirs(work_directory or ".", exist_ok=True)
        # An interrupted write must not leave a file that the next run would trust.
        partial = f"{path}.{os.getpid()}.partial"
        with open(partial, "wb") as file:
            file.write(content)
        os.replace(partial, path)
        print("Successfully downloaded", filename, len(content), "bytes.")
    return path


def _find_files(folder: str, source_url: str) -> list[str]:
    local = {name: _local_copy(folder, name) for name in _FILES}
    try:
        return [local[name] or maybe_download(name, folder, source_url + name) for name in _FILES]
    except OSError as error:
        missing = ", ".join(name for name in _FILES if not _local_copy(folder, name))
        raise FileNotFoundError(
            f"cannot download MNIST from {source_url} ({error}). "
            f"Put these files, gzipped or not, in {os.path.abspath(folder)}: {missing}"
        ) from None


def _local_copy(folder: str, name: str) -> str | None:
    plain = name.removesuffix(".gz")
    # Some unpacking tools restore the original name, which has a dot before "idx".
    paths = (os.path.join(folder, n) for n in (name, plain, plain.replace("-idx", ".idx")))
    return next(filter(os.path.isfile, paths), None)


def _read_idx(file: IO[bytes], rank: int) -> np.ndarray:
    name = getattr(file, "name", "the file")
    print("Extracting", name)
    content = file.read()
    if content.startswith(_GZIP_MAGIC):
        try:
            content = zlib.decompress(content, wbits=31)
        except zlib.error as error:
            raise ValueError(f"{name} is damaged ({error}); replace it") from None
    header = struct.Struct(f">4x{rank}I")
    if len(content) < header.size or content[:4] != bytes([0, 0, 8, rank]):
        raise ValueError(f"{name} is not an IDX file of {'labels' if rank == 1 else 'images'}")
    shape = header.unpack_from(content)
    count, present = math.prod(shape), len(content) - header.size
    if present < count:
        raise ValueError(f"{name} is cut short, with {present} of {count} values; replace it")
    return np.frombuffer(content, np.uint8, count, header.size).reshape(shape)


def load_dataset(name: str, size: str = "small", test_with_fake_data: bool = False) -> Datasets:
    """The data set called "mnist", from the folder MNIST-data."""
    if name != "mnist":
        raise NotImplementedError(f"suiro can load the data set 'mnist', but not {name!r}")
    return load_mnist()
