"""What describes an Estimator's model and its runs."""

from __future__ import annotations

import copy
import os
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from suiro._src.framework import GraphKeys, is_tensor
from suiro._src.framework.graph import get_collection_ref
from suiro._src.ops import basic_ops
from suiro._src.training.session_manager import Scaffold

_USUAL: Any = object()


class ModeKeys:
    """What a model function is called for."""

    TRAIN = "train"
    EVAL = "eval"
    PREDICT = "infer"


_NEEDED = {
    ModeKeys.TRAIN: ("train_op", "loss"),
    ModeKeys.EVAL: ("loss",),
    ModeKeys.PREDICT: ("predictions",),
}


def _ops_of_keras_metric(name: str, metric: Any) -> tuple[Any, Any]:
    if not metric.updates:
        raise ValueError(f"call update_state on the metric '{name}' before it is given to the spec")
    local = get_collection_ref(GraphKeys.LOCAL_VARIABLES)
    local += [each for each in metric.variables if each not in local]
    return metric.result(), basic_ops.group(metric.updates)


@dataclass
class EstimatorSpec:
    """What a model function returns."""

    mode: str
    predictions: Any = None
    loss: Any = None
    train_op: Any = None
    eval_metric_ops: Any = None
    export_outputs: Any = None
    training_chief_hooks: Any = None
    training_hooks: Any = None
    scaffold: Any = None
    evaluation_hooks: Any = None
    prediction_hooks: Any = None

    def __post_init__(self) -> None:
        for field in _NEEDED.get(self.mode, ()):
            if getattr(self, field) is None:
                raise ValueError(f"an EstimatorSpec needs {field} in the mode '{self.mode}'")
        if self.loss is not None and not is_tensor(self.loss):
            raise TypeError(f"loss must be a Tensor, not {self.loss!r}")
        if self.loss is not None and self.loss.shape.num_elements() not in (None, 1):
            raise ValueError(f"loss must be a scalar, not of shape {self.loss.shape}; reduce it")
        self.eval_metric_ops = dict(self.eval_metric_ops or {})
        for name, metric in self.eval_metric_ops.items():
            if hasattr(metric, "update_state"):
                self.eval_metric_ops[name] = _ops_of_keras_metric(name, metric)
            elif not (isinstance(metric, tuple) and len(metric) == 2):
                raise TypeError(f"the metric '{name}' must be a (value, update op), not {metric!r}")
        self.scaffold = self.scaffold or Scaffold()
        for hooks in (field.name for field in fields(self) if field.name.endswith("_hooks")):
            setattr(self, hooks, tuple(getattr(self, hooks) or ()))

    def _replace(self, **changes: Any) -> EstimatorSpec:
        return EstimatorSpec(**{**vars(self), **changes})


@dataclass
class RunConfig:
    """Where and how often an Estimator saves, and how it seeds and runs its graphs."""

    model_dir: Any = None
    tf_random_seed: int | None = None
    save_summary_steps: int | None = 100
    save_checkpoints_steps: int | None = _USUAL
    save_checkpoints_secs: float | None = _USUAL
    session_config: Any = None
    keep_checkpoint_max: int | None = 5
    keep_checkpoint_every_n_hours: float = 10000
    log_step_count_steps: int | None = 100
    train_distribute: Any = None
    device_fn: Any = None
    protocol: str | None = None
    eval_distribute: Any = None
    experimental_distribute: Any = None
    experimental_max_worker_delay_secs: int | None = None
    session_creation_timeout_secs: float = 7200

    is_chief = True
    master = evaluation_master = ""
    task_type = "worker"
    task_id = num_ps_replicas = 0
    num_worker_replicas = 1

    def __post_init__(self) -> None:
        strategies = filter(None, (self.train_distribute, self.eval_distribute))
        if (
            any(getattr(each, "num_replicas_in_sync", None) != 1 for each in strategies)
            or self.experimental_distribute
            or '"cluster"' in os.getenv("TF_CONFIG", "")
        ):
            raise NotImplementedError(
                "suiro does not support clusters, or strategies of several replicas"
            )
        if self.save_checkpoints_secs is _USUAL:
            self.save_checkpoints_secs = 600 if self.save_checkpoints_steps is _USUAL else None
        if self.save_checkpoints_steps is _USUAL:
            self.save_checkpoints_steps = None
        if self.save_checkpoints_steps is not None and self.save_checkpoints_secs is not None:
            raise ValueError("give save_checkpoints_steps or save_checkpoints_secs, but not both")

    def replace(self, **kwargs: Any) -> RunConfig:
        """A copy with other settings."""
        if unknown := kwargs.keys() - {field.name for field in fields(self)}:
            raise ValueError(f"a RunConfig has no settings called {sorted(unknown)}")
        changed = copy.copy(self)
        if kwargs.get("save_checkpoints_steps") or kwargs.get("save_checkpoints_secs"):
            changed.save_checkpoints_steps = changed.save_checkpoints_secs = None
        vars(changed).update(kwargs)
        changed.__post_init__()
        return changed


class WarmStartSettings(NamedTuple):
    """The checkpoint that first gives the trainable variables matching a regex their values."""

    ckpt_to_initialize_from: Any
    vars_to_warm_start: Any = ".*"
    var_name_to_vocab_info: Any = None
    var_name_to_prev_var_name: Any = None


class TrainSpec(NamedTuple):
    """The training of `train_and_evaluate`."""

    input_fn: Any
    max_steps: int | None = None
    hooks: Any = None


class EvalSpec(NamedTuple):
    """Its evaluations, which come at checkpoints at least `throttle_secs` apart, and at the end."""

    input_fn: Any
    steps: int | None = 100
    name: str | None = None
    hooks: Any = None
    exporters: Any = None
    start_delay_secs: float = 120
    throttle_secs: float = 600
