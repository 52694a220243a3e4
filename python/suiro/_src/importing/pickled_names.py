"""Finds the classes and functions that pickles written with suiro 0.1.0 name by their modules."""

from __future__ import annotations

from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from suiro._src.importing import registry

# Each maps what followed "suiro." to what follows "suiro._src." now.
_FOLDERS = {
    "_contrib": "contrib",
    "_data": "data",
    "_diagnose": "profiler",
    "_estimator": "estimator",
    "_features": "feature_column",
    "_files": "checkpoint",
    "_flow": "ops",
    "_framework": "framework",
    "_harness": "training",
    "_horovod": "horovod",
    "_image": "image",
    "_input": "queues",
    "_keras": "keras",
    "_layers": "layers",
    "_models": "distributions",
    "_objects": "checkpoint",
    "_ops": "ops",
    "_proto": "proto",
    "_rnn": "rnn",
    "_seq2seq": "seq2seq",
    "_sparse": "ops",
    "_training": "training",
    "_variables": "variables",
}
_MODULES = {
    "_app": "platform.app",
    "_config": "platform.config",
    "_contrib.averaging": "contrib.moving_average_optimizer",
    "_contrib.columns": "contrib.feature_columns",
    "_contrib.csv_files": "contrib.csv_datasets",
    "_contrib.decoders": "contrib.tfexample_decoder",
    "_contrib.loops": "contrib.slim_learning",
    "_contrib.modes": "contrib.mode_keys",
    "_contrib.optimizers": "contrib.weight_decay_optimizers",
    "_contrib.plumbing": "contrib.layer_utils",
    "_contrib.providers": "contrib.slim_data",
    "_contrib.streaming": "contrib.metrics",
    "_contrib.vocabulary": "contrib.text_preprocessing",
    "_contrib.warps": "contrib.image_transforms",
    "_contrib.weights": "contrib.initializers_and_regularizers",
    "_data.files": "data.readers",
    "_data.streams": "data.stateful",
    "_data.tables": "data.tabular_readers",
    "_diagnose.counting": "profiler.model_analyzer",
    "_estimator.exports": "estimator.export",
    "_estimator.stopping": "estimator.early_stopping",
    "_estimator.towers": "estimator.canned_models",
    "_files.checkpoints": "checkpoint.checkpoint_utils",
    "_files.events": "summary.writer",
    "_files.freezing": "saved_model.freeze_graph",
    "_files.gfile": "platform.file_io",
    "_files.graphs": "io.graph_io",
    "_files.meta_graphs": "checkpoint.meta_graph",
    "_files.model_constants": "saved_model.constants",
    "_files.old_gfile": "platform.gfile",
    "_files.parsing": "io.parsing_ops",
    "_files.records": "io.tf_record",
    "_files.saved_models": "saved_model.saved_models",
    "_files.signatures": "saved_model.signatures",
    "_files.summaries": "summary.summary_ops",
    "_files.tensor_protos": "ops.tensor_util",
    "_flow.branches": "ops.cond_ops",
    "_flow.checks": "ops.check_ops",
    "_flow.debugging": "ops.debug_ops",
    "_flow.loops": "ops.loop_ops",
    "_flow.printing": "ops.print_ops",
    "_flow.structure": "ops.nested_values",
    "_flow.tape": "training.gradient_tape",
    "_flow.tensor_array": "ops.tensor_array_ops",
    "_framework.modes": "framework.v1_behavior",
    "_gradient_check": "testing.gradient_checker",
    "_harness.hook": "training.session_run_hook",
    "_harness.hooks": "training.basic_hooks",
    "_harness.monitored": "training.monitored_session",
    "_harness.preparation": "training.session_manager",
    "_input.threads": "queues.queue_runner",
    "_layers.initializers": "keras.initializers",
    "_layers.windows": "layers.convolutional",
    "_legacy": "ops.removed_ops",
    "_logging": "util.tf_logging",
    "_lookup": "lookup.lookup_ops",
    "_mnist": "contrib.mnist",
    "_models.counts": "distributions.multinomials",
    "_models.distributions": "distributions.scalar_distributions",
    "_models.gammas": "distributions.gamma_family",
    "_models.losses": "losses.losses",
    "_models.metrics": "metrics.metrics",
    "_models.rankings": "metrics.top_k",
    "_models.weights": "ops.weights_broadcast_ops",
    "_nest": "util.nest",
    "_objects.checkpoint": "checkpoint.object_checkpoint",
    "_objects.graph": "checkpoint.object_graph",
    "_objects.storage": "checkpoint.object_storage",
    "_ops.array": "ops.array_ops",
    "_ops.audio": "ops.audio_ops",
    "_ops.basic": "ops.basic_ops",
    "_ops.bits": "ops.bitwise_ops",
    "_ops.blocks": "ops.space_to_batch_ops",
    "_ops.candidates": "ops.candidate_sampling_ops",
    "_ops.casts": "ops.cast_ops",
    "_ops.convolution": "ops.conv_ops",
    "_ops.ctc": "ops.ctc_ops",
    "_ops.diagonals": "ops.diag_ops",
    "_ops.dilation": "ops.atrous_ops",
    "_ops.fourier": "ops.fft_ops",
    "_ops.indexing": "ops.indexing_ops",
    "_ops.linalg": "ops.matmul_ops",
    "_ops.math": "ops.math_ops",
    "_ops.morphology": "ops.morphology_ops",
    "_ops.nn": "ops.nn_ops",
    "_ops.places": "ops.search_ops",
    "_ops.quantization": "ops.quantization_ops",
    "_ops.random": "ops.random_ops",
    "_ops.reductions": "ops.reduction_ops",
    "_ops.rejection": "ops.random_gamma_ops",
    "_ops.segments": "ops.segment_ops",
    "_ops.sequences": "ops.range_ops",
    "_ops.solving": "ops.linalg_ops",
    "_ops.special": "ops.special_math_ops",
    "_ops.spectrograms": "ops.signal_ops",
    "_ops.stateless": "ops.stateless_random_ops",
    "_ops.statistics": "ops.moments_ops",
    "_ops.strings": "ops.string_ops",
    "_ops.unary": "ops.unary_ops",
    "_ops.windows": "ops.conv_nd_ops",
    "_pictures": "framework.drawing",
    "_rnn.blocks": "rnn.block_cells",
    "_rnn.dropout": "rnn.dropout_wrapper",
    "_rnn.dynamic": "rnn.dynamic_rnn",
    "_rnn.light": "rnn.indrnn_and_sru_cells",
    "_rnn.normalized": "contrib.layer_norm_cell",
    "_rnn.raw": "rnn.raw_rnn",
    "_rnn.static": "rnn.static_rnn",
    "_rnn.variants": "rnn.contrib_cells",
    "_seq2seq.unrolled": "seq2seq.legacy_seq2seq",
    "_sparse.combining": "ops.sparse_id_ops",
    "_sparse.ops": "ops.sparse_ops",
    "_sparse.sets": "ops.set_ops",
    "_sparse.tensor": "ops.sparse_tensor",
    "_testing": "testing.test_case",
    "_text": "util.compat",
    "_training.averages": "training.moving_averages",
    "_training.clipping": "ops.clip_ops",
    "_training.schedules": "training.learning_rate_decay",
    "_training.slots": "training.slot_creator",
    "_variables.lists": "variables.variable_collections",
    "_variables.partitions": "variables.partitioned_variables",
    "_variables.scopes": "variables.variable_scope",
    "_variables.sharing": "variables.get_variable",
    "_variables.state": "variables.store",
    "_variables.writes": "variables.state_ops",
}


def knows(name: str) -> bool:
    """Whether the module `name` was in one of those places."""
    return _successor(name) is not None


def serve(module: ModuleType) -> None:
    """Gives an empty module of such a name what it held."""
    successor = _successor(module.__name__) or ""

    def find(name: str) -> Any:
        if not name.startswith("__"):
            for source in (successor, *_exporters(name, near=successor)):
                with suppress(ModuleNotFoundError, AttributeError):
                    return getattr(import_module(f"{registry.PACKAGE}.{source}"), name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = find


def _successor(name: str) -> str | None:
    old = name.removeprefix("suiro.")
    folder, dot, rest = old.partition(".")
    return _MODULES.get(old) or (_FOLDERS[folder] + dot + rest if folder in _FOLDERS else None)


def _exporters(name: str, near: str) -> list[str]:
    """Where a public `name` may have moved since, starting with the folder of `near`."""
    origins = (each for path in registry.declarations() for each in registry.members(path).values())
    sources = {source for source, member in origins if member == name}
    folder = near.partition(".")[0] + "."
    return sorted(sources, key=lambda source: (not source.startswith(folder), source))
