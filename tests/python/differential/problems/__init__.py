"""Every problem by name. Importing a family declares its problems."""

from . import (
    array,
    elementwise,
    image,
    linalg,
    losses,
    mistakes,
    nn,
    optimizers,
    reductions,
    shapes,
)
from .declare import PROBLEMS

__all__ = [
    "PROBLEMS",
    "array",
    "elementwise",
    "image",
    "linalg",
    "losses",
    "mistakes",
    "nn",
    "optimizers",
    "reductions",
    "shapes",
]
