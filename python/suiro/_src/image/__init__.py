"""The ops of tf.image. An image is [height, width, channels], and most take a batch too."""
