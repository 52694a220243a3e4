"""The step stats messages."""

from suiro._proto import DeviceStepStats, NodeExecStats, StepStats
