"""Endless batches of images from files, listed by a folder or by a pandas DataFrame."""

from __future__ import annotations

import os
import warnings
from typing import Any

import numpy as np

from suiro._src.keras.preprocessing.image.files import CHANNELS, img_to_array, load_img
from suiro._src.keras.preprocessing.image.iterators import ImageIterator

_CLASS_MODES = "binary", "categorical", "sparse"


class _FileIterator(ImageIterator):
    allowed_class_modes: tuple[str | None, ...] = (*_CLASS_MODES, "input", None)
    class_indices: dict[Any, int]
    classes: Any
    sample_weight: Any = None
    _targets: Any = None

    def _configure_files(
        self, directory: Any, size: Any, color_mode: str, interpolation: str, class_mode: Any
    ) -> None:
        if color_mode not in CHANNELS:
            raise ValueError(f"Invalid color mode: {color_mode}; use one of {list(CHANNELS)}")
        if class_mode not in self.allowed_class_modes:
            raise ValueError(
                f"Invalid class_mode: {class_mode}; use one of {self.allowed_class_modes}"
            )
        self.directory, self.target_size, self.class_mode = directory, tuple(size), class_mode
        self.color_mode, self.interpolation = color_mode, interpolation
        is_last, channels = self.data_format == "channels_last", CHANNELS[color_mode]
        self.image_shape = (*size, channels) if is_last else (channels, *size)

    def _list(self, filenames: list[str]) -> None:
        self.filenames, self.samples = filenames, len(filenames)
        self.filepaths = [os.path.join(self.directory, name) for name in filenames]

    @property
    def labels(self) -> Any:
        """The classes' numbers, or the targets where those are not classes."""
        return self.classes if self._targets is None else self._targets

    def _image(self, index: int) -> np.ndarray:
        image = load_img(
            self.filepaths[index], False, self.color_mode, self.target_size, self.interpolation
        )
        return img_to_array(image, self.data_format, np.float32)

    def _get_batches_of_transformed_samples(self, index_array: Any) -> Any:
        images: Any = self._images(index_array)
        if self.class_mode is None:
            return images
        targets: Any
        if self.class_mode == "input":
            targets = images.copy()
        elif self.class_mode == "categorical":
            targets = np.zeros((len(images), len(self.class_indices)), self.dtype)
            for row, index in zip(targets, index_array):
                row[self.classes[index]] = 1
        elif self.class_mode == "multi_output":
            targets = [column[index_array] for column in self._targets]
        elif self.class_mode == "raw":
            targets = self._targets[index_array]
        else:
            targets = np.array([self.classes[index] for index in index_array], self.dtype)
        if self.sample_weight is None:
            return images, targets
        return images, targets, self.sample_weight[index_array]


class DirectoryIterator(_FileIterator):
    """Batches of the images in a folder that has a folder for each class."""

    def __init__(
        self,
        directory: Any,
        image_data_generator: Any,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: Any = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        data_format: Any = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        follow_links: bool = False,
        subset: str | None = None,
        interpolation: str = "nearest",
        dtype: Any = None,
    ) -> None:
        self._configure(
            image_data_generator, data_format, dtype, save_to_dir, save_prefix, save_format
        )
        self._configure_files(directory, target_size, color_mode, interpolation, class_mode)
        if classes is None or not len(classes):
            classes = sorted(entry.name for entry in os.scandir(directory) if entry.is_dir())
        self.num_classes, self.subset = len(classes), subset
        self.class_indices = {name: number for number, name in enumerate(classes)}
        by_class = [self._files_of(name, follow_links) for name in classes]
        self._list([name for names in by_class for name in names])
        self.classes = np.repeat(np.arange(len(classes), dtype=np.int32), list(map(len, by_class)))
        print(f"Found {self.samples} images belonging to {self.num_classes} classes.")
        super().__init__(self.samples, batch_size, shuffle, seed)

    def _files_of(self, class_name: str, follow_links: bool) -> list[str]:
        top = os.path.join(self.directory, class_name)
        names = [
            os.path.join(class_name, os.path.relpath(os.path.join(folder, name), top))
            for folder, _, files in sorted(os.walk(top, followlinks=follow_links))
            for name in sorted(files)
            if name.lower().endswith(self.white_list_formats)
        ]
        return names[self._part(self.subset, len(names))]


class DataFrameIterator(_FileIterator):
    """Batches of the images whose file names are in the column `x_col`."""

    allowed_class_modes = (*_FileIterator.allowed_class_modes, "multi_output", "raw")

    def __init__(
        self,
        dataframe: Any,
        directory: Any = None,
        image_data_generator: Any = None,
        x_col: Any = "filename",
        y_col: Any = "class",
        weight_col: Any = None,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: Any = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        data_format: Any = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        subset: str | None = None,
        interpolation: str = "nearest",
        dtype: Any = None,
        validate_filenames: bool = True,
    ) -> None:
        self._configure(
            image_data_generator, data_format, dtype, save_to_dir, save_prefix, save_format
        )
        self._configure_files(directory or "", target_size, color_mode, interpolation, class_mode)
        _require_values(dataframe[x_col], (str,), f"x_col={x_col!r}")
        if class_mode == "multi_output" and not isinstance(y_col, list):
            raise TypeError(f'If class_mode="multi_output", y_col must be a list, not {y_col!r}')
        rows = self._with_files(dataframe, x_col) if validate_filenames else dataframe
        if class_mode in _CLASS_MODES:
            rows = self._with_classes(rows, y_col, classes)
        part = self._part(subset, len(rows))
        rows, self.subset = rows.iloc[part], subset
        self._list(rows[x_col].tolist())
        news = (
            f"Found {self.samples} {'' if validate_filenames else 'non-'}validated image filenames"
        )
        if class_mode in _CLASS_MODES:
            self.classes = self.classes[part]
            news += f" belonging to {len(self.class_indices)} classes"
        elif class_mode == "multi_output":
            self._targets = [np.array(rows[name].tolist()) for name in y_col]
        elif class_mode == "raw":
            self._targets = rows[y_col].to_numpy()
        if weight_col:
            _require_values(rows[weight_col], (int, float, np.number), f"weight_col={weight_col!r}")
            self.sample_weight = rows[weight_col].to_numpy()
        print(news + ".")
        super().__init__(self.samples, batch_size, shuffle, seed)

    def _with_files(self, rows: Any, column: Any) -> Any:
        paths = (os.path.join(self.directory, name) for name in rows[column])
        found = [
            path.lower().endswith(self.white_list_formats) and os.path.isfile(path)
            for path in paths
        ]
        if missing := found.count(False):
            warnings.warn(
                f"Ignoring {missing} invalid image filename(s) in x_col={column!r}.",
                stacklevel=4,
            )
        return rows.loc[found]

    def _with_classes(self, rows: Any, column: Any, wanted: Any) -> Any:
        """Numbers the classes, and gives the rows that have any of those wanted."""
        kinds = (str, list, tuple) if self.class_mode == "categorical" else (str,)
        _require_values(
            rows[column], kinds, f"y_col={column!r}, with class_mode={self.class_mode!r},"
        )
        labels = [[each] if isinstance(each, str) else each for each in rows[column]]
        names = sorted(set(wanted or (name for each in labels for name in each)))
        if self.class_mode == "binary" and len(names) != 2:
            raise ValueError(f'If class_mode="binary" there must be 2 classes, not {len(names)}')
        self.class_indices = known = {name: number for number, name in enumerate(names)}
        numbers = [[known[name] for name in each if name in known] for each in labels]
        kept = [bool(each) or not wanted for each in numbers]
        rows, numbers = rows.loc[kept], [each for each, keeps in zip(numbers, kept) if keeps]
        self.classes = [
            n[0] if isinstance(label, str) else n for label, n in zip(rows[column], numbers)
        ]
        return rows


def _require_values(column: Any, kinds: tuple[type, ...], what: str) -> None:
    for value in column:
        if not isinstance(value, kinds):
            allowed = " or ".join(kind.__name__ for kind in kinds)
            raise TypeError(
                f"the column {what} must hold values of type {allowed}, but has {value!r}"
            )
