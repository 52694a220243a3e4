"""The cross-entropies of `tf.keras.backend`.

Of a softmax or a sigmoid they take the logits, which keep their gradient where it saturates.
"""

from __future__ import annotations

from typing import Any

from keras import backend

import suiro as tf

__all__ = ["binary_crossentropy", "categorical_crossentropy", "sparse_categorical_crossentropy"]


def _logits(output: Any, from_logits: bool, activation: str) -> Any:
    """None if `output` holds probabilities of unknown origin."""
    if from_logits:
        return output
    op = tf.convert_to_tensor(output).op
    while op.type == "Identity":
        op = op.inputs[0].op
    return op.inputs[0] if op.type == activation else None


def binary_crossentropy(target: Any, output: Any, from_logits: bool = False) -> Any:
    """The cross-entropy of each element."""
    if (logits := _logits(output, from_logits, "Sigmoid")) is not None:
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=target, logits=logits)
    margin = backend.epsilon()
    yes = tf.clip_by_value(output, margin, 1 - margin)
    return -(target * tf.log(yes + margin) + (1 - target) * tf.log(1 - yes + margin))


def categorical_crossentropy(
    target: Any, output: Any, from_logits: bool = False, axis: int = -1
) -> Any:
    """The cross-entropy of distributions along `axis`."""
    if (logits := _logits(output, from_logits, "Softmax")) is not None:
        return tf.nn.softmax_cross_entropy_with_logits_v2(labels=target, logits=logits, axis=axis)
    return backend.categorical_crossentropy(target, tf.convert_to_tensor(output), axis=axis)


def sparse_categorical_crossentropy(
    target: Any, output: Any, from_logits: bool = False, axis: int = -1
) -> Any:
    """The cross-entropy of class numbers."""
    logits = _logits(output, from_logits, "Softmax")
    scores = tf.convert_to_tensor(output if logits is None else logits)
    return backend.sparse_categorical_crossentropy(target, scores, logits is not None, axis)
