"""Parts of training that have no name under `tf.train`, or that subclasses import."""

from suiro._src.importing import namespace as _namespace
from suiro._src.importing import views as _views

_namespace.fill(globals())
_views.add(
    __name__,
    {
        "adam": "train:AdamOptimizer",
        "basic_session_run_hooks": "train",
        "checkpoint_management": "train",
        "checkpoint_utils": "train",
        "coordinator": "train:Coordinator",
        "gradient_descent": "train:GradientDescentOptimizer",
        "input": "train",
        "learning_rate_decay": "_src.training.learning_rate_decay",
        "monitored_session": "train",
        "queue_runner": "train",
        "saveable_object": "_src.checkpoint.saveables",
        "saver": "train _src.checkpoint.saveables:BaseSaverBuilder",
        "session_run_hook": "train",
        "slot_creator": "_src.training.slot_creator",
        "training": "train",
        "training_util": "_src.variables.global_step",
    },
)
