"""The example messages."""

from suiro._src.proto import Example, SequenceExample
