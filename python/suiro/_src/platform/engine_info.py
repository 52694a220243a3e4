"""What the engine says of itself."""

from suiro import _engine

gpu_counters = _engine.gpu_counters
suiro_version = _engine.version
