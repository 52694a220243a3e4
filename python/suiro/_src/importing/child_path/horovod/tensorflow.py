"""Gives `suiro.horovod` in its own place."""

import sys

import suiro.horovod

sys.modules[__name__] = suiro.horovod
