"""tf.keras.preprocessing.image. Files need Pillow, and affine transforms need SciPy."""
