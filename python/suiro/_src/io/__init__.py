"""TFRecord files, parsing, and GraphDefs in files."""
