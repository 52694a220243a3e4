"""tf.keras.callbacks."""

# ruff: noqa: F401
from suiro._src.keras.callbacks.base import Callback, CallbackList, LambdaCallback
from suiro._src.keras.callbacks.loggers import (
    BaseLogger,
    CSVLogger,
    History,
    ProgbarLogger,
    RemoteMonitor,
)
from suiro._src.keras.callbacks.model_checkpoint import ModelCheckpoint
from suiro._src.keras.callbacks.monitors import (
    EarlyStopping,
    LearningRateScheduler,
    ReduceLROnPlateau,
    TerminateOnNaN,
)
from suiro._src.keras.callbacks.setup import configure_callbacks, make_logs, set_callback_parameters
from suiro._src.keras.callbacks.tensorboard import TensorBoard
