"""The modules under `tensorflow.python` that programs import directly."""
