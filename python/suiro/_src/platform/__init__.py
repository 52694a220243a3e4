"""Files, flags and devices: what a program asks of its machine."""
