"""Keras 2.2.4 running on suiro. It is an optional extra: `pip install 'suiro[keras]'`."""

import typing as _typing

from suiro import _keras, _views

_PARTS = (
    "activations applications backend callbacks constraints datasets datasets.boston_housing "
    "datasets.cifar10 datasets.cifar100 datasets.fashion_mnist datasets.imdb datasets.mnist "
    "datasets.reuters initializers layers losses metrics models optimizers preprocessing "
    "preprocessing.image preprocessing.sequence preprocessing.text regularizers utils"
)

_views.add(__name__, {part: f"keras.{part}" for part in _PARTS.split()})


def __getattr__(name: str) -> _typing.Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(_keras.module("keras"), name)
