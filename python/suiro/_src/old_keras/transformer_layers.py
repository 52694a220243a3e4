"""Attention and layer normalization, which tf.keras has and Keras 2.2.4 lacks."""

from __future__ import annotations

from typing import Any

import keras

import suiro as tf
from suiro._src.keras import initializers
from suiro._src.old_keras.construction import drop_neutral
from suiro._src.old_keras.subclassing import Layer

# What is taken from a masked score, so that its weight is zero.
_MASKED = 1e9


class LayerNormalization(Layer):
    """Gives each example a mean of `beta` and a deviation of `gamma` along `axis`."""

    def __init__(
        self,
        axis: Any = -1,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        trainable: bool = True,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, **kwargs)
        self.supports_masking = True
        self.axis, self.epsilon, self.center, self.scale = axis, epsilon, center, scale
        given = {
            "gamma": (gamma_initializer, gamma_regularizer, gamma_constraint),
            "beta": (beta_initializer, beta_regularizer, beta_constraint),
        }
        self._options = {
            weight: {
                "initializer": initializers.get(start),
                "regularizer": keras.regularizers.get(regularizer),
                "constraint": keras.constraints.get(constraint),
            }
            for weight, (start, regularizer, constraint) in given.items()
        }

    def build(self, input_shape: Any) -> None:
        sizes = input_shape.as_list()
        axes = [axis + len(sizes) if axis < 0 else axis for axis in tf.nest.flatten(self.axis)]
        known = {axis for axis, size in enumerate(sizes) if size is not None}
        if len(known.intersection(axes)) != len(axes):
            raise ValueError(
                f"layer '{self.name}' needs distinct axes of known size, but axis is {self.axis} "
                f"and its input has shape {input_shape}"
            )
        self.axis = axes
        self._broadcast = [size if axis in axes else 1 for axis, size in enumerate(sizes)]
        shape = [sizes[axis] for axis in axes]
        self.gamma, self.beta = (
            self.add_weight(name, shape, **self._options[name]) if is_wanted else None
            for name, is_wanted in (("gamma", self.scale), ("beta", self.center))
        )

    def call(self, inputs: Any) -> Any:
        beta, gamma = (
            None if weight is None else tf.reshape(weight, self._broadcast)
            for weight in (self.beta, self.gamma)
        )
        mean, variance = tf.nn.moments(inputs, self.axis, keep_dims=True)
        return tf.nn.batch_normalization(inputs, mean, variance, beta, gamma, self.epsilon)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        config = {name: getattr(self, name) for name in ("axis", "epsilon", "center", "scale")}
        for weight, options in self._options.items():
            for kind, value in options.items():
                config[f"{weight}_{kind}"] = keras.utils.serialize_keras_object(value)
        return {**super().get_config(), **config}


class _Attention(Layer):
    """Called on [query, value] or [query, value, key], each of [batch, steps, depth]."""

    def __init__(self, use_scale: bool, causal: bool = False, **kwargs: Any) -> None:
        drop_neutral(self, kwargs, {"dropout": 0.0, "score_mode": "dot"})
        super().__init__(**kwargs)
        self.supports_masking = True
        self.use_scale, self.causal = use_scale, causal

    def _scores(self, query: Any, key: Any) -> Any:
        raise NotImplementedError

    def _checked(self, inputs: Any) -> list[Any]:
        if not isinstance(inputs, list) or len(inputs) not in (2, 3):
            raise ValueError(
                f"layer '{self.name}' takes [query, value] or [query, value, key], not {inputs!r}"
            )
        return inputs

    def call(self, inputs: Any, mask: Any = None) -> Any:
        query, value = self._checked(inputs)[:2]
        query_mask, value_mask = mask[:2] if mask else (None, None)
        scores = self._scores(query, inputs[-1])
        seen = None if value_mask is None else tf.cast(value_mask, scores.dtype)[..., None, :]
        if self.causal:
            earlier = tf.matrix_band_part(tf.ones(tf.shape(scores)[-2:], scores.dtype), -1, 0)
            seen = earlier if seen is None else seen * earlier
        if seen is not None:
            scores -= _MASKED * (1 - seen)
        result = tf.matmul(tf.nn.softmax(scores), value)
        return (
            result if query_mask is None else result * tf.cast(query_mask, result.dtype)[..., None]
        )

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return mask[0] if mask else None

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "use_scale": self.use_scale, "causal": self.causal}


class Attention(_Attention):
    """Weighs the values by the products of queries and keys."""

    def __init__(self, use_scale: bool = False, **kwargs: Any) -> None:
        super().__init__(use_scale, **kwargs)

    def build(self, input_shape: Any) -> None:
        self.scale = self.add_weight("scale", (), initializer="ones") if self.use_scale else None

    def _scores(self, query: Any, key: Any) -> Any:
        scores = tf.matmul(query, key, transpose_b=True)
        return scores * self.scale if self.use_scale else scores


class AdditiveAttention(_Attention):
    """Weighs the values by the tanh of the sums of queries and keys."""

    def __init__(self, use_scale: bool = True, **kwargs: Any) -> None:
        super().__init__(use_scale, **kwargs)

    def build(self, input_shape: Any) -> None:
        depth = self._checked(input_shape)[1][-1]
        self.scale = self.add_weight("scale", [depth]) if self.use_scale else None

    def _scores(self, query: Any, key: Any) -> Any:
        joined = tf.tanh(query[..., None, :] + key[..., None, :, :])
        return tf.reduce_sum(joined * self.scale if self.use_scale else joined, -1)
