"""contrib.layers under the names of TensorFlow's source files."""

from suiro import _views

_views.add(
    __name__,
    {
        "layers": "contrib.layers",
        "layers.initializers": "_contrib.weights",
        "layers.layers": "_contrib.layers _contrib.normalization",
        "layers.optimizers": "_contrib.training",
        "layers.regularizers": "_contrib.weights",
        "layers.utils": "_contrib.plumbing _layers.arguments:smart_cond=choose"
        " _layers.arguments:constant_value=known_flag",
    },
)
