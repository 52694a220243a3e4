"""Random changes and standardisation for training on images."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from suiro._src.keras.backend.config import floatx, normalize_data_format
from suiro._src.keras.preprocessing.image import transforms
from suiro._src.keras.preprocessing.image.file_iterators import DataFrameIterator, DirectoryIterator
from suiro._src.keras.preprocessing.image.iterators import NumpyArrayIterator

_AFFINE = "theta", "tx", "ty", "shear", "zx", "zy"


def _within(limit: Any) -> Any:
    return np.random.uniform(-limit, limit) if limit else 0


def _shift(limit: Any, size: int) -> Any:
    """A list holds the choices, and an integer bounds them. Below 1, they are fractions."""
    if not np.any(limit):
        return 0
    if isinstance(limit, (float, np.floating)) or (np.ndim(limit) == 0 and limit < 0):
        amount = _within(limit)
    else:
        amount = np.random.choice(limit) * np.random.choice([-1, 1])
    return amount * size if np.max(limit) < 1 else amount


class ImageDataGenerator:
    """Makes batches of images that are changed at random, and standardised.

    The featurewise options and `zca_whitening` need `fit` first.
    """

    def __init__(
        self,
        featurewise_center: bool = False,
        samplewise_center: bool = False,
        featurewise_std_normalization: bool = False,
        samplewise_std_normalization: bool = False,
        zca_whitening: bool = False,
        zca_epsilon: float = 1e-6,
        rotation_range: float = 0,
        width_shift_range: Any = 0.0,
        height_shift_range: Any = 0.0,
        brightness_range: Any = None,
        shear_range: float = 0.0,
        zoom_range: Any = 0.0,
        channel_shift_range: float = 0.0,
        fill_mode: str = "nearest",
        cval: float = 0.0,
        horizontal_flip: bool = False,
        vertical_flip: bool = False,
        rescale: Any = None,
        preprocessing_function: Any = None,
        data_format: Any = None,
        validation_split: float = 0.0,
        dtype: Any = None,
    ) -> None:
        if validation_split and not 0 < validation_split < 1:
            raise ValueError(
                f"`validation_split` must be strictly between 0 and 1, not {validation_split}"
            )
        if np.ndim(zoom_range) == 0:
            zoom_range = 1 - zoom_range, 1 + zoom_range
        for name, given in (("zoom_range", zoom_range), ("brightness_range", brightness_range)):
            if given is not None and np.shape(given) != (2,):
                raise ValueError(f"`{name}` should be a tuple or list of two floats, not {given!r}")
        self.featurewise_center = (
            featurewise_center or featurewise_std_normalization or zca_whitening
        )
        self.featurewise_std_normalization = featurewise_std_normalization and not zca_whitening
        self.samplewise_center = samplewise_center or samplewise_std_normalization
        self.samplewise_std_normalization = samplewise_std_normalization
        self.zca_whitening, self.zca_epsilon = zca_whitening, zca_epsilon
        self.rotation_range, self.shear_range, self.zoom_range = (
            rotation_range,
            shear_range,
            list(zoom_range),
        )
        self.width_shift_range, self.height_shift_range = width_shift_range, height_shift_range
        self.brightness_range, self.channel_shift_range = brightness_range, channel_shift_range
        self.fill_mode, self.cval, self.interpolation_order = fill_mode, cval, 1
        self.horizontal_flip, self.vertical_flip = horizontal_flip, vertical_flip
        self.rescale, self.preprocessing_function = rescale, preprocessing_function
        self.data_format, self.dtype = normalize_data_format(data_format), dtype or floatx()
        axes = (1, 2, 3) if self.data_format == "channels_last" else (2, 3, 1)
        self.row_axis, self.col_axis, self.channel_axis = axes
        self._validation_split = validation_split
        self.mean: Any = None
        self.std: Any = None
        self.principal_components: Any = None

    def _options(self, given: dict[str, Any]) -> dict[str, Any]:
        own = {"image_data_generator": self, "data_format": self.data_format, "dtype": self.dtype}
        return {**{name: given[name] for name in given if name not in ("self", "kwargs")}, **own}

    def flow(
        self,
        x: Any,
        y: Any = None,
        batch_size: int = 32,
        shuffle: bool = True,
        sample_weight: Any = None,
        seed: int | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        subset: str | None = None,
    ) -> NumpyArrayIterator:
        """Batches from arrays."""
        return NumpyArrayIterator(**self._options(locals()))

    def flow_from_directory(
        self,
        directory: Any,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: Any = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        follow_links: bool = False,
        subset: str | None = None,
        interpolation: str = "nearest",
    ) -> DirectoryIterator:
        """Batches from a folder that has a folder for each class."""
        return DirectoryIterator(**self._options(locals()))

    def flow_from_dataframe(
        self,
        dataframe: Any,
        directory: Any = None,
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
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        subset: str | None = None,
        interpolation: str = "nearest",
        validate_filenames: bool = True,
        **kwargs: Any,
    ) -> DataFrameIterator:
        """Batches from the files that a DataFrame names. As in Keras, `kwargs` do nothing."""
        class_mode = "raw" if class_mode == "other" else class_mode
        return DataFrameIterator(**self._options(locals()))

    def get_random_transform(self, img_shape: Any, seed: int | None = None) -> dict[str, Any]:
        """Arguments for `apply_transform`, drawn from np.random in Keras's order."""
        if seed is not None:
            np.random.seed(seed)
        return {
            "theta": _within(self.rotation_range),
            "tx": _shift(self.height_shift_range, img_shape[self.row_axis - 1]),
            "ty": _shift(self.width_shift_range, img_shape[self.col_axis - 1]),
            "shear": _within(self.shear_range),
            **dict(zip(("zx", "zy"), transforms.random_zoom_factors(self.zoom_range))),
            "flip_horizontal": (np.random.random() < 0.5) * self.horizontal_flip,
            "flip_vertical": (np.random.random() < 0.5) * self.vertical_flip,
            "channel_shift_intensity": _within(self.channel_shift_range) or None,
            "brightness": None
            if self.brightness_range is None
            else np.random.uniform(*self.brightness_range),
        }

    def apply_transform(self, x: Any, transform_parameters: dict[str, Any]) -> Any:
        """One image, changed as the parameters say. Any may be left out."""
        rows, columns, channels = self.row_axis - 1, self.col_axis - 1, self.channel_axis - 1
        given: Any = transform_parameters.get
        x = transforms.apply_affine_transform(
            x,
            **{name: given(name) for name in _AFFINE if name in transform_parameters},
            row_axis=rows,
            col_axis=columns,
            channel_axis=channels,
            fill_mode=self.fill_mode,
            cval=self.cval,
            order=self.interpolation_order,
        )
        if (intensity := given("channel_shift_intensity")) is not None:
            x = transforms.apply_channel_shift(x, intensity)
        for name, axis in (("flip_horizontal", columns), ("flip_vertical", rows)):
            x = np.flip(x, axis) if given(name) else x
        if (factor := given("brightness")) is not None:
            x = np.moveaxis(
                transforms.apply_brightness_shift(np.moveaxis(x, channels, 2), factor), 2, channels
            )
        return x

    def random_transform(self, x: Any, seed: int | None = None) -> Any:
        """One image, changed at random."""
        return self.apply_transform(x, self.get_random_transform(x.shape, seed))

    def _has_fit(self, option: str, statistic: Any) -> bool:
        if getattr(self, option) and statistic is None:
            warnings.warn(
                f"`{option}` does nothing until this ImageDataGenerator's fit() is called",
                stacklevel=3,
            )
        return getattr(self, option) and statistic is not None

    def standardize(self, x: Any) -> Any:
        """`x` preprocessed, scaled and normalised. It is changed in place."""
        if self.preprocessing_function:
            x = self.preprocessing_function(x)
        if self.rescale:
            x *= self.rescale
        if self.samplewise_center:
            x -= np.mean(x)
        if self.samplewise_std_normalization:
            x /= np.std(x) + 1e-6
        if self._has_fit("featurewise_center", self.mean):
            x -= self.mean
        if self._has_fit("featurewise_std_normalization", self.std):
            x /= self.std + 1e-6
        if self._has_fit("zca_whitening", self.principal_components):
            flat = x.reshape(-1, len(self.principal_components))
            x = (flat @ self.principal_components).reshape(x.shape)
        return x

    def fit(self, x: Any, augment: bool = False, rounds: int = 1, seed: int | None = None) -> None:
        """Takes the featurewise statistics from images, or from `rounds` random changes of them."""
        x = np.array(x, self.dtype)
        if x.ndim != 4:
            raise ValueError(f"Input to `.fit()` should have rank 4, but has shape {x.shape}")
        if seed is not None:
            np.random.seed(seed)
        if self.rescale:
            x *= self.rescale
        if augment:
            x = np.array(
                [self.random_transform(image) for _ in range(rounds) for image in x], self.dtype
            )
        axes = 0, self.row_axis, self.col_axis
        if self.featurewise_center:
            self.mean = x.mean(axes, keepdims=True)[0]
            x -= self.mean
        if self.featurewise_std_normalization:
            self.std = x.std(axes, keepdims=True)[0]
            x /= self.std + 1e-6
        if self.zca_whitening:
            flat = x.reshape(len(x), -1)
            directions, variances, _ = np.linalg.svd(flat.T @ flat / len(flat), hermitian=True)
            self.principal_components = (
                directions / np.sqrt(variances + self.zca_epsilon) @ directions.T
            )
