"""Endless batches of transformed images: the base, and the one for arrays."""

from __future__ import annotations

import os
import threading
from typing import Any

import numpy as np

from suiro._src.keras.backend.config import floatx, normalize_data_format
from suiro._src.keras.preprocessing.image.files import array_to_img
from suiro._src.keras.utils.sequences import Sequence


class Iterator(Sequence):
    """Batches of `n` examples, by number or through `next`.

    A subclass defines `_get_batches_of_transformed_samples(index_array)`.
    """

    white_list_formats = "png", "jpg", "jpeg", "bmp", "ppm", "tif", "tiff"

    def __init__(self, n: int, batch_size: int, shuffle: bool, seed: int | None) -> None:
        self.n, self.batch_size, self.shuffle, self.seed = n, batch_size, shuffle, seed
        self.batch_index = self.total_batches_seen = 0
        self.index_array: Any = None
        self.lock = threading.Lock()
        self.index_generator = self._flow_index()

    def _set_index_array(self) -> None:
        self.index_array = np.random.permutation(self.n) if self.shuffle else np.arange(self.n)

    def _indices(self, number: int, reorders: bool) -> np.ndarray:
        if self.seed is not None:
            np.random.seed(self.seed + self.total_batches_seen)
        self.total_batches_seen += 1
        if reorders or self.index_array is None:
            self._set_index_array()
        return self.index_array[self.batch_size * number : self.batch_size * (number + 1)]

    def _flow_index(self) -> Any:
        self.reset()
        while True:
            number = self.batch_index
            self.batch_index = number + 1 if number + 1 < len(self) else 0
            yield self._indices(number, reorders=number == 0)

    def _get_batches_of_transformed_samples(self, index_array: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define how a batch is made")

    def __len__(self) -> int:
        return -(-self.n // self.batch_size)

    def __getitem__(self, index: int) -> Any:
        if index >= len(self):
            raise ValueError(
                f"Asked to retrieve element {index}, but the Sequence has length {len(self)}"
            )
        with self.lock:
            indices = self._indices(index, reorders=False)
        return self._get_batches_of_transformed_samples(indices)

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        return self.next()

    def next(self) -> Any:
        """The next batch."""
        with self.lock:
            indices = next(self.index_generator)
        return self._get_batches_of_transformed_samples(indices)

    def reset(self) -> None:
        """Makes `next` start an epoch."""
        self.batch_index = 0

    def on_epoch_end(self) -> None:
        self._set_index_array()


class ImageIterator(Iterator):
    """Passes each image through an ImageDataGenerator, and may save the result."""

    image_shape: tuple[int, ...]
    # The names of saved files have a random number below this.
    _name_limit = 10**7

    def _configure(self, generator: Any, data_format: Any, dtype: Any, *saving: Any) -> None:
        self.image_data_generator = generator
        self.data_format, self.dtype = normalize_data_format(data_format), dtype or floatx()
        self.save_to_dir, self.save_prefix, self.save_format = saving

    def _part(self, subset: str | None, count: int) -> slice:
        """Validation takes the first examples, and training the rest."""
        if subset is None:
            return slice(None)
        if subset not in ("training", "validation"):
            raise ValueError(f"Invalid subset name: {subset}; it must be training or validation")
        border = int(count * self.image_data_generator._validation_split)
        return slice(border) if subset == "validation" else slice(border, None)

    def _image(self, index: int) -> np.ndarray:
        """A new array."""
        raise NotImplementedError

    def _images(self, indices: Any) -> np.ndarray:
        batch, generator = (
            np.empty((len(indices), *self.image_shape), self.dtype),
            self.image_data_generator,
        )
        for place, index in enumerate(indices):
            image = self._image(index)
            if generator:
                image = generator.apply_transform(
                    image, generator.get_random_transform(image.shape)
                )
                image = generator.standardize(image)
            batch[place] = image
        for image, index in zip(batch, indices) if self.save_to_dir else ():
            number = np.random.randint(self._name_limit)
            name = f"{self.save_prefix}_{index}_{number}.{self.save_format}"
            array_to_img(image, self.data_format).save(os.path.join(self.save_to_dir, name))
        return batch


class NumpyArrayIterator(ImageIterator):
    """Batches of an array of images. `x` may be a pair of that and other inputs."""

    _name_limit = 10**4

    def __init__(
        self,
        x: Any,
        y: Any,
        image_data_generator: Any,
        batch_size: int = 32,
        shuffle: bool = False,
        sample_weight: Any = None,
        seed: int | None = None,
        data_format: Any = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        subset: str | None = None,
        dtype: Any = None,
    ) -> None:
        self._configure(
            image_data_generator, data_format, dtype, save_to_dir, save_prefix, save_format
        )
        others: Any = []
        if isinstance(x, (list, tuple)):
            x, others = x[0], x[1] if isinstance(x[1], list) else [x[1]]
        for each in (*others, y, sample_weight):
            if each is not None and len(each) != len(x):
                raise ValueError(
                    "The images, other inputs, labels and weights should have the same length, but "
                    f"there are {len(x)} images and {len(each)} of another"
                )
        part = self._part(subset, len(x))
        if subset is not None and y is not None:
            first, rest = (y[self._part(each, len(x))] for each in ("validation", "training"))
            if not np.array_equal(np.unique(first), np.unique(rest)):
                raise ValueError(
                    "Training and validation subsets have different number of classes after the "
                    "split. If the arrays are sorted by label, shuffle them first"
                )
        self.x = np.asarray(x[part], self.dtype)
        if self.x.ndim != 4:
            raise ValueError(f"The images should have rank 4, but have shape {self.x.shape}")
        self.x_misc = [np.asarray(each)[part] for each in others]
        self.y, self.sample_weight = (
            None if each is None else np.asarray(each)[part] for each in (y, sample_weight)
        )
        self.image_shape = self.x.shape[1:]
        super().__init__(len(self.x), batch_size, shuffle, seed)

    def _image(self, index: int) -> np.ndarray:
        return self.x[index].copy()

    def _get_batches_of_transformed_samples(self, index_array: Any) -> Any:
        inputs: Any = self._images(index_array)
        if self.x_misc:
            inputs = [inputs, *(each[index_array] for each in self.x_misc)]
        if self.y is None:
            return inputs
        return inputs, *(
            each[index_array] for each in (self.y, self.sample_weight) if each is not None
        )
