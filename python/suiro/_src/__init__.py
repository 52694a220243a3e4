"""The implementation, in layers that import only downwards. docs/architecture.md has the map."""
