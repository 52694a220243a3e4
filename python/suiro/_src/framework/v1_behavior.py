"""Switches between TensorFlow 1's behaviour, which is suiro's, and TensorFlow 2's."""

from typing import Any, NoReturn


def disable_v2_behavior() -> None:
    """Asks for TensorFlow 1's behaviour, which is always in force."""


disable_control_flow_v2 = disable_eager_execution = disable_v2_behavior
disable_tensor_equality = disable_v2_tensorshape = disable_v2_behavior


def enable_eager_execution(*args: Any, **kwargs: Any) -> NoReturn:
    """Raises NotImplementedError: ops run only in a Session."""
    raise NotImplementedError("suiro does not support eager execution; run graphs in a Session")


enable_v2_behavior = enable_eager_execution


def executing_eagerly() -> bool:
    """Always False."""
    return False


def control_flow_v2_enabled() -> bool:
    """Always False."""
    return False
