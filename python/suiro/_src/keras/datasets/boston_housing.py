"""The Boston house prices."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.keras.datasets.origins import Split, fetch, shuffled


def load_data(path: Any = "boston_housing.npz", test_split: float = 0.2, seed: int = 113) -> Split:
    """13 features and the median price of 506 districts. It seeds np.random."""
    if not 0 <= test_split < 1:
        raise ValueError(f"test_split must be in [0, 1), not {test_split}")
    with np.load(fetch("boston_housing.npz", path)) as file:
        np.random.seed(seed)
        x, y = shuffled(file["x"], file["y"])
    border = int(len(x) * (1 - test_split))
    return (x[:border], y[:border]), (x[border:], y[border:])
