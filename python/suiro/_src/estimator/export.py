"""What an exported model takes and gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from suiro._src.framework import TensorShape, dtypes, is_tensor
from suiro._src.io import parsing_ops
from suiro._src.ops import basic_ops
from suiro._src.saved_model import signatures
from suiro._src.saved_model.constants import DEFAULT_SERVING_SIGNATURE_DEF_KEY
from suiro._src.util import tf_logging


def _named(tensors: Any, usual_name: str, what: str) -> dict[str, Any]:
    named = dict(tensors) if isinstance(tensors, Mapping) else {usual_name: tensors}
    for name, tensor in named.items():
        if not (isinstance(name, str) and (is_tensor(tensor) or hasattr(tensor, "dense_shape"))):
            raise ValueError(f"{what} must be a tensor or a dict of them by name, not {tensors!r}")
    return named


class ServingInputReceiver:
    """The tensors that a request feeds, and the dict of features that they give the model."""

    def __init__(
        self, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None
    ) -> None:
        self.features: Any = _named(features, "feature", "features")
        self.receiver_tensors = _named(receiver_tensors, "input", "receiver_tensors")
        self.receiver_tensors_alternatives = receiver_tensors_alternatives


class TensorServingInputReceiver(ServingInputReceiver):
    """A receiver for a model whose features are one tensor."""

    def __init__(
        self, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None
    ) -> None:
        super().__init__({"feature": features}, receiver_tensors, receiver_tensors_alternatives)
        self.features = features


def build_parsing_serving_input_receiver_fn(
    feature_spec: Any, default_batch_size: int | None = None
) -> Callable[[], ServingInputReceiver]:
    """A function that makes a receiver of serialized Examples."""

    def receiver_fn() -> ServingInputReceiver:
        examples = basic_ops.placeholder(
            dtypes.string, [default_batch_size], "input_example_tensor"
        )
        return ServingInputReceiver(
            parsing_ops.parse_example(examples, feature_spec), {"examples": examples}
        )

    return receiver_fn


def build_raw_serving_input_receiver_fn(
    features: Mapping[str, Any], default_batch_size: int | None = None
) -> Callable[[], ServingInputReceiver]:
    """A function that makes a receiver of batches like the tensors in `features`."""

    def like(tensor: Any) -> Any:
        shape = TensorShape([default_batch_size]).concatenate(tensor.shape[1:])
        return basic_ops.placeholder(tensor.dtype, shape, tensor.op.name)

    def receiver_fn() -> ServingInputReceiver:
        fed = {name: like(tensor) for name, tensor in features.items()}
        return ServingInputReceiver(fed, fed)

    return receiver_fn


class ExportOutput:
    """One way of serving a model's results."""

    def as_signature_def(self, receiver_tensors: Mapping[str, Any]) -> Any:
        """The SignatureDef. Raises ValueError if these inputs do not suit it."""
        raise NotImplementedError(f"{type(self).__name__} must define as_signature_def")


def _examples(receiver_tensors: Mapping[str, Any]) -> Any:
    if len(receiver_tensors) != 1:
        raise ValueError(f"the input must be one string tensor, not {list(receiver_tensors)}")
    return next(iter(receiver_tensors.values()))


def _require_floating(tensor: Any, what: str) -> None:
    if not (is_tensor(tensor) and tensor.dtype.is_floating):
        raise ValueError(f"{what} must be a floating-point tensor, not {tensor!r}")


class PredictOutput(ExportOutput):
    """Any tensors, by name."""

    def __init__(self, outputs: Any) -> None:
        self.outputs = _named(outputs, "output", "outputs")

    def as_signature_def(self, receiver_tensors: Mapping[str, Any]) -> Any:
        return signatures.predict_signature_def(receiver_tensors, self.outputs)


class RegressionOutput(ExportOutput):
    """A number for each serialized Example."""

    def __init__(self, value: Any) -> None:
        _require_floating(value, "value")
        self.value = value

    def as_signature_def(self, receiver_tensors: Mapping[str, Any]) -> Any:
        return signatures.regression_signature_def(_examples(receiver_tensors), self.value)


class ClassificationOutput(ExportOutput):
    """Scores, labels or both, for each serialized Example."""

    def __init__(self, scores: Any = None, classes: Any = None) -> None:
        if scores is not None or classes is None:
            _require_floating(scores, "scores")
        if classes is not None and not (is_tensor(classes) and classes.dtype == dtypes.string):
            raise ValueError(f"classes must be a string tensor, not {classes!r}")
        self.scores, self.classes = scores, classes

    def as_signature_def(self, receiver_tensors: Mapping[str, Any]) -> Any:
        examples = _examples(receiver_tensors)
        return signatures.classification_signature_def(examples, self.classes, self.scores)


def signatures_of(spec: Any, receiver: ServingInputReceiver) -> dict[str, Any]:
    """A SignatureDef for each of the spec's outputs with each set of inputs that suits it."""
    default = DEFAULT_SERVING_SIGNATURE_DEF_KEY
    outputs = dict(spec.export_outputs or {default: PredictOutput(spec.predictions)})
    if len(outputs) == 1:
        outputs[default] = next(iter(outputs.values()))
    if default not in outputs:
        raise ValueError(f"one of the export_outputs {list(outputs)} must be called '{default}'")
    inputs = {"": receiver.receiver_tensors}
    for name, tensors in (receiver.receiver_tensors_alternatives or {}).items():
        inputs[f"{name}:"] = _named(tensors, "input", "an alternative")
    found = {}
    for prefix, tensors in inputs.items():
        for key, output in outputs.items():
            if not isinstance(output, ExportOutput):
                raise TypeError(f"export_outputs['{key}'] must be an ExportOutput, not {output!r}")
            try:
                found[prefix + key] = output.as_signature_def(tensors)
            except ValueError as error:
                tf_logging.info("The signature '%s' is left out: %s", prefix + key, error)
    return found
