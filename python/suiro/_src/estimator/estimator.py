"""Training, evaluating and predicting with a model function, each in a graph of its own."""

from __future__ import annotations

import copy
import inspect
import math
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from suiro._engine import local_path
from suiro._src.checkpoint import checkpoint_utils
from suiro._src.checkpoint.saver import Saver
from suiro._src.data.dataset import Dataset
from suiro._src.estimator.specs import (
    EstimatorSpec,
    EvalSpec,
    ModeKeys,
    RunConfig,
    TrainSpec,
    WarmStartSettings,
)
from suiro._src.framework import Graph, GraphKeys, add_to_collection, get_collection
from suiro._src.framework.session import Session
from suiro._src.metrics import metrics as metrics_lib
from suiro._src.ops import array_ops, basic_ops, random_ops
from suiro._src.saved_model import constants
from suiro._src.saved_model.saved_models import Builder
from suiro._src.summary import summary_ops
from suiro._src.summary.writer import FileWriterCache
from suiro._src.training import basic_hooks
from suiro._src.training.monitored_session import MonitoredSession, MonitoredTrainingSession
from suiro._src.training.session_manager import ChiefSessionCreator, Scaffold
from suiro._src.training.session_run_hook import CheckpointSaverListener, SessionRunHook
from suiro._src.training.warm_start import warm_start
from suiro._src.util import tf_logging
from suiro._src.variables.global_step import create_global_step, get_global_step


def call_with(function: Callable[..., Any], *args: Any, **offered: Any) -> Any:
    """Calls `function` with `args`, and those of `offered` that it names."""
    wanted = inspect.signature(function).parameters
    return function(*args, **{name: value for name, value in offered.items() if name in wanted})


def _check_positive(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count <= 0:
            raise ValueError(f"{name} must be positive, not {count}")


class _IteratorStarter(SessionRunHook):
    def __init__(self, initializer: Any) -> None:
        self._initializer = initializer

    def after_create_session(self, session: Any, coord: Any) -> None:
        session.run(self._initializer)


class Estimator:
    """A model that `model_fn(features, labels, mode, params, config)` builds."""

    def __init__(
        self,
        model_fn: Callable[..., EstimatorSpec],
        model_dir: Any = None,
        config: RunConfig | None = None,
        params: Any = None,
        warm_start_from: Any = None,
    ) -> None:
        if model_fn is None or "features" not in inspect.signature(model_fn).parameters:
            raise ValueError(f"model_fn must have a parameter called features: {model_fn!r}")
        config = config or RunConfig()
        folders = {os.fspath(folder) for folder in (model_dir, config.model_dir) if folder}
        if len(folders) > 1:
            raise ValueError(f"model_dir and the config's differ: {sorted(folders)}")
        if not folders:
            folders = {tempfile.mkdtemp()}
            tf_logging.warning("Using a temporary folder as the model's directory: %s", *folders)
        self.model_dir: str = folders.pop()
        self._config = config.replace(model_dir=self.model_dir)
        self._model_fn = model_fn
        self._params = copy.deepcopy(params or {})
        if warm_start_from is not None and not isinstance(warm_start_from, WarmStartSettings):
            warm_start_from = WarmStartSettings(warm_start_from)
        self._warm_start = warm_start_from

    @property
    def config(self) -> RunConfig:
        return copy.copy(self._config)

    @property
    def params(self) -> Any:
        return copy.deepcopy(self._params)

    def _params_for(self, mode: str) -> Any:
        return self.params

    def model_fn(self, features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
        """Calls the model function with this Estimator's `params`."""
        if labels is not None and "labels" not in inspect.signature(self._model_fn).parameters:
            raise ValueError("input_fn gives labels, but model_fn has no parameter for them")
        given = {"features": features, "labels": labels, "mode": mode, "config": config}
        spec = call_with(self._model_fn, params=self._params_for(mode), **given)
        if not isinstance(spec, EstimatorSpec):
            raise ValueError(f"model_fn must return an EstimatorSpec, not {spec!r}")
        return spec

    def latest_checkpoint(self) -> str | None:
        """The newest checkpoint, or None."""
        return checkpoint_utils.latest_checkpoint(self.model_dir)

    def eval_dir(self, name: str | None = None) -> str:
        """The folder that evaluations of this name write to."""
        return os.path.join(self.model_dir, f"eval_{name}" if name else "eval")

    def _trained(self) -> str:
        if (checkpoint := self.latest_checkpoint()) is None:
            raise ValueError(f"'{self.model_dir}' has no checkpoint; train the model first")
        return checkpoint

    def get_variable_names(self) -> list[str]:
        """The names in the newest checkpoint."""
        return [name for name, _ in checkpoint_utils.list_variables(self._trained())]

    def get_variable_value(self, name: str) -> Any:
        """A value in the newest checkpoint."""
        return checkpoint_utils.load_variable(self._trained(), name)

    @contextmanager
    def _model(self, input_fn: Any, mode: str, hooks: Any) -> Iterator[tuple[Any, list[Any]]]:
        """A scope with the model in a new graph. It gives the spec, and the hooks that it needs."""
        with Graph().as_default():
            random_ops.set_random_seed(self._config.tf_random_seed)
            create_global_step()
            hooks = list(hooks or ())
            batch = call_with(
                input_fn, mode=mode, params=self._params_for(mode), config=self.config
            )
            if isinstance(batch, Dataset):
                iterator = batch.make_initializable_iterator()
                hooks.insert(0, _IteratorStarter(iterator.initializer))
                batch = iterator.get_next()
            if isinstance(batch, (list, tuple)) and len(batch) != 2:
                raise ValueError(
                    f"input_fn must give features or (features, labels), not {batch!r}"
                )
            features, labels = batch if isinstance(batch, (list, tuple)) else (batch, None)
            labels = None if mode == ModeKeys.PREDICT else labels
            yield self.model_fn(features, labels, mode, self.config), hooks

    def _apply_warm_start(self) -> None:
        if self._warm_start is not None and self.latest_checkpoint() is None:
            warm_start(*self._warm_start)

    def _restored_session(self, spec: EstimatorSpec, checkpoint: Any, hooks: list[Any]) -> Any:
        if checkpoint is None:
            tf_logging.warning("'%s' has no checkpoint, so the model is untrained.", self.model_dir)
            self._apply_warm_start()
        config = self._config.session_config
        return MonitoredSession(
            ChiefSessionCreator(spec.scaffold, "", config, None, checkpoint), hooks
        )

    def _training_hooks(self, spec: EstimatorSpec, given: list[Any], listeners: Any) -> list[Any]:
        config = self._config
        hooks = [*spec.training_chief_hooks, *given, basic_hooks.NanTensorHook(spec.loss)]
        if config.log_step_count_steps:
            logged = {"loss": spec.loss, "step": get_global_step()}
            hooks.append(basic_hooks.LoggingTensorHook(logged, config.log_step_count_steps))
        hooks += spec.training_hooks
        if not (spec.scaffold.saver or get_collection(GraphKeys.SAVERS)):
            saver = Saver(
                max_to_keep=config.keep_checkpoint_max,
                keep_checkpoint_every_n_hours=config.keep_checkpoint_every_n_hours,
                save_relative_paths=True,
            )
            add_to_collection(GraphKeys.SAVERS, saver)
        savers = [hook for hook in hooks if isinstance(hook, basic_hooks.CheckpointSaverHook)]
        interval = config.save_checkpoints_secs, config.save_checkpoints_steps
        if not savers and any(interval):
            savers = [
                basic_hooks.CheckpointSaverHook(self.model_dir, *interval, scaffold=spec.scaffold)
            ]
            hooks = savers + hooks
        if listeners and not savers:
            raise ValueError("saving_listeners need a config that saves checkpoints")
        if listeners:
            savers[0]._listeners += listeners
        return hooks

    def train(
        self,
        input_fn: Callable[..., Any],
        hooks: Any = None,
        steps: int | None = None,
        max_steps: int | None = None,
        saving_listeners: Any = None,
    ) -> Estimator:
        """Trains until the input ends, for `steps` more steps, or up to step `max_steps`."""
        _check_positive(steps=steps, max_steps=max_steps)
        stops = [basic_hooks.StopAtStepHook(steps, max_steps)] if steps or max_steps else []
        if (
            max_steps
            and self.latest_checkpoint()
            and self.get_variable_value("global_step") >= max_steps
        ):
            return self
        with self._model(input_fn, ModeKeys.TRAIN, [*(hooks or ()), *stops]) as (spec, hooks):
            self._apply_warm_start()
            if not any(each.op.name == "loss" for each in get_collection(GraphKeys.SUMMARIES)):
                summary_ops.scalar("loss", array_ops.reshape(spec.loss, []))
            loss = None
            with MonitoredTrainingSession(
                checkpoint_dir=self.model_dir,
                scaffold=spec.scaffold,
                hooks=self._training_hooks(spec, hooks, saving_listeners),
                save_checkpoint_secs=None,
                save_summaries_steps=self._config.save_summary_steps,
                config=self._config.session_config,
                log_step_count_steps=self._config.log_step_count_steps,
            ) as session:
                while not session.should_stop():
                    _, loss = session.run([spec.train_op, spec.loss])
        tf_logging.info("Loss for final step: %s.", loss)
        return self

    def evaluate(
        self,
        input_fn: Callable[..., Any],
        steps: int | None = None,
        hooks: Any = None,
        checkpoint_path: Any = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        """The metrics, the mean loss and the global step, over the input or `steps` batches."""
        _check_positive(steps=steps)
        with self._model(input_fn, ModeKeys.EVAL, hooks) as (spec, hooks):
            if reserved := spec.eval_metric_ops.keys() & {"loss", "global_step"}:
                raise ValueError(f"a metric cannot be called {sorted(reserved)}")
            metrics = dict(
                sorted({**spec.eval_metric_ops, "loss": metrics_lib.mean(spec.loss)}.items())
            )
            update = basic_ops.group([update for _, update in metrics.values()])
            values = {key: value for key, (value, _) in metrics.items()}
            final = basic_hooks.FinalOpsHook({**values, "global_step": get_global_step()})
            hooks = [*hooks, *spec.evaluation_hooks, final]
            checkpoint = checkpoint_path or self.latest_checkpoint()
            with self._restored_session(spec, checkpoint, hooks) as session:
                done = 0
                while done != steps and not session.should_stop():
                    session.run(update)
                    done += 1
        self._report(final.final_ops_values, name)
        return final.final_ops_values

    def _report(self, results: dict[str, Any], name: str | None) -> None:
        step = results["global_step"]
        text = ", ".join(f"{key} = {value!s}" for key, value in sorted(results.items()))
        tf_logging.info("Saving dict for global step %d: %s", step, text)
        writer = FileWriterCache.get(self.eval_dir(name))
        for key, value in results.items():
            if key != "global_step" and isinstance(value, (np.integer, np.floating)):
                basic_hooks.add_scalar(writer, key, float(value), step)
        writer.flush()

    def predict(
        self,
        input_fn: Callable[..., Any],
        predict_keys: Any = None,
        hooks: Any = None,
        checkpoint_path: Any = None,
        yield_single_examples: bool = True,
    ) -> Iterator[Any]:
        """Yields the predictions for each example, or each batch, until the input ends."""
        with self._model(input_fn, ModeKeys.PREDICT, hooks) as (spec, hooks):
            predictions = _chosen(spec.predictions, predict_keys)
            checkpoint = checkpoint_path or self.latest_checkpoint()
            session = self._restored_session(spec, checkpoint, [*hooks, *spec.prediction_hooks])
        with session:
            while not session.should_stop():
                batch = session.run(predictions)
                yield from _examples(batch) if yield_single_examples else [batch]

    def export_saved_model(
        self,
        export_dir_base: Any,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: dict[str, Any] | None = None,
        as_text: bool = False,
        checkpoint_path: Any = None,
    ) -> bytes:
        """Writes a SavedModel for serving to a new folder named by the time, and returns that."""
        arguments = serving_input_receiver_fn, assets_extra, as_text, checkpoint_path
        return self.export_savedmodel(export_dir_base, *arguments, strip_default_attrs=True)

    def export_savedmodel(
        self,
        export_dir_base: Any,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: dict[str, Any] | None = None,
        as_text: bool = False,
        checkpoint_path: Any = None,
        strip_default_attrs: bool = False,
    ) -> bytes:
        """The older form of `export_saved_model`."""
        from suiro._src.estimator.export import signatures_of

        checkpoint = checkpoint_path or self._trained()
        with Graph().as_default(), _new_export(os.fsdecode(export_dir_base)) as (draft, final):
            random_ops.set_random_seed(self._config.tf_random_seed)
            create_global_step()
            receiver = serving_input_receiver_fn()
            spec = self.model_fn(receiver.features, None, ModeKeys.PREDICT, self.config)
            start = spec.scaffold.local_init_op or Scaffold.default_local_init_op()
            saver = spec.scaffold.saver or Saver(sharded=True)
            builder = Builder(draft)
            with Session(config=self._config.session_config) as session:
                saver.restore(session, checkpoint)
                builder.add_meta_graph_and_variables(
                    session,
                    [constants.SERVING],
                    signatures_of(spec, receiver),
                    get_collection(GraphKeys.ASSET_FILEPATHS),
                    main_op=start,
                    strip_default_attrs=strip_default_attrs,
                    saver=saver,
                )
            builder.save(as_text)
            for name, source in (assets_extra or {}).items():
                target = os.path.join(draft, "assets.extra", name)
                os.makedirs(os.path.dirname(target), exist_ok=True)
                shutil.copyfile(local_path(source), target)
        return os.fsencode(final)


@contextmanager
def _new_export(base: str) -> Iterator[tuple[str, str]]:
    """A folder to write in, and the name that it takes once it is whole."""
    stamp, given, base = int(time.time()), base, local_path(base)
    if os.path.isdir(base):
        stamp = max([stamp, *(int(name) + 1 for name in os.listdir(base) if name.isdecimal())])
    draft, final = os.path.join(base, f"temp-{stamp}"), os.path.join(base, str(stamp))
    os.makedirs(draft)
    try:
        yield draft, os.path.join(given, str(stamp))
        os.rename(draft, final)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def add_metrics(estimator: Estimator, metric_fn: Callable[..., dict[str, Any]]) -> Estimator:
    """An Estimator that also evaluates `metric_fn(features, labels, predictions, config)`."""
    offered = {"features", "labels", "predictions", "config"}
    if unknown := inspect.signature(metric_fn).parameters.keys() - offered:
        raise ValueError(f"metric_fn can take {sorted(offered)}, but not {sorted(unknown)}")

    def model_fn(features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
        spec = estimator.model_fn(features, labels, mode, config)
        if mode != ModeKeys.EVAL:
            return spec
        given = {"features": features, "labels": labels, "predictions": spec.predictions}
        added = call_with(metric_fn, config=config, **given)
        return spec._replace(eval_metric_ops={**spec.eval_metric_ops, **added})

    return Estimator(model_fn, None, estimator.config, None, estimator._warm_start)


def _chosen(predictions: Any, keys: Any) -> Any:
    if not keys:
        return predictions
    if not isinstance(predictions, dict) or not any(key in keys for key in predictions):
        raise ValueError(f"predict_keys is {keys}, but the predictions are {predictions}")
    return {key: value for key, value in predictions.items() if key in keys}


def _examples(batch: Any) -> Any:
    if not isinstance(batch, dict):
        return batch
    sizes = {key: len(value) for key, value in batch.items()}
    if len(set(sizes.values())) > 1:
        raise ValueError(
            f"the predictions differ in length: {sizes}; set yield_single_examples=False"
        )
    return (dict(zip(batch, values)) for values in zip(*batch.values()))


class _Evaluator(CheckpointSaverListener):
    def __init__(self, estimator: Estimator, spec: EvalSpec, max_steps: int | None) -> None:
        self._estimator, self._spec, self._max_steps = estimator, spec, max_steps
        exporters = spec.exporters or []
        self._exporters = list(exporters) if isinstance(exporters, Iterable) else [exporters]
        if len({each.name for each in self._exporters}) != len(self._exporters):
            raise ValueError("the exporters of an EvalSpec need different names")
        self._is_first_save = True
        self._due = 0.0
        self.results: dict[str, Any] | None = None
        self.exports: list[Any] = []

    def after_save(self, session: Any, global_step_value: int) -> None:
        if not self._is_first_save and time.monotonic() >= self._due:
            self._evaluate()
        self._is_first_save = False

    def end(self, session: Any, global_step_value: int) -> None:
        if self.results is None or self.results["global_step"] != global_step_value:
            self._evaluate()

    def _evaluate(self) -> None:
        spec, estimator = self._spec, self._estimator
        self._due = time.monotonic() + spec.throttle_secs
        checkpoint = estimator.latest_checkpoint()
        results = estimator.evaluate(spec.input_fn, spec.steps, spec.hooks, checkpoint, spec.name)
        self.results = results
        self.exports = [
            exporter.export(
                estimator=estimator,
                export_path=os.path.join(estimator.model_dir, "export", exporter.name),
                checkpoint_path=checkpoint,
                eval_result=results,
                is_the_final_export=results["global_step"] >= (self._max_steps or math.inf),
            )
            for exporter in self._exporters
        ]


def train_and_evaluate(
    estimator: Estimator, train_spec: TrainSpec, eval_spec: EvalSpec
) -> tuple[Any, list[Any]]:
    """Trains, evaluating as checkpoints appear. Returns the last evaluation and its exports."""
    evaluator = _Evaluator(estimator, eval_spec, train_spec.max_steps)
    estimator.train(train_spec.input_fn, train_spec.hooks, None, train_spec.max_steps, [evaluator])
    return evaluator.results, evaluator.exports
