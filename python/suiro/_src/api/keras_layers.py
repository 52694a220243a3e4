"""tf.keras.layers."""

from suiro._src.importing.registry import export, module

_LAYERS = "tf.keras.layers"
_SOURCE = "tf.python.keras.layers"

# Our module, TensorFlow's, and the names that both hold.
for _ours, _theirs, _names in (
    ("activation", "advanced_activations", "ELU LeakyReLU PReLU ReLU Softmax ThresholdedReLU"),
    ("activation", "core", "Activation"),
    ("attention", "dense_attention", "AdditiveAttention Attention"),
    (
        "cells",
        "recurrent",
        "GRUCell LSTMCell SimpleRNNCell StackedRNNCells",
    ),
    ("cell_base", "recurrent", "AbstractRNNCell"),
    ("convolutional", "convolutional", "DepthwiseConv2D"),
    ("convolutional_recurrent", "convolutional_recurrent", "ConvLSTM2D"),
    ("core", "core", "ActivityRegularization Dense Masking"),
    ("core", "embeddings", "Embedding"),
    ("lambda_layer", "core", "Lambda"),
    ("local", "local", "LocallyConnected1D LocallyConnected2D"),
    ("merge", "merge", "Add Average Concatenate Dot Maximum Minimum Multiply Subtract"),
    ("merge", "merge", "add average concatenate dot maximum minimum multiply subtract"),
    ("noise", "core", "Dropout SpatialDropout1D SpatialDropout2D SpatialDropout3D"),
    ("noise", "noise", "AlphaDropout GaussianDropout GaussianNoise"),
    ("normalization", "normalization", "BatchNormalization LayerNormalization"),
    ("recurrent", "recurrent", "RNN"),
    ("recurrent_layers", "recurrent", "GRU LSTM SimpleRNN"),
    ("recurrent_layers", "cudnn_recurrent", "CuDNNGRU CuDNNLSTM"),
    ("reshaping", "core", "Flatten Permute RepeatVector Reshape"),
    ("resizing", "convolutional", "Cropping1D Cropping2D Cropping3D"),
    ("resizing", "convolutional", "UpSampling1D UpSampling2D UpSampling3D"),
    ("resizing", "convolutional", "ZeroPadding1D ZeroPadding2D ZeroPadding3D"),
    ("serialization", "serialization", "deserialize serialize"),
    ("wrappers", "wrappers", "Bidirectional TimeDistributed Wrapper"),
):
    export(f"keras.layers.{_ours}", _names, to=f"{_LAYERS} {_SOURCE}.{_theirs}")


def _with_other_spelling(source: str, name: str, other: str) -> None:
    modules = (_LAYERS, f"{_SOURCE}.{source}")
    aliases = " ".join(f"{each}.{other}" for each in modules)
    export(f"keras.layers.{source}", name, to=" ".join(modules), alias=aliases)


for _name in (
    *("Conv1D", "Conv2D", "Conv3D", "Conv2DTranspose", "Conv3DTranspose"),
    *("SeparableConv1D", "SeparableConv2D"),
):
    _with_other_spelling("convolutional", _name, _name.replace("Conv", "Convolution"))
for _kind in ("MaxPooling", "AveragePooling", "GlobalMaxPooling", "GlobalAveragePooling"):
    for _name in (f"{_kind}{rank}D" for rank in (1, 2, 3)):
        _with_other_spelling(
            "pooling", _name, _name.replace("Pooling", "Pool").replace("Average", "Avg")
        )
export(
    "keras.layers.pooling",
    "AveragePooling1D AveragePooling2D AveragePooling3D MaxPooling1D MaxPooling2D MaxPooling3D",
    to=f"{_SOURCE}.convolutional",
)

export(
    "keras.layers.cells",
    "PeepholeLSTMCell",
    to=f"tf.keras.experimental {_SOURCE} {_SOURCE}.recurrent",
)
export("keras.layers.cell_base", "DropoutRNNCellMixin", to=f"{_SOURCE}.recurrent")
export("keras.layers.attention", "BaseDenseAttention", to=f"{_SOURCE}.dense_attention")
export("keras.layers.convolutional", "Conv SeparableConv", to=f"{_SOURCE}.convolutional")
export(
    "keras.layers.convolutional_recurrent",
    "ConvLSTM2DCell",
    to=f"{_SOURCE}.convolutional_recurrent",
)
for _theirs in ("advanced_activations", "convolutional", "core", "recurrent", "wrappers"):
    export("keras.engine.base_layer", "Layer", to=f"{_SOURCE}.{_theirs}")
    export("keras.engine.input_spec", "InputSpec", to=f"{_SOURCE}.{_theirs}")
export("keras.layers.merge", "_Merge", to=f"{_SOURCE}.merge")
export("keras.layers.bytecode", "func_dump func_load", to="tf.python.keras.utils.generic_utils")
export(
    "keras.layers.windows",
    "conv_output_length convert_data_format normalize_padding normalize_tuple",
    to="tf.python.keras.utils.conv_utils tf.python.layers.utils",
)
export("keras.layers.windows", "deconv_output_length", to="tf.python.keras.utils.conv_utils")
module(_LAYERS, "The layers of tf.keras.")
module(_SOURCE, includes=_LAYERS)

export(
    "feature_column.keras_layers",
    "DenseFeatures",
    to=f"{_LAYERS} tf.python.feature_column.dense_features",
)
export("feature_column.keras_layers", "SequenceFeatures", to="tf.keras.experimental")
export(
    "feature_column.sequence",
    """sequence_categorical_column_with_hash_bucket sequence_categorical_column_with_identity
    sequence_categorical_column_with_vocabulary_file sequence_numeric_column
    sequence_categorical_column_with_vocabulary_list""",
    to="tf.feature_column",
)
