"""What models are judged by: losses, metrics and distributions."""
