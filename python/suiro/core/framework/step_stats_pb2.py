"""The step stats messages."""

from suiro._src.proto import DeviceStepStats, NodeExecStats, StepStats
