"""Layers, the models made of them, and their training."""
