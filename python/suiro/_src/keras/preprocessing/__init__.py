"""tf.keras.preprocessing."""
