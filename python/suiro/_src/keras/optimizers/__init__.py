"""tf.keras.optimizers."""

# ruff: noqa: F401
from suiro._src.keras.optimizers.adam import Adam, Adamax, Nadam
from suiro._src.keras.optimizers.base import Optimizer as LegacyOptimizer
from suiro._src.keras.optimizers.base import TFOptimizer
from suiro._src.keras.optimizers.descent import SGD, Adadelta, Adagrad, Ftrl, RMSprop
from suiro._src.keras.optimizers.lookup import deserialize, get, serialize
from suiro._src.keras.optimizers.optimizer_v2 import OptimizerV2
