"""TPUEstimator with `use_tpu=False`, which is how programs for TPUs run on other machines."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from suiro._src.estimator import specs
from suiro._src.estimator.estimator import Estimator, call_with
from suiro._src.losses import losses
from suiro._src.training.optimizer import Optimizer
from suiro._src.training.session_run_hook import SessionRunArgs, SessionRunHook


class InputPipelineConfig:
    """How a TPU would be fed."""

    PER_SHARD_V1 = 1
    PER_HOST_V1 = 2
    PER_HOST_V2 = 3
    BROADCAST = 4
    SLICED = 5


class TPUConfig(NamedTuple):
    """How a TPU would be used. None of it applies to a CPU."""

    iterations_per_loop: Any = 2
    num_shards: int | None = None
    num_cores_per_replica: int | None = None
    per_host_input_for_training: Any = True
    tpu_job_name: str | None = None
    initial_infeed_sleep_secs: float | None = None
    input_partition_dims: Any = None
    eval_training_input_configuration: int = InputPipelineConfig.PER_HOST_V1


class RunConfig(specs.RunConfig):
    """A RunConfig that also carries a TPUConfig."""

    def __init__(
        self,
        tpu_config: TPUConfig | None = None,
        evaluation_master: str | None = None,
        master: str | None = None,
        cluster: Any = None,
        **kwargs: Any,
    ) -> None:
        if evaluation_master or master or cluster:
            raise NotImplementedError("suiro does not support TPUs; give no master and no cluster")
        super().__init__(**kwargs)
        self.tpu_config, self.cluster = tpu_config or TPUConfig(), None


class _AlsoRun(SessionRunHook):
    def __init__(self, fetches: Any) -> None:
        self._fetches = fetches

    def before_run(self, run_context: Any) -> SessionRunArgs:
        return SessionRunArgs(self._fetches)


def _called(function: Callable[..., Any], tensors: Any) -> Any:
    return function(**tensors) if isinstance(tensors, dict) else function(*tensors)


@dataclass
class TPUEstimatorSpec:
    """An EstimatorSpec whose metrics and scaffold are given as functions that build them."""

    mode: str
    predictions: Any = None
    loss: Any = None
    train_op: Any = None
    eval_metrics: Any = None
    export_outputs: Any = None
    scaffold_fn: Any = None
    host_call: Any = None
    training_hooks: Any = None
    evaluation_hooks: Any = None
    prediction_hooks: Any = None

    def as_estimator_spec(self) -> specs.EstimatorSpec:
        """Calls those functions."""
        extra = [_AlsoRun(_called(*self.host_call))] if self.host_call else []
        return specs.EstimatorSpec(
            self.mode,
            self.predictions,
            self.loss,
            self.train_op,
            _called(*self.eval_metrics) if self.eval_metrics else None,
            self.export_outputs,
            scaffold=self.scaffold_fn() if self.scaffold_fn else None,
            training_hooks=[*(self.training_hooks or ()), *extra],
            evaluation_hooks=[*(self.evaluation_hooks or ()), *extra],
            prediction_hooks=[*(self.prediction_hooks or ()), *extra],
        )


class TPUEstimator(Estimator):
    """An Estimator that gives its functions each mode's batch size as `params["batch_size"]`."""

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: Any = None,
        config: Any = None,
        params: Any = None,
        use_tpu: bool = True,
        train_batch_size: int | None = None,
        eval_batch_size: int | None = None,
        predict_batch_size: int | None = None,
        batch_axis: Any = None,
        eval_on_tpu: bool = True,
        export_to_tpu: bool = True,
        export_to_cpu: bool = True,
        warm_start_from: Any = None,
        embedding_config_spec: Any = None,
        export_saved_model_api_version: Any = None,
    ) -> None:
        if use_tpu:
            raise NotImplementedError("suiro does not support TPUs; pass use_tpu=False")
        if embedding_config_spec is not None:
            raise NotImplementedError("suiro does not support a TPU's embedding_config_spec")
        if not isinstance(config, RunConfig):
            raise ValueError(f"config must be a tpu.RunConfig, not {config!r}")
        if params is not None and "batch_size" in params:
            raise ValueError("params cannot hold batch_size; give train_batch_size and its kin")
        if model_fn is None or "features" not in inspect.signature(model_fn).parameters:
            raise ValueError(f"model_fn must have a parameter called features: {model_fn!r}")

        def plain_model_fn(features: Any, labels: Any, mode: str, params: Any, config: Any) -> Any:
            given = {"features": features, "labels": labels, "mode": mode, "config": config}
            spec = call_with(model_fn, params=_with(params, "use_tpu", False), **given)
            return spec.as_estimator_spec() if isinstance(spec, TPUEstimatorSpec) else spec

        super().__init__(plain_model_fn, model_dir, config, params, warm_start_from)
        self._batch_sizes = {
            specs.ModeKeys.TRAIN: train_batch_size,
            specs.ModeKeys.EVAL: eval_batch_size,
            specs.ModeKeys.PREDICT: predict_batch_size,
        }

    def _params_for(self, mode: str) -> Any:
        size = self._batch_sizes[mode]
        return self.params if size is None else _with(self.params, "batch_size", size)


def _with(params: Any, name: str, value: Any) -> Any:
    """A copy of a dict or of HParams, with one more setting."""
    params = copy.deepcopy(params)
    if not hasattr(params, "add_hparam"):
        params[name] = value
    elif name in params:
        params.set_hparam(name, value)
    else:
        params.add_hparam(name, value)
    return params


class CrossShardOptimizer(Optimizer):
    """Combines the gradients of all shards. With the one shard of a CPU, it is `opt` itself."""

    def __init__(
        self,
        opt: Any,
        reduction: str = losses.Reduction.MEAN,
        name: str = "CrossShardOptimizer",
        group_assignment: Any = None,
    ) -> None:
        if reduction not in (losses.Reduction.SUM, losses.Reduction.MEAN):
            raise ValueError(f"reduction must be SUM or MEAN, not {reduction!r}")
        super().__init__(False, name)
        steps = "compute_gradients", "apply_gradients"
        for method in (*steps, "get_slot", "get_slot_names", "variables"):
            setattr(self, method, getattr(opt, method))
