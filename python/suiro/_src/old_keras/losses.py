"""tf.keras's losses: classes around Keras's functions, and cross-entropies of logits."""

from __future__ import annotations

import functools
from typing import Any

import keras

import suiro as tf
from suiro._src.old_keras import crossentropy

__all__ = [
    "BinaryCrossentropy",
    "CategoricalCrossentropy",
    "CategoricalHinge",
    "Huber",
    "KLDivergence",
    "LogCosh",
    "Loss",
    "MeanAbsoluteError",
    "MeanAbsolutePercentageError",
    "MeanSquaredError",
    "MeanSquaredLogarithmicError",
    "Poisson",
    "SparseCategoricalCrossentropy",
    "binary_crossentropy",
    "categorical_crossentropy",
    "sparse_categorical_crossentropy",
]

_MEANS = ("auto", "sum_over_batch_size")


def _operands(y_true: Any, y_pred: Any) -> tuple[Any, Any]:
    y_pred = tf.convert_to_tensor(y_pred)
    return tf.cast(y_true, y_pred.dtype.base_dtype), y_pred


def combined_weights(values: Any, *factors: Any) -> Any:
    """The product of those sample weights and masks that are not None, shaped to scale `values`."""

    def aligned(factor: Any) -> Any:
        factor = tf.cast(factor, values.dtype.base_dtype)
        if not (factor.shape.ndims and values.shape.ndims):
            return factor
        lacking = values.shape.ndims - factor.shape.ndims
        return tf.squeeze(factor, -1) if lacking < 0 else factor[(..., *[None] * lacking)]

    given = [aligned(each) for each in factors if each is not None]
    return functools.reduce(tf.multiply, given) if given else None


def binary_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: Any = 0
) -> Any:
    """The mean cross-entropy of independent labels along the last axis."""
    y_true, y_pred = _operands(y_true, y_pred)
    y_true = y_true * (1 - label_smoothing) + 0.5 * label_smoothing
    return tf.reduce_mean(crossentropy.binary_crossentropy(y_true, y_pred, from_logits), -1)


def categorical_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: Any = 0
) -> Any:
    """The cross-entropy of one-hot labels."""
    y_true, y_pred = _operands(y_true, y_pred)
    classes = tf.cast(tf.shape(y_true)[-1], y_true.dtype)
    y_true = y_true * (1 - label_smoothing) + label_smoothing / classes
    return crossentropy.categorical_crossentropy(y_true, y_pred, from_logits)


def sparse_categorical_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, axis: int = -1
) -> Any:
    """The cross-entropy of class numbers."""
    return crossentropy.sparse_categorical_crossentropy(
        *_operands(y_true, y_pred), from_logits, axis
    )


def preferred(function: Any) -> Any:
    """tf.keras's own cross-entropy for one of Keras's, and any other function itself."""
    own = binary_crossentropy, categorical_crossentropy, sparse_categorical_crossentropy
    return next((f for f in own if function is getattr(keras.losses, f.__name__)), function)


def huber_loss(y_true: Any, y_pred: Any, delta: float = 1.0) -> Any:
    """For each element, half the squared error, which grows only linearly beyond `delta`."""
    error = tf.abs(y_pred - y_true)
    near = tf.minimum(error, delta)
    return 0.5 * tf.square(near) + delta * (error - near)


class Loss:
    """A function of labels and predictions, weighted and reduced. A subclass defines `call`."""

    def __init__(self, reduction: str = "auto", name: str | None = None) -> None:
        if reduction not in (*_MEANS, "sum", "none"):
            raise ValueError(f"reduction is {reduction!r}, not one of {(*_MEANS, 'sum', 'none')}")
        self.reduction, self.name = reduction, name

    def call(self, y_true: Any, y_pred: Any) -> Any:
        """The loss of each sample."""
        raise NotImplementedError(f"{type(self).__name__} does not define call")

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        with tf.name_scope(self.name or type(self).__name__):
            losses = self.call(y_true, y_pred)
            if sample_weight is not None:
                losses *= combined_weights(losses, sample_weight)
            if self.reduction == "none":
                return losses
            total, count = tf.reduce_sum(losses), tf.cast(tf.size(losses), losses.dtype)
            return tf.div_no_nan(total, count) if self.reduction in _MEANS else total

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {"reduction": self.reduction, "name": self.name}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Loss:
        """The loss that `get_config` described."""
        return cls(**config)

    def _for_keras(self) -> Any:
        """What `compile` is given. It weights each sample's loss, and takes their mean."""
        if self.reduction not in _MEANS:
            raise NotImplementedError(
                f"suiro does not support compiling with the reduction {self.reduction!r}; "
                "use the default, which is the mean"
            )
        return _PerSample(self)


class _PerSample:
    def __init__(self, loss: Loss) -> None:
        self._loss = loss

    def __call__(self, y_true: Any, y_pred: Any) -> Any:
        return self._loss.call(y_true, y_pred)

    def __eq__(self, other: object) -> bool:
        # Keras picks the kind of accuracy by comparing the loss with its own functions.
        name = getattr(getattr(self._loss, "_function", None), "__name__", "")
        return other is self or other is getattr(keras.losses, name, self)

    def __hash__(self) -> int:
        return hash(self._loss)


def _loss_class(class_name: str, function: Any, **defaults: Any) -> type[Loss]:
    """The class whose arguments are the options of `function`, and then those of Loss."""

    class Wrapper(Loss):
        _function = staticmethod(function)

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            self._options = {**defaults, **dict(zip(defaults, args))}
            self._options.update({key: kwargs.pop(key) for key in defaults if key in kwargs})
            super().__init__(*args[len(defaults) :], **kwargs)

        def call(self, y_true: Any, y_pred: Any) -> Any:
            return function(*_operands(y_true, y_pred), **self._options)

        def get_config(self) -> dict[str, Any]:
            return {**super().get_config(), **self._options}

    Wrapper.__name__ = Wrapper.__qualname__ = class_name
    Wrapper.__doc__ = f"`{function.__name__}`, weighted and reduced."
    return Wrapper


_SMOOTHED = {"from_logits": False, "label_smoothing": 0}
BinaryCrossentropy = _loss_class("BinaryCrossentropy", binary_crossentropy, **_SMOOTHED)
CategoricalCrossentropy = _loss_class(
    "CategoricalCrossentropy", categorical_crossentropy, **_SMOOTHED
)
SparseCategoricalCrossentropy = _loss_class(
    "SparseCategoricalCrossentropy", sparse_categorical_crossentropy, from_logits=False
)
CategoricalHinge = _loss_class("CategoricalHinge", keras.losses.categorical_hinge)
Huber = _loss_class("Huber", huber_loss, delta=1.0)
KLDivergence = _loss_class("KLDivergence", keras.losses.kld)
LogCosh = _loss_class("LogCosh", keras.losses.logcosh)
MeanAbsoluteError = _loss_class("MeanAbsoluteError", keras.losses.mae)
MeanAbsolutePercentageError = _loss_class("MeanAbsolutePercentageError", keras.losses.mape)
MeanSquaredError = _loss_class("MeanSquaredError", keras.losses.mse)
MeanSquaredLogarithmicError = _loss_class("MeanSquaredLogarithmicError", keras.losses.msle)
Poisson = _loss_class("Poisson", keras.losses.poisson)


def add_to_keras() -> None:
    """Lets `compile` take these losses, and what a saved model holds of them."""
    usual_get, usual_compile = keras.losses.get, keras.Model.compile
    own = {name: globals()[name] for name in __all__}
    classes = {name: each for name, each in own.items() if isinstance(each, type)}

    def revived(loss: Any) -> Any:
        if not (isinstance(loss, dict) and loss.keys() == {"class_name", "config"}):
            return loss
        kind: Any = classes.get(loss["class_name"], loss["class_name"])
        return kind.from_config(loss["config"]) if hasattr(kind, "from_config") else usual_get(loss)

    def get(identifier: Any) -> Any:
        loss = usual_get(revived(identifier))
        if own.get(getattr(loss, "__name__", ""), get) is loss:
            return usual_get(loss.__name__)
        return loss._for_keras() if isinstance(loss, Loss) else loss

    def compile(model: Any, optimizer: Any, loss: Any = None, *args: Any, **kwargs: Any) -> None:
        usual_compile(model, optimizer, revived(loss), *args, **kwargs)

    keras.losses.get, keras.Model.compile = get, compile
