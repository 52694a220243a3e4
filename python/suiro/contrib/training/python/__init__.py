"""contrib.training under the names of TensorFlow's source files."""

from suiro._src.importing import views as _views

_views.add(
    __name__,
    {
        "training": "",
        "training.hparam": "contrib.training:HParams",
        "training.training": "contrib.training",
    },
)
