"""Rearranges a file's arrays for a layer or an optimizer that stores them in another way."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

_CONVOLUTIONS = ("Conv1D", "Conv2D", "Conv3D", "Conv2DTranspose", "ConvLSTM2D")


def stored_weights(layer: Any) -> list[Any]:
    """The order in files, which for an inner model is not that of `weights`."""
    return layer.trainable_weights + layer.non_trainable_weights


def _by_gate(kernel: Any, gates: int, function: Callable[[Any], Any]) -> Any:
    return np.hstack([function(part) for part in np.hsplit(kernel, gates)])


def _recurrent(layer: Any, kind: str, arrays: list[Any]) -> list[Any]:
    """CuDNN's layers keep each gate's matrices transposed, and two biases."""
    is_lstm = kind.endswith("LSTM")
    gates = 4 if is_lstm else 3
    if len(arrays) == 3 * gates:  # Keras 1 kept the gates apart.
        order = (0, 2, 1, 3) if is_lstm else (0, 1, 2)
        arrays = [np.concatenate([arrays[3 * g + part] for g in order], -1) for part in range(3)]
    if len(arrays) != 3:
        return arrays
    kernel, recurrent, bias = arrays
    from_cudnn = bias.shape == (2 * gates * recurrent.shape[0],)
    if from_cudnn == kind.startswith("CuDNN"):
        return arrays
    if not is_lstm and not (layer.reset_after if from_cudnn else bias.ndim == 2):
        raise ValueError(
            f"layer '{layer.name}': GRU(reset_after=False) is not compatible with CuDNNGRU"
        )
    if is_lstm:
        bias = bias.reshape(2, -1).sum(0) if from_cudnn else np.tile(bias / 2, 2)
    else:
        bias = bias.reshape((2, -1) if from_cudnn else -1)
    memory = "F" if from_cudnn else "C"
    kernel = _by_gate(kernel, gates, lambda part: part.T.reshape(part.shape, order=memory))
    return [kernel, _by_gate(recurrent, gates, np.transpose), bias]


def _convolution(layer: Any, kind: str, arrays: list[Any], is_theano: bool) -> list[Any]:
    arrays = list(arrays)
    for index, weight in enumerate(stored_weights(layer)[: 2 if kind == "ConvLSTM2D" else 1]):
        kernel, shape = arrays[index], tuple(weight.shape.as_list())
        # Keras 1 put the channels first, if the data did, and gave Conv1D a second axis.
        if kernel.ndim == 4 and kernel.shape != shape:
            forms = kernel.transpose(2, 3, 1, 0), kernel.transpose(0, 1, 3, 2)
            forms += tuple(each[:, 0] for each in (kernel, forms[0]) if each.shape[1] == 1)
            is_old = kind != "Conv2D" or layer.data_format == "channels_first"
            kernel = next((each for each in forms if is_old and each.shape == shape), kernel)
        # Theano convolves where TensorFlow correlates.
        arrays[index] = np.flip(kernel, tuple(range(kernel.ndim - 2))) if is_theano else kernel
    return arrays


def converted(layer: Any, arrays: list[Any], is_theano: bool, is_keras1: bool) -> list[Any]:
    """The arrays for `stored_weights(layer)`."""
    kind, weights = type(layer).__name__, stored_weights(layer)
    if kind in ("LSTM", "GRU", "CuDNNLSTM", "CuDNNGRU"):
        return _recurrent(layer, kind, arrays)
    if kind in _CONVOLUTIONS and arrays and (is_theano or is_keras1):
        return _convolution(layer, kind, arrays, is_theano)
    if len(arrays) != len(weights):
        return arrays
    by_weight = dict(zip(map(id, weights), arrays))
    for inner in getattr(layer, "_layers", ()):
        keys = [id(weight) for weight in stored_weights(inner)]
        if keys and all(key in by_weight for key in keys):
            own = [by_weight[key] for key in keys]
            by_weight.update(zip(keys, converted(inner, own, is_theano, is_keras1)))
    return [by_weight[id(weight)] for weight in weights]


def by_inner_names(layer: Any, names: list[str], arrays: list[Any]) -> list[Any]:
    """Matches an inner model's arrays by their names, which `trainable` does not change."""

    def tail(name: str) -> tuple[str, ...]:
        return tuple(name.removesuffix(":0").split("/")[-2:])

    found = dict(zip(map(tail, names), arrays))
    wanted = [
        (inner.name, tail(weight.name)[-1])
        for weight in stored_weights(layer)
        for inner in layer._with_inner_layers()
        if any(weight is each for each in inner._own_weights()[0] + inner._own_weights()[1])
    ]
    is_clear = len(found) == len(arrays) and sorted(wanted) == sorted(found)
    return [found[key] for key in wanted] if is_clear else arrays


def optimizer_state(optimizer: Any, config: dict[str, Any], arrays: list[Any]) -> list[Any]:
    """The arrays for `optimizer.weights`: its counters, and then a block for each slot."""
    own = optimizer.get_weights()
    if "use_ema" in config:  # Since TensorFlow 2.11, the first two slots of a weight are together.
        arrays = [each for each in arrays if each.ndim or each.dtype.kind != "f"]
        counters = next((n for n, each in enumerate(own) if each.ndim), len(own))
        names = optimizer.get_slot_names()
        size = (len(own) - counters) // max(len(names), 1)
        if type(optimizer).__name__ in ("Adam", "Adamax", "Nadam", "Adadelta"):
            pairs = arrays[1 : 1 + 2 * size]
            arrays = [arrays[0], *pairs[::2], *pairs[1::2], *arrays[1 + 2 * size :]]
    if len(arrays) == len(own):
        return arrays
    # Keras may lack the counters, or have slots that are not used.
    found, wanted = (
        next((n for n, x in enumerate(some) if x.ndim), len(some)) for some in (arrays, own)
    )
    return [*arrays[:found], *own[found:wanted], *arrays[found:][: len(own) - wanted]]


def convert_all_kernels_in_model(model: Any) -> None:
    """Turns Theano's convolution kernels into TensorFlow's, or back."""
    for layer in model.layers:
        if (kind := type(layer).__name__) in _CONVOLUTIONS:
            layer.set_weights(_convolution(layer, kind, layer.get_weights(), is_theano=True))
