"""What the engine takes from the options of a Session and of a run."""

from __future__ import annotations

from typing import Any

from suiro import _engine
from suiro._src.proto import is_message

CPU = "/job:localhost/replica:0/task:0/device:CPU:0"

# What tf.config.threading has asked for, which serves a Session that is given no config.
threads = {"intra_op": 0, "inter_op": 0}
# What tf.config has asked of the GPUs, which serves where a Session's config says nothing.
gpu_defaults = _engine.GpuOptions()
mixed_precision = False


def _notice(text: str) -> None:
    from suiro._src.util.tf_logging import notice

    notice(text)


def _parsed(config: Any) -> _engine.SessionOptions:
    if not (config is None or is_message(config, "ConfigProto")):
        raise TypeError(f"config must be a ConfigProto, not {config!r}")
    message = b"" if config is None else config.SerializeToString()
    return _engine.parse_config(message, gpu_defaults, mixed_precision)


def gpu_options_of(config: Any) -> _engine.GpuOptions:
    """What this ConfigProto, or None, and tf.config together ask of the GPUs."""
    return _parsed(config).gpu


def settings_of(config: Any) -> _engine.SessionOptions:
    """The options of a Session that is made now with this ConfigProto, or with None.

    Ops run one at a time, which meets any `inter_op_parallelism_threads`, and a GPU's memory is
    always taken as `allow_growth` asks. `opt_level=L0` runs graphs just as they were built.
    """
    options = _parsed(config)
    if config is None:
        options.threads = threads["intra_op"]
    else:
        optimizer = config.graph_options.optimizer_options
        options.optimize = optimizer.opt_level != optimizer.L0
    if options.gpu.log_placement and len(_engine.list_devices(options.gpu)) == 1:
        _notice(f"suiro runs every op on {CPU}.")
    return options


def run_settings_of(options: Any, run_metadata: Any) -> tuple[int, bool]:
    """The limit of a run in milliseconds, or 0, and whether to trace it."""
    if not (run_metadata is None or is_message(run_metadata, "RunMetadata")):
        raise TypeError(f"run_metadata must be a RunMetadata, not {run_metadata!r}")
    if options is None:
        return 0, False
    if not is_message(options, "RunOptions"):
        raise TypeError(f"options must be a RunOptions, not {options!r}")
    if options.output_partition_graphs:
        _notice("suiro does not support output_partition_graphs; see Session.describe_plan.")
    is_traced = options.trace_level != options.NO_TRACE and run_metadata is not None
    return max(options.timeout_in_ms, 0), is_traced
