"""Parts of training that have no name under `tf.train`, or that subclasses import."""
