"""Feature columns: descriptions of how a table of raw features becomes a model's input."""
