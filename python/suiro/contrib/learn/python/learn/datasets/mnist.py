"""The MNIST reader and its parts."""

from suiro._src.contrib.mnist import *
