"""Ways to turn a loss into a training step."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from suiro._src.framework import (
    GraphKeys,
    IndexedSlices,
    add_to_collection,
    convert_to_tensor,
    get_collection,
    is_tensor,
    name_scope,
)
from suiro._src.ops import clip_ops, debug_ops, math_ops, random_ops
from suiro._src.ops.basic_ops import with_dependencies
from suiro._src.summary import summary_ops
from suiro._src.training.optimizer import Optimizer
from suiro._src.training.optimizers import (
    AdagradOptimizer,
    AdamOptimizer,
    FtrlOptimizer,
    GradientDescentOptimizer,
    MomentumOptimizer,
    RMSPropOptimizer,
)
from suiro._src.variables.get_variable import get_variable
from suiro._src.variables.global_step import get_global_step, get_or_create_global_step
from suiro._src.variables.initializers import constant_initializer
from suiro._src.variables.variable_scope import variable_scope

OPTIMIZER_CLS_NAMES: dict[str, Callable[..., Any]] = {
    "Adagrad": AdagradOptimizer,
    "Adam": AdamOptimizer,
    "Ftrl": FtrlOptimizer,
    "Momentum": lambda learning_rate: MomentumOptimizer(learning_rate, 0.9),
    "RMSProp": RMSPropOptimizer,
    "SGD": GradientDescentOptimizer,
}
OPTIMIZER_SUMMARIES = [
    "learning_rate",
    "loss",
    "gradients",
    "gradient_norm",
    "global_gradient_norm",
]
_GLOBAL_STEP: Any = object()


def _changed(gradient: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(gradient, IndexedSlices):
        return IndexedSlices(change(gradient.values), gradient.indices, gradient.dense_shape)
    return None if gradient is None else change(gradient)


def clip_gradient_norms(gradients_to_variables: Any, max_norm: Any) -> list[tuple[Any, Any]]:
    """The pairs, with each gradient clipped to a norm of its own."""
    return [
        (_changed(g, lambda x: clip_ops.clip_by_norm(x, max_norm)), v)
        for g, v in gradients_to_variables
    ]


def multiply_gradients(grads_and_vars: Any, gradient_multipliers: Any) -> list[tuple[Any, Any]]:
    """The pairs, with gradients scaled by factors that are keyed by variable or by name."""

    def scaled(gradient: Any, variable: Any) -> Any:
        for key in (variable, variable.name, variable.op.name, variable.op):
            if key in gradient_multipliers:
                factor = gradient_multipliers[key]
                return _changed(gradient, partial(math_ops.multiply, y=factor))
        return gradient

    return [(scaled(gradient, variable), variable) for gradient, variable in grads_and_vars]


def _summarize_each(pairs: Any, histograms: bool, norms: bool) -> None:
    for gradient, variable in pairs:
        if gradient is not None:
            values, name = getattr(gradient, "values", gradient), variable.name.replace(":", "_")
            if histograms:
                summary_ops.histogram(f"gradients/{name}", values)
            if norms:
                summary_ops.scalar(f"gradient_norm/{name}", clip_ops.global_norm([values]))


def _rate(learning_rate: Any) -> Any:
    if isinstance(learning_rate, float) and learning_rate >= 0:
        start = constant_initializer(learning_rate)
        return get_variable("learning_rate", [], initializer=start, trainable=False)
    if learning_rate is None or (is_tensor(learning_rate) and learning_rate.shape.ndims == 0):
        return learning_rate
    raise ValueError(
        f"learning_rate must be a scalar tensor or a float >= 0, not {learning_rate!r}"
    )


def _optimizer(given: Any, rate: Any) -> Any:
    if isinstance(given, (str, type)) and rate is None:
        raise ValueError(f"optimizer {given!r} needs a learning_rate")
    made = OPTIMIZER_CLS_NAMES.get(given) if isinstance(given, str) else given
    if callable(made):
        made = made() if rate is None else made(rate)
    if not isinstance(made, Optimizer):
        names = ", ".join(OPTIMIZER_CLS_NAMES)
        raise ValueError(f"optimizer must be or give an Optimizer, or be one of {names}: {given!r}")
    return made


def optimize_loss(
    loss: Any,
    global_step: Any,
    learning_rate: Any,
    optimizer: Any,
    gradient_noise_scale: Any = None,
    gradient_multipliers: Any = None,
    clip_gradients: Any = None,
    learning_rate_decay_fn: Any = None,
    update_ops: Any = None,
    variables: Any = None,
    name: str | None = None,
    summaries: Any = None,
    colocate_gradients_with_ops: bool = False,
    increment_global_step: bool = True,
) -> Any:
    """The loss, which takes a training step and runs UPDATE_OPS whenever it is computed."""
    loss = convert_to_tensor(loss)
    global_step = get_global_step() if global_step is None else global_step
    summaries = (
        ["loss", "learning_rate", "global_gradient_norm"] if summaries is None else summaries
    )
    if unknown := set(summaries) - set(OPTIMIZER_SUMMARIES):
        raise ValueError(f"summaries {sorted(unknown)} are not among {OPTIMIZER_SUMMARIES}")
    if not (
        clip_gradients is None or callable(clip_gradients) or isinstance(clip_gradients, float)
    ):
        raise ValueError(f"clip_gradients must be a float or a function, not {clip_gradients!r}")

    def summarize_norm(tag: str) -> None:
        if {"global_gradient_norm", "gradient_norm"} & set(summaries):
            summary_ops.scalar(f"global_norm/{tag}", clip_ops.global_norm([g for g, _ in pairs]))

    with variable_scope(name, "OptimizeLoss", [loss]):
        loss = _after_updates(loss, update_ops)
        rate = _rate(learning_rate)
        if rate is not None and learning_rate_decay_fn is not None:
            if global_step is None:
                raise ValueError("learning_rate_decay_fn needs a global_step")
            rate = learning_rate_decay_fn(rate, global_step)
            if "learning_rate" in summaries:
                summary_ops.scalar("learning_rate", rate)
        optimizer = _optimizer(optimizer, rate)
        pairs = optimizer.compute_gradients(loss, variables)
        if gradient_noise_scale is not None:
            pairs = [
                (
                    g
                    if g is None
                    else random_ops.truncated_normal(v.shape) * gradient_noise_scale + g,
                    v,
                )
                for g, v in pairs
            ]
        pairs = multiply_gradients(pairs, gradient_multipliers or {})
        summarize_norm("gradient_norm")
        if callable(clip_gradients):
            pairs = clip_gradients(pairs)
        elif clip_gradients is not None:
            gradients, variables = zip(*pairs)
            pairs = list(zip(clip_ops.clip_by_global_norm(gradients, clip_gradients)[0], variables))
        if "loss" in summaries:
            summary_ops.scalar("loss", loss)
        _summarize_each(pairs, "gradients" in summaries, "gradient_norm" in summaries)
        if clip_gradients is not None:
            summarize_norm("clipped_gradient_norm")
        counted = global_step if increment_global_step else None
        return with_dependencies([optimizer.apply_gradients(pairs, counted, "train")], loss)


def _after_updates(loss: Any, updates: Any) -> Any:
    updates = get_collection(GraphKeys.UPDATE_OPS) if updates is None else updates
    return with_dependencies(list(updates), loss) if updates else loss


def create_train_op(
    total_loss: Any,
    optimizer: Any,
    global_step: Any = _GLOBAL_STEP,
    update_ops: Any = None,
    variables_to_train: Any = None,
    transform_grads_fn: Any = None,
    summarize_gradients: bool = False,
    gate_gradients: int = 1,
    aggregation_method: Any = None,
    colocate_gradients_with_ops: bool = False,
    check_numerics: bool = True,
) -> Any:
    """The loss, which takes a training step and runs UPDATE_OPS whenever it is computed."""
    if global_step is _GLOBAL_STEP:
        global_step = get_or_create_global_step()
    total_loss = _after_updates(total_loss, update_ops)
    pairs = optimizer.compute_gradients(
        total_loss, variables_to_train, gate_gradients, aggregation_method
    )
    if transform_grads_fn:
        pairs = transform_grads_fn(pairs)
    with name_scope("summarize_grads"):
        _summarize_each(pairs, summarize_gradients, summarize_gradients)
    step = optimizer.apply_gradients(pairs, global_step)
    with name_scope("train_op"):
        if check_numerics:
            total_loss = debug_ops.check_numerics(total_loss, "LossTensor is inf or nan")
        train_op = with_dependencies([step], total_loss)
    add_to_collection(GraphKeys.TRAIN_OP, train_op)
    return train_op


def create_slim_train_op(
    total_loss: Any,
    optimizer: Any,
    global_step: Any = _GLOBAL_STEP,
    update_ops: Any = None,
    variables_to_train: Any = None,
    clip_gradient_norm: Any = 0,
    summarize_gradients: bool = False,
    gate_gradients: int = 1,
    aggregation_method: Any = None,
    colocate_gradients_with_ops: bool = False,
    gradient_multipliers: Any = None,
    check_numerics: bool = True,
) -> Any:
    """The loss as a training step, with each gradient scaled and then clipped."""

    def transform(pairs: Any) -> Any:
        pairs = multiply_gradients(pairs, gradient_multipliers or {})
        return clip_gradient_norms(pairs, clip_gradient_norm) if clip_gradient_norm > 0 else pairs

    return create_train_op(
        total_loss,
        optimizer,
        global_step,
        update_ops,
        variables_to_train,
        transform,
        summarize_gradients,
        gate_gradients,
        aggregation_method,
        colocate_gradients_with_ops,
        check_numerics,
    )


def analyze_vars(variables: Any, print_info: bool = False) -> tuple[int, int]:
    """The number of elements in `variables`, and of bytes."""
    elements = size = 0
    for variable in variables:
        count, dtype = variable.shape.num_elements() or 0, variable.dtype.base_dtype
        elements, size = elements + count, size + count * dtype.size
        if print_info:
            print(
                f"{variable.name} ({dtype.name} {variable.shape}) "
                f"[{count}, bytes: {count * dtype.size}]"
            )
    if print_info:
        print(f"Total size of variables: {elements}\nTotal bytes of variables: {size}")
    return elements, size
