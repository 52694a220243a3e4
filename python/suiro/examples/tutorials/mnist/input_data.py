"""The tutorials' MNIST reader."""

from suiro._mnist import read_data_sets

__all__ = ["read_data_sets"]
