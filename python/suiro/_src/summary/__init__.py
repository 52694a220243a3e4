"""Summaries for TensorBoard, and the files that hold them."""
