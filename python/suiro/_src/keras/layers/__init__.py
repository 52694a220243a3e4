"""The layers of tf.keras, which tf.layers and contrib extend."""
