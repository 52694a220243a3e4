"""The base of the optimizers."""

from suiro._training.optimizer import Optimizer

__all__ = ["Optimizer"]
