"""Optimizers, schedules, hooks, and the sessions that run them."""
