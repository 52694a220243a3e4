"""The base of the optimizers."""

from suiro._src.training.optimizer import Optimizer

__all__ = ["Optimizer"]
