"""The tutorials' MNIST reader."""

from suiro._src.contrib.mnist import read_data_sets

__all__ = ["read_data_sets"]
