"""contrib.slim under the names of TensorFlow's source files."""

from suiro._src.importing import views as _views

_views.add(
    __name__,
    {
        "slim": "contrib.slim",
        "slim.data": "",
        "slim.data.dataset": "contrib.slim.dataset",
        "slim.data.dataset_data_provider": "contrib.slim.dataset_data_provider",
        "slim.data.parallel_reader": "contrib.slim.parallel_reader",
        "slim.data.prefetch_queue": "contrib.slim.prefetch_queue",
        "slim.data.tfexample_decoder": "contrib.slim.tfexample_decoder",
        "slim.evaluation": "contrib.slim.evaluation",
        "slim.learning": "contrib.slim.learning",
    },
)
