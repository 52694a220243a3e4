"""Parts of training that have no name under `tf.train`, or that subclasses import."""

from suiro import _namespace, _views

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
        "learning_rate_decay": "_training.schedules",
        "monitored_session": "train",
        "queue_runner": "train",
        "saveable_object": "_files.saveables",
        "saver": "train _files.saveables:BaseSaverBuilder",
        "session_run_hook": "train",
        "slot_creator": "_training.slots",
        "training": "train",
        "training_util": "_variables.global_step",
    },
)
