"""The callback that writes for TensorBoard."""

from __future__ import annotations

import math
import os
from typing import Any

import numpy as np

from suiro._src import proto
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import Tensor, dtypes
from suiro._src.keras import backend
from suiro._src.keras.callbacks.base import Callback, Logs
from suiro._src.ops import array_ops
from suiro._src.summary import summary_ops
from suiro._src.summary.writer import FileWriter
from suiro._src.util import nest
from suiro._src.variables.variable import Variable


class TensorBoard(Callback):
    """Writes the logs, the graph and, every `histogram_freq` epochs of validation, histograms.

    `update_freq` is "epoch", "batch" or a number of samples. No profile is written, whatever
    `profile_batch` says; `suiro run --profile` gives one.
    """

    def __init__(
        self,
        log_dir: Any = "./logs",
        histogram_freq: int = 0,
        batch_size: int = 32,
        write_graph: bool = True,
        write_grads: bool = False,
        write_images: bool = False,
        embeddings_freq: int = 0,
        embeddings_layer_names: Any = None,
        embeddings_metadata: Any = None,
        embeddings_data: Any = None,
        update_freq: Any = "epoch",
        profile_batch: int = 2,
    ) -> None:
        self.log_dir, self.histogram_freq, self.batch_size = log_dir, histogram_freq, batch_size
        self.write_graph, self.write_grads, self.write_images = (
            write_graph,
            write_grads,
            write_images,
        )
        self.embeddings_freq, self.embeddings_layer_names = embeddings_freq, embeddings_layer_names
        self.embeddings_metadata, self.embeddings_data = embeddings_metadata, embeddings_data
        self.update_freq = 1 if update_freq == "batch" else update_freq
        self.merged: Any = None
        self._embeddings: _Embeddings | None = None
        self._total_batches_seen = self._total_val_batches_seen = 0
        self._samples_seen = self._samples_seen_at_last_write = 0

    def set_model(self, model: Any) -> None:
        self.model = model
        self._init_writer(model)
        if self.histogram_freq and self.merged is None:
            for layer in model.layers:
                self._summarize(layer)
        self.merged = summary_ops.merge_all()
        if self.embeddings_freq and self.embeddings_data is not None and self._embeddings is None:
            self._embeddings = _Embeddings(model, self.embeddings_layer_names, self.embeddings_data)
            self._embeddings.announce(self.writer, self.embeddings_metadata)

    def _init_writer(self, model: Any) -> None:
        self.writer = FileWriter(self.log_dir, backend.get_graph() if self.write_graph else None)

    def _summarize(self, layer: Any) -> None:
        for weight in layer.weights:
            summary_ops.histogram(_tag(weight), weight)
            if self.write_images and (pictures := _as_pictures(weight)) is not None:
                summary_ops.image(_tag(weight), pictures)
        if self.write_grads:
            weights = layer.trainable_weights
            for weight, slope in zip(
                weights,
                self.model.optimizer.get_gradients(self.model.total_loss, weights)
                if weights
                else (),
            ):
                summary_ops.histogram(f"{_tag(weight)}_grad", getattr(slope, "values", slope))
        output = getattr(layer, "output", None)
        for index, each in enumerate(nest.flatten(output)):
            if isinstance(each, Tensor) and each.dtype != dtypes.string:
                summary_ops.histogram(
                    f"{layer.name}_out" + f"_{index}" * (each is not output), each
                )

    def _fetch_callback(self, summary: Any) -> None:
        self.writer.add_summary(summary, self._total_val_batches_seen)
        self._total_val_batches_seen += 1

    def _write_custom_summaries(self, step: int, logs: Logs = None) -> None:
        for tag, value in (logs or {}).items():
            summary = proto.Summary()
            summary.value.add(tag=tag, simple_value=float(np.mean(value)))
            self.writer.add_summary(summary, step)
        self.writer.flush()

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        self._samples_seen += (logs or {}).get("size", 1)
        unwritten = self._samples_seen - self._samples_seen_at_last_write
        if self.update_freq != "epoch" and unwritten >= self.update_freq:
            self._write_custom_summaries(self._total_batches_seen, _tagged("batch_", logs))
            self._samples_seen_at_last_write = self._samples_seen
        self._total_batches_seen += 1

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        if self.histogram_freq and epoch % self.histogram_freq == 0 and self.merged is not None:
            self.model._make_test_function()
            test = self.model.test_function
            if self.merged not in test.fetches:
                test.fetches.append(self.merged)
                test.fetch_callbacks[self.merged] = self._fetch_callback

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        step = epoch if self.update_freq == "epoch" else self._samples_seen
        self._write_custom_summaries(step, _tagged("epoch_", logs))
        test = getattr(self.model, "test_function", None)
        if self.histogram_freq and test is not None and self.merged in test.fetches:
            test.fetches.remove(self.merged)
            test.fetch_callbacks.pop(self.merged, None)
        if self.embeddings_freq and epoch % self.embeddings_freq == 0:
            if self._embeddings is None:
                raise ValueError("To visualize embeddings, embeddings_data must be provided.")
            self._embeddings.save(
                os.path.join(self.log_dir, "keras_embedding.ckpt"), epoch, self.batch_size
            )

    def on_train_end(self, logs: Logs = None) -> None:
        self.writer.close()


def _tag(weight: Any) -> str:
    return weight.name.replace(":", "_")


def _tagged(prefix: str, logs: Logs) -> dict[str, Any]:
    counts = "batch", "size", "num_steps"
    return {prefix + name: value for name, value in (logs or {}).items() if name not in counts}


def _as_pictures(weight: Any) -> Any:
    """A vector, a matrix or a stack of matrices as grey images; otherwise None."""
    values = array_ops.squeeze(weight)
    sizes = values.shape.as_list()
    if len(sizes) == 1:
        return values[None, :, None, None]
    if len(sizes) == 2:
        return (array_ops.transpose(values) if sizes[0] > sizes[1] else values)[None, :, :, None]
    if len(sizes) == 3:
        is_last = backend.image_data_format() == "channels_last"
        return (array_ops.transpose(values, [2, 0, 1]) if is_last else values)[..., None]
    return None


class _Embeddings:
    """Some layers' outputs for fixed examples, in variables for the projector to read."""

    def __init__(self, model: Any, names: Any, data: Any) -> None:
        if isinstance(data, dict):
            data = [data[name] for name in model.input_names]
        self._data = [np.asarray(each) for each in (data if isinstance(data, list) else [data])]
        chosen = [
            x
            for x in model.layers
            if (x.name in names if names else type(x).__name__ == "Embedding")
        ]
        self._compute = backend.function(model.inputs, [layer.output for layer in chosen])
        self._variables = {
            layer.name: Variable(
                array_ops.zeros([len(self._data[0]), math.prod(layer.output.shape.as_list()[1:])]),
                trainable=False,
                name=f"{layer.name}_embedding",
            )
            for layer in chosen
        }
        self._saver = Saver(list(self._variables.values()))

    def announce(self, writer: Any, metadata: Any) -> None:
        from suiro._src.summary import projector

        config = projector.ProjectorConfig()
        for name, variable in self._variables.items():
            path = metadata if isinstance(metadata, str) else (metadata or {}).get(name)
            config.embeddings.add(tensor_name=variable.name, metadata_path=path)
        projector.visualize_embeddings(writer, config)

    def save(self, prefix: str, epoch: int, batch_size: int) -> None:
        count = len(self._data[0])
        starts = range(0, count, batch_size)
        batches = [self._compute([x[i : i + batch_size] for x in self._data]) for i in starts]
        values = (np.concatenate(parts).reshape(count, -1) for parts in zip(*batches))
        backend.batch_set_value(zip(self._variables.values(), values))
        self._saver.save(backend.get_session(self._variables.values()), prefix, epoch)
