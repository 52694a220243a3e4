"""tf.keras, as Keras 2.2.4 serves it."""

from suiro._src.importing.registry import export, module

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
PATHS = [
    *_PARTS.split(),
    *(f"applications.{name}" for name in _APPLICATIONS.split()),
    *(f"layers.{name}" for name in _LAYERS.split()),
]

export("old_keras.served", "__version__", to="tf.keras")
module("tf.keras", forwards_to="old_keras.served")
for _path in PATHS:
    module(f"tf.keras.{_path}", forwards_to=f"old_keras.served.{_path}")
module("tf.contrib.keras", same_as="tf.keras")
module("tf.python.keras", same_as="tf.keras")
