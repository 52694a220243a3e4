"""Keras models as scikit-learn's estimators."""

from __future__ import annotations

from typing import Any

import numpy as np

from suiro._src.keras.engine.sequential import Sequential
from suiro._src.keras.losses import is_categorical_crossentropy
from suiro._src.keras.serialization import has_arg
from suiro._src.keras.utils.arrays import to_categorical


class BaseWrapper:
    """Makes a compiled model at each `fit`, by `build_fn` or else by its own `__call__`.

    Each of `sk_params` goes to whichever of that, `fit`, `predict` and `evaluate` take it.
    """

    _estimator_type: str | None = None

    def __init__(self, build_fn: Any = None, **sk_params: Any) -> None:
        self.build_fn, self.sk_params = build_fn, sk_params
        self.check_params(sk_params)

    def _builder(self) -> Any:
        return self if self.build_fn is None else self.build_fn

    def check_params(self, params: dict[str, Any]) -> None:
        """Raises ValueError for a parameter that nothing takes."""
        takers = self._builder(), Sequential.fit, Sequential.predict, Sequential.evaluate
        for name in params:
            if name != "nb_epoch" and not any(has_arg(each, name) for each in takers):
                raise ValueError(f"{name} is not a legal parameter")

    def get_params(self, **params: Any) -> dict[str, Any]:
        """The constructor's arguments."""
        return {**self.sk_params, "build_fn": self.build_fn}

    def set_params(self, **params: Any) -> BaseWrapper:
        """Changes some of them."""
        self.check_params(params)
        self.sk_params.update(params)
        return self

    def filter_sk_params(self, fn: Any, override: dict[str, Any] | None = None) -> dict[str, Any]:
        """The parameters that `fn` takes, and `override`."""
        taken = {name: value for name, value in self.sk_params.items() if has_arg(fn, name)}
        return {**taken, **(override or {})}

    def _targets(self, y: Any) -> Any:
        is_numbered = is_categorical_crossentropy(self.model.loss) and np.ndim(y) != 2
        return to_categorical(y, getattr(self, "n_classes_", None)) if is_numbered else y

    def fit(self, x: Any, y: Any, **kwargs: Any) -> Any:
        """Trains a new model, and gives its History."""
        self.model = self._builder()(**self.filter_sk_params(self._builder()))
        return self.model.fit(x, self._targets(y), **self.filter_sk_params(Sequential.fit, kwargs))

    def _outputs(self, x: Any, options: dict[str, Any]) -> np.ndarray:
        return self.model.predict(x, **self.filter_sk_params(Sequential.predict, options))

    def _evaluation(self, x: Any, y: Any, options: dict[str, Any]) -> dict[str, Any]:
        results = self.model.evaluate(
            x, self._targets(y), **self.filter_sk_params(Sequential.evaluate, options)
        )
        return dict(
            zip(self.model.metrics_names, results if isinstance(results, list) else [results])
        )

    def __sklearn_tags__(self) -> Any:
        """What scikit-learn asks of an estimator since 1.6. It is of no kind, as in TensorFlow."""
        from sklearn.utils import Tags, TargetTags

        return Tags(self._estimator_type, TargetTags(required=True))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model")


class KerasClassifier(BaseWrapper):
    """A classifier, whose labels are any values or are one-hot."""

    def _numbers(self, y: Any) -> np.ndarray:
        y = np.asarray(y)
        return y if y.ndim == 2 and y.shape[1] > 1 else np.searchsorted(self.classes_, y)

    def fit(self, x: Any, y: Any, **kwargs: Any) -> Any:
        y = np.asarray(y)
        if y.ndim not in (1, 2):
            raise ValueError(f"Invalid shape for y: {y.shape}")
        self.classes_ = np.arange(y.shape[1]) if y.ndim == 2 and y.shape[1] > 1 else np.unique(y)
        self.n_classes_ = len(self.classes_)
        return super().fit(x, self._numbers(y), **kwargs)

    def predict(self, x: Any, **kwargs: Any) -> np.ndarray:
        """The likeliest classes."""
        scores = self._outputs(x, kwargs)
        return self.classes_[
            scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype(int)
        ]

    def predict_proba(self, x: Any, **kwargs: Any) -> np.ndarray:
        """The probability of each class, of both where the model has one output."""
        scores = self._outputs(x, kwargs)
        return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores

    def score(self, x: Any, y: Any, **kwargs: Any) -> Any:
        """The accuracy."""
        results = self._evaluation(x, self._numbers(y), kwargs)
        for name in results.keys() & {"acc", "accuracy"}:
            return results[name]
        raise ValueError(
            'The model does not compute accuracy; compile it with metrics=["accuracy"]'
        )


class KerasRegressor(BaseWrapper):
    """A regressor."""

    def predict(self, x: Any, **kwargs: Any) -> np.ndarray:
        """The outputs, without their axes of size one."""
        return np.squeeze(self._outputs(x, kwargs))

    def score(self, x: Any, y: Any, **kwargs: Any) -> Any:
        """Minus the loss."""
        return -self._evaluation(x, y, kwargs)["loss"]
