"""Recurrent cells, and the functions that run them over a sequence."""
