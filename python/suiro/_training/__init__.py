"""Optimizers, schedules, clipping and moving averages."""
