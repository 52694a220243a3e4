"""The example messages."""

from suiro._proto import Example, SequenceExample
