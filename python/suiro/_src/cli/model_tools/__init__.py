"""The commands that take a model's files: inspect, draw, predict and freeze."""
