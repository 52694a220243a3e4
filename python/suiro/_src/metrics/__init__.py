"""tf.metrics."""
