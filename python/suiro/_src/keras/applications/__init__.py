"""tf.keras.applications. Layers have the names and the order that published weights need."""
