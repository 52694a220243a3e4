"""tf.layers."""

from suiro._src.importing.registry import export

export(
    "keras.layers.arguments",
    "choose",
    alias="tf.contrib.framework.smart_cond tf.python.framework.smart_cond.smart_cond "
    "tf.python.keras.utils.tf_utils.smart_cond "
    "tf.python.layers.utils.smart_cond "
    "tf.contrib.layers.python.layers.utils.smart_cond",
)
export(
    "keras.layers.arguments",
    "known_flag",
    alias="tf.python.framework.smart_cond.smart_constant_value "
    "tf.python.keras.utils.tf_utils.constant_value "
    "tf.python.layers.utils.constant_value "
    "tf.contrib.layers.python.layers.utils.constant_value",
)

export("keras.engine.input_spec", "InputSpec", to="tf.layers tf.python.layers.base")
export("layers.base", "Layer", to="tf.layers tf.python.layers.base")
export(
    "layers.base",
    "keras_style_scope set_keras_style",
    to="tf.layers.experimental tf.python.layers.base",
)

export(
    "layers.convolutional",
    "Conv1D Conv2D Conv2DTranspose Conv3D Conv3DTranspose SeparableConv1D SeparableConv2D "
    "conv1d conv2d conv2d_transpose conv3d conv3d_transpose separable_conv1d "
    "separable_conv2d",
    to="tf.layers tf.python.layers.convolutional",
)
export(
    "layers.pooling",
    "AveragePooling1D AveragePooling2D AveragePooling3D MaxPooling1D MaxPooling2D "
    "MaxPooling3D average_pooling1d average_pooling2d average_pooling3d max_pooling1d "
    "max_pooling2d max_pooling3d",
    to="tf.layers tf.python.layers.pooling",
)

export(
    "layers.core",
    "Dense Dropout Flatten dense dropout flatten",
    to="tf.layers tf.python.layers.core",
)

export(
    "layers.normalization",
    "BatchNormalization batch_normalization",
    to="tf.layers tf.python.layers.normalization",
)
