"""tf.layers: objects that own variables and build the nodes that use them."""
