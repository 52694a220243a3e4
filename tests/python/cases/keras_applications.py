"""tf.keras.applications: published weights load only into the same layers in the same order."""

import json
import zlib

import numpy as np
from harness import case, each, sample

MODELS = {
    "dense": ("DenseNet121", {"include_top": False, "pooling": "max"}),
    "inception": ("InceptionV3", {}),
    "inception_resnet": ("InceptionResNetV2", {"classes": 3}),
    "mobile": ("MobileNet", {"alpha": 0.25, "input_shape": (128, 128, 3)}),
    "mobile_v2": ("MobileNetV2", {"alpha": 1.3, "input_shape": (97, 96, 1)}),
    "nas": ("NASNetMobile", {}),
    "residual": ("ResNet50", {}),
    "residual_v2": ("ResNet50V2", {"include_top": False, "pooling": "avg"}),
    "vgg": ("VGG19", {}),
    "xception": ("Xception", {"include_top": False, "pooling": "avg"}),
}


def _checksum(value):
    return zlib.crc32(json.dumps(value, sort_keys=True).encode())


@case(nodes=False)
@each(kind=MODELS)
def layers_and_weights(tf, kind):
    model = getattr(tf.keras.applications, kind[0])(weights=None, **kind[1])
    layers = json.loads(model.to_json())["config"]["layers"]
    for layer in layers:
        if layer["class_name"] == "Lambda":
            layer["config"] = layer["config"]["arguments"]
    weights = [(weight.name, weight.shape.as_list()) for weight in model.weights]
    return model.name, len(layers), model.count_params(), _checksum(weights), _checksum(layers)


@case(nodes=False)
@each(module=["vgg16", "xception", "densenet"], data_format=["channels_last", "channels_first"])
def preprocess_input(tf, module, data_format):
    preprocess = getattr(tf.keras.applications, module).preprocess_input
    pixels = (np.abs(sample([2, 3, 3, 3])) * 100).astype("uint8")
    # TensorFlow keeps the first means that it subtracts from a tensor, for every graph and mode.
    takes_tensor = data_format == "channels_last" and module != "densenet"
    tensor = tf.constant(pixels, "float32") if takes_tensor else pixels
    return [preprocess(each, data_format=data_format) for each in (pixels, pixels[0], tensor)]


@case(raises=True)
@each(
    options={
        "no_file": {"weights": "nothing"},
        "classes": {"classes": 10},
        "size": {"input_shape": (100, 100, 3)},
        "small": {"input_shape": (8, 8, 3), "weights": None},
        "unknown": {"input_shape": (None, None, 3), "weights": None},
        "grey": {"input_shape": (64, 64, 1), "include_top": False},
    }
)
def bad_request(tf, options):
    return tf.keras.applications.VGG16(**options)
