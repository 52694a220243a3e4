"""contrib.layers under the names of TensorFlow's source files."""

from suiro._src.importing import views as _views

_views.add(
    __name__,
    {
        "layers": "contrib.layers",
        "layers.initializers": "_src.contrib.initializers_and_regularizers",
        "layers.layers": "_src.contrib.layers _src.contrib.normalization",
        "layers.optimizers": "_src.contrib.training",
        "layers.regularizers": "_src.contrib.initializers_and_regularizers",
        "layers.utils": "_src.contrib.layer_utils _src.layers.arguments:smart_cond=choose"
        " _src.layers.arguments:constant_value=known_flag",
    },
)
