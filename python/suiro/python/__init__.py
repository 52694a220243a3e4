"""The modules under `tensorflow.python` that programs import directly."""

from suiro._src.importing import namespace as _namespace
from suiro._src.importing import views as _views

_namespace.fill(globals())
_views.add(
    __name__,
    {
        "client": "",
        "client.device_lib": "_src.framework.device_list",
        "client.session": "_src.framework.session",
        "client.timeline": "_src.profiler.timeline",
        "data": "data",
        "data.ops": "",
        "data.ops.dataset_ops": "data",
        # Programs import the debugger at the top, and use it only under a flag.
        "debug": "",
        "estimator": "",
        "estimator.estimator": "estimator",
        "estimator.export": "",
        "estimator.export.export": "estimator.export",
        "estimator.export.export_output": "estimator.export",
        "estimator.inputs": "",
        "estimator.inputs.numpy_io": "estimator.inputs",
        "estimator.model_fn": "estimator",
        "estimator.run_config": "estimator:RunConfig",
        "feature_column": "",
        "feature_column.feature_column": "feature_column",
        "eager": "",
        "eager.context": "tf:executing_eagerly",
        "layers": "",
        "layers.base": "_src.layers.base",
        "layers.convolutional": "layers",
        "layers.core": "layers",
        "layers.layers": "layers",
        "layers.normalization": "layers",
        "layers.pooling": "layers",
        "layers.utils": "_src.layers.arguments:smart_cond=choose "
        "_src.layers.arguments:constant_value=known_flag",
    },
)
