"""Checks a program's arrays against a model, and lists them in the order of its placeholders."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from suiro._src.keras import losses
from suiro._src.keras.engine.endpoints import Endpoint, is_loss, per_output
from suiro._src.keras.engine.shapes import tuple_of
from suiro._src.ops.sparse_tensor import SparseTensorValue
from suiro._src.util import nest, tf_logging


def is_scipy_sparse(value: Any) -> bool:
    """Told without importing SciPy."""
    return hasattr(value, "tocoo")


def as_array(value: Any) -> Any:
    """What is read from a disk or is sparse stays as it is, to be cut into batches."""
    if type(value) is np.ndarray or value is None or isinstance(value, SparseTensorValue):
        return value
    if isinstance(value, (int, float)):
        raise ValueError(f"Expected an array data type but received the number {value}")
    if is_scipy_sparse(value):
        return value.tocsr()
    is_lazy = hasattr(value, "shape") and not isinstance(value, np.ndarray)
    return value if is_lazy and not hasattr(value, "to_numpy") else np.asarray(value)


def shape_of(value: Any) -> tuple[int, ...]:
    """That of anything that `as_array` gives."""
    return tuple(value.dense_shape) if isinstance(value, SparseTensorValue) else value.shape


def _listed(data: Any, names: list[str], role: str) -> list[Any]:
    if isinstance(data, Mapping):
        if missing := [name for name in names if name not in data]:
            raise ValueError(f'No data provided for "{missing[0]}"; the {role}s are {names}')
        return [data[name] for name in names]
    if not isinstance(data, (list, tuple)) or isinstance(data, SparseTensorValue):
        data = [] if data is None else [data]
    elif len(names) == 1 and data and not hasattr(data[0], "dense_shape"):
        # Rows of the one array, unless it is alone in the list.
        if np.isscalar(data[0]) or (len(data) > 1 and not hasattr(data[0], "shape")):
            data = [data]
    elif len(data) != len(names):
        data = nest.flatten(data) if data and isinstance(data[0], (tuple, dict)) else data
    if len(data) != len(names):
        raise ValueError(
            f"Error when checking model {role}: expected {len(names) or 'no data, so 0'} arrays, "
            f"for {names}, but got {len(data)}"
        )
    return list(data)


def _arrays(data: Any, names: list[str], shapes: list[Any], role: str) -> list[Any]:
    arrays = _listed(data, names, role)
    for index, wanted in enumerate(shapes):
        array = arrays[index] = as_array(arrays[index])
        if array is None:
            raise ValueError(f'No data provided for the {role} "{names[index]}"')
        shape = shape_of(array)
        if len(shape) == 1 and (wanted is None or len(wanted) != 1):
            array = arrays[index] = np.asarray(array)[:, None]
            shape = array.shape
        if wanted is None or shape[1:] == wanted[1:]:
            continue
        sizes = zip(shape[1:], wanted[1:])
        if len(shape) != len(wanted) or any(size not in (None, given) for given, size in sizes):
            raise ValueError(
                f"Error when checking {role}: expected {names[index]} to have {len(wanted)} "
                f"dimensions and shape {wanted}, but got an array with shape {shape}"
            )
    return arrays


def _by_own_keys(data: Any, ends: Any, names: list[str]) -> Any:
    """A model that was made from a dict of tensors also takes data with that dict's keys."""
    if not (isinstance(ends, dict) and isinstance(data, Mapping)) or data.keys() >= set(names):
        return data
    return nest.flatten({key: data[key] for key in ends}) if data.keys() >= ends.keys() else data


def inputs_for(model: Any, x: Any) -> list[Any]:
    """One array for each of the model's placeholders."""
    names = model._feed_input_names
    x = _by_own_keys(x, getattr(model, "_nested_inputs", None), names)
    return _arrays(x, names, model._feed_input_shapes, "input")


def _check_target(endpoint: Endpoint, y: Any) -> None:
    """Refuses shapes that the usual losses would broadcast to a wrong result."""
    loss, shape = endpoint.loss_fn, tuple_of(endpoint.output) or ()
    if y.shape[1:] == shape[1:] and y.shape[-1] != 1:
        return
    is_categorical = is_loss(loss, losses.categorical_crossentropy, losses.CategoricalCrossentropy)
    if is_categorical and y.shape[-1] == 1:
        raise ValueError(
            f"You are passing a target array of shape {y.shape} while using as loss "
            "`categorical_crossentropy`, which takes one-hot rows; use utils.to_categorical, or "
            "`sparse_categorical_crossentropy`"
        )
    if any(size not in (None, given) for given, size in zip(y.shape[1:], shape[1:])) and (
        is_categorical
        or is_loss(loss, losses.mean_squared_error, losses.MeanSquaredError)
        or is_loss(loss, losses.binary_crossentropy, losses.BinaryCrossentropy)
    ):
        raise ValueError(
            f"A target array with shape {y.shape} was passed for an output of shape {shape} while "
            f"using as loss `{loss.name or type(loss).__name__}`, which needs the same shape"
        )


def _weights_per_output(given: Any, names: list[str], argument: str) -> list[Any]:
    is_list = isinstance(given, (list, tuple))
    if given is None or (is_list and not given):
        return [None] * len(names)
    if len(names) == 1:
        if isinstance(given, Mapping):
            return [given.get(names[0], given)]
        return [given[0] if is_list and len(given) == 1 and not np.isscalar(given[0]) else given]
    return per_output(given, names, argument)


def _class_weights(y: Any, class_weight: Mapping[Any, Any]) -> Any:
    if len(y.shape) > 2:
        raise ValueError("`class_weight` not supported for 3+ dimensional targets.")
    y = y.toarray() if is_scipy_sparse(y) else np.asarray(y)
    classes, places = np.unique(y.argmax(1) if y.shape[1] > 1 else y[:, 0], return_inverse=True)
    if missing := [each for each in classes.tolist() if each not in class_weight]:
        raise ValueError(
            f"`class_weight` must contain all classes in the data, but lacks {missing}"
        )
    return np.array([class_weight[each] for each in classes.tolist()])[places]


def _weights(y: Any, weights: Any, class_weight: Any, mode: str | None) -> Any:
    if mode not in (None, "samplewise", "temporal"):
        raise ValueError(f"sample_weight_mode should be None or 'temporal', not {mode!r}")
    if mode == "temporal" and len(y.shape) < 3:
        raise ValueError(f"sample_weight_mode='temporal' needs steps, but a target is {y.shape}")
    if weights is not None:
        weights, rank = as_array(weights), 2 if mode == "temporal" else 1
        if weights.shape != y.shape[:rank]:
            raise ValueError(
                f"Found a sample_weight array with shape {weights.shape}, but a target of shape "
                f"{y.shape} needs {y.shape[:rank]}; weights for steps need "
                "compile(sample_weight_mode='temporal')"
            )
    if isinstance(class_weight, Mapping):
        by_class = _class_weights(y, class_weight)
        return by_class if weights is None else by_class * weights
    if class_weight is not None:
        # TensorFlow ignores it too, and published programs pass scikit-learn's arrays.
        tf_logging.log_first_n(tf_logging.WARN, "class_weight is no dict, so it is unused.", 1)
    return weights


def feeds_for(
    model: Any, x: Any, y: Any, sample_weight: Any, class_weight: Any, checks_targets: bool
) -> list[Any]:
    """The inputs, the targets and, if any output has them, the weights or None of each."""
    fed = [each for each in model._training_endpoints if each.is_fed]
    names = [each.output_name for each in fed]
    y = _by_own_keys(y, getattr(model, "_nested_outputs", None), names)
    targets = _arrays(y, names, [None] * len(fed), "target")
    feeds = inputs_for(model, x) + targets
    if checks_targets and model._is_graph_network:
        for endpoint, target in zip(fed, targets):
            _check_target(endpoint, target)
    if not fed and (sample_weight is not None or class_weight is not None):
        tf_logging.log_first_n(tf_logging.WARN, "No target is fed, so the weights are unused.", 1)
    elif sample_weight is not None or class_weight is not None:
        by_sample = _weights_per_output(sample_weight, names, "sample_weight")
        by_class = _weights_per_output(class_weight, names, "class_weight")
        modes = (each.sample_weight_mode for each in fed)
        weights = list(map(_weights, targets, by_sample, by_class, modes))
        feeds += weights if any(each is not None for each in weights) else []
    return feeds


def count_samples(feeds: list[Any]) -> int:
    """Raises ValueError unless all have the same number."""
    counts = [shape_of(each)[0] for each in feeds if each is not None]
    if counts.count(counts[0]) != len(counts):
        raise ValueError(
            "the input, target and weight arrays should have the same number of samples, but "
            f"they have {counts}"
        )
    return int(counts[0])
