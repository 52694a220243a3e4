"""Tables of the public names. Every file here is one: see `importing/registry.py`."""
