"""Seeded random problems, run on suiro and on TensorFlow 1.15.5. See docs/testing.md."""
