"""tf.keras.datasets: well-known data, from ~/.keras/datasets or else a download."""
