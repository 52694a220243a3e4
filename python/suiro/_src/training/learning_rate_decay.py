"""Learning rates that change with the global step."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.framework import Tensor


def exponential_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """learning_rate * decay_rate ** (global_step / decay_steps); `staircase` floors the power."""
    return _engine.exponential_decay(
        learning_rate, global_step, decay_steps, decay_rate, bool(staircase), name
    )


def natural_exp_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """learning_rate * exp(-decay_rate * global_step / decay_steps)."""
    return _engine.natural_exp_decay(
        learning_rate, global_step, decay_steps, decay_rate, bool(staircase), name
    )


def inverse_time_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """learning_rate / (1 + decay_rate * global_step / decay_steps)."""
    return _engine.inverse_time_decay(
        learning_rate, global_step, decay_steps, decay_rate, bool(staircase), name
    )


def polynomial_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    end_learning_rate: Any = 0.0001,
    power: Any = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Tensor:
    """Falls to `end_learning_rate` over `decay_steps`, as the steps left to the `power`."""
    return _engine.polynomial_decay(
        learning_rate, global_step, decay_steps, end_learning_rate, power, bool(cycle), name
    )


def cosine_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    alpha: Any = 0.0,
    name: str | None = None,
) -> Tensor:
    """Half a cosine wave down to `alpha * learning_rate`, over `decay_steps`."""
    return _engine.cosine_decay(learning_rate, global_step, decay_steps, alpha, name)


def cosine_decay_restarts(
    learning_rate: Any,
    global_step: Any,
    first_decay_steps: Any,
    t_mul: Any = 2.0,
    m_mul: Any = 1.0,
    alpha: Any = 0.0,
    name: str | None = None,
) -> Tensor:
    """cosine_decay over and over, each time `t_mul` times as long and `m_mul` times as high."""
    return _engine.cosine_decay_restarts(
        learning_rate, global_step, first_decay_steps, t_mul, m_mul, alpha, name
    )


def linear_cosine_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    num_periods: Any = 0.5,
    alpha: Any = 0.0,
    beta: Any = 0.001,
    name: str | None = None,
) -> Tensor:
    """learning_rate * ((alpha + a falling line) * a cosine wave + beta)."""
    return _engine.linear_cosine_decay(
        learning_rate, global_step, decay_steps, num_periods, alpha, beta, name
    )


def noisy_linear_cosine_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    initial_variance: Any = 1.0,
    variance_decay: Any = 0.55,
    num_periods: Any = 0.5,
    alpha: Any = 0.0,
    beta: Any = 0.001,
    name: str | None = None,
) -> Tensor:
    """linear_cosine_decay, with fading normal noise added to the line."""
    return _engine.noisy_linear_cosine_decay(
        learning_rate,
        global_step,
        decay_steps,
        initial_variance,
        variance_decay,
        num_periods,
        alpha,
        beta,
        name,
    )


def piecewise_constant(x: Any, boundaries: Any, values: Any, name: str | None = None) -> Tensor:
    """`values[i]` for the first `boundaries[i]` that is at least `x`, and then the last value."""
    return _engine.piecewise_constant(x, boundaries, values, name)


piecewise_constant_decay = piecewise_constant
