"""The MNIST reader and its parts."""

from suiro._mnist import *
