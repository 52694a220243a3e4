"""tf.keras.utils."""

# ruff: noqa: F401
from suiro._src.keras.utils.progress import Progbar
from suiro._src.keras.utils.sequences import GeneratorEnqueuer, OrderedEnqueuer, Sequence
