"""Keras 2.2.4 running on suiro. It is an optional extra: `pip install 'suiro[keras]'`."""

import typing as _typing

from suiro._src import old_keras as _keras
from suiro._src.importing import namespace as _namespace
from suiro._src.importing import views as _views

_APPLICATIONS = (
    "densenet imagenet_utils inception_resnet_v2 inception_v3 mobilenet mobilenet_v2 nasnet "
    "resnet50 vgg16 vgg19 xception"
)
_LAYERS = "advanced_activations convolutional core embeddings merge normalization pooling recurrent"
_PARTS = (
    "activations applications backend callbacks constraints datasets datasets.boston_housing "
    "datasets.cifar10 datasets.cifar100 datasets.fashion_mnist datasets.imdb datasets.mnist "
    "datasets.reuters initializers layers losses metrics models optimizers preprocessing "
    "preprocessing.image preprocessing.sequence preprocessing.text regularizers utils "
    "utils.data_utils utils.np_utils wrappers wrappers.scikit_learn"
)
_PATHS = [
    *_PARTS.split(),
    *(f"applications.{name}" for name in _APPLICATIONS.split()),
    *(f"layers.{name}" for name in _LAYERS.split()),
]

# What tf.keras has in place of Keras's own, or besides.
_OWN = {
    "backend": "_src.old_keras.crossentropy",
    "initializers": "_src.keras.initializers",
    "layers": "_src.old_keras.layers",
    "losses": "_src.old_keras.losses",
    "models": "_src.old_keras.models",
    "optimizers": "_src.old_keras.optimizers",
}

_views.add(__name__, {part: f"{_OWN.get(part, '')} keras.{part}" for part in _PATHS})


def __getattr__(name: str) -> _typing.Any:
    if name == "__version__":
        return "2.2.4-tf"
    if name.startswith("_"):
        raise AttributeError(name)
    source = _keras.module(
        "suiro._src.old_keras.models" if name in ("Model", "Sequential") else "keras"
    )
    if not hasattr(source, name):
        raise _namespace.missing(__name__, name, dir(source))
    return getattr(source, name)
