"""The modules under `tensorflow.python` that programs import directly."""

from suiro import _namespace, _views

_namespace.fill(globals())
_views.add(
    __name__,
    {
        "client": "",
        "client.device_lib": "_framework.device_list",
        "client.session": "_framework.session",
        "client.timeline": "_diagnose.timeline",
        "eager": "",
        "eager.context": "tf:executing_eagerly",
        "layers": "",
        "layers.base": "_layers.base",
        "layers.convolutional": "layers",
        "layers.core": "layers",
        "layers.layers": "layers",
        "layers.normalization": "layers",
        "layers.pooling": "layers",
        "layers.utils": "_layers.arguments:smart_cond=choose "
        "_layers.arguments:constant_value=known_flag",
    },
)
