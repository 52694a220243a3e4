"""The options of a Session and of a run, with the fields of TensorFlow's messages."""

from __future__ import annotations

import operator
from typing import Any, ClassVar

__all__ = [
    "ConfigProto",
    "GPUOptions",
    "GraphOptions",
    "OptimizerOptions",
    "RunMetadata",
    "RunOptions",
]


class _Message:
    """Named fields, each made on first use by calling its type. None leaves a field unset."""

    _FIELDS: ClassVar[dict[str, Any]] = {}

    def __init__(self, **fields: Any) -> None:
        for name, value in fields.items():
            if name not in self._FIELDS:
                raise ValueError(f"suiro's {type(self).__name__} has no field '{name}'")
            if value is not None:
                setattr(self, name, value)

    def _kind(self, name: str) -> Any:
        if name not in self._FIELDS:
            raise AttributeError(f"suiro's {type(self).__name__} has no field '{name}'")
        return self._FIELDS[name]

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, self._kind(name)())

    def __setattr__(self, name: str, value: Any) -> None:
        kind = self._kind(name)
        if issubclass(kind, _Message):
            value = kind(**(value if isinstance(value, dict) else vars(value)))
        elif kind is int and isinstance(value, str) and value.isupper():
            value = getattr(type(self), value)
        elif isinstance(value, str) != (kind is str):
            raise TypeError(f"{name} must be of type {kind.__name__}, not {value!r}")
        elif kind is int:
            value = operator.index(value)
        else:
            value = kind(value)
        vars(self)[name] = value

    def _settings(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value != self._kind(name)()}

    def CopyFrom(self, other: _Message) -> None:
        """Makes this equal to `other`."""
        copy = type(self)(**vars(other))
        vars(self).clear()
        vars(self).update(vars(copy))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._settings() == other._settings()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._settings().items())
        return f"{type(self).__name__}({fields})"


class GPUOptions(_Message):
    """Settings for GPUs, which have no effect on the CPU."""

    _FIELDS = {
        "per_process_gpu_memory_fraction": float,
        "allow_growth": bool,
        "allocator_type": str,
        "deferred_deletion_bytes": int,
        "visible_device_list": str,
        "polling_active_delay_usecs": int,
        "polling_inactive_delay_msecs": int,
        "force_gpu_compatible": bool,
    }


class OptimizerOptions(_Message):
    """`opt_level=L0` runs graphs just as they were built. The other fields are hints."""

    L1, L0 = 0, -1
    DEFAULT, OFF, ON_1, ON_2 = 0, -1, 1, 2
    _FIELDS = {
        "do_common_subexpression_elimination": bool,
        "do_constant_folding": bool,
        "max_folded_constant_in_bytes": int,
        "do_function_inlining": bool,
        "opt_level": int,
        "global_jit_level": int,
    }


class RewriterConfig(_Message):
    """Hints about single passes of the optimiser."""

    DEFAULT, ON, OFF, AGGRESSIVE = 0, 1, 2, 3
    _FIELDS = {
        "layout_optimizer": int,
        "constant_folding": int,
        "shape_optimization": int,
        "remapping": int,
        "arithmetic_optimization": int,
        "dependency_optimization": int,
        "loop_optimization": int,
        "function_optimization": int,
        "memory_optimization": int,
        "disable_model_pruning": bool,
        "disable_meta_optimizer": bool,
        "min_graph_nodes": int,
    }


class GraphOptions(_Message):
    """Holds the `optimizer_options`. The other fields are hints."""

    _FIELDS = {
        "enable_recv_scheduling": bool,
        "optimizer_options": OptimizerOptions,
        "build_cost_model": int,
        "build_cost_model_after": int,
        "infer_shapes": bool,
        "place_pruned_graph": bool,
        "enable_bfloat16_sendrecv": bool,
        "timeline_step": int,
        "rewrite_options": RewriterConfig,
    }


class ConfigProto(_Message):
    """The options of a Session.

    `intra_op_parallelism_threads` limits the threads of a run. Ops run one at a time, which meets
    any `inter_op_parallelism_threads`. `operation_timeout_in_ms` limits the time of every run.
    """

    _FIELDS = {
        "device_count": dict,
        "intra_op_parallelism_threads": int,
        "inter_op_parallelism_threads": int,
        "use_per_session_threads": bool,
        "placement_period": int,
        "device_filters": list,
        "gpu_options": GPUOptions,
        "allow_soft_placement": bool,
        "log_device_placement": bool,
        "graph_options": GraphOptions,
        "operation_timeout_in_ms": int,
        "isolate_session_state": bool,
    }


class RunOptions(_Message):
    """The options of one run. `timeout_in_ms` limits its time."""

    NO_TRACE, SOFTWARE_TRACE, HARDWARE_TRACE, FULL_TRACE = range(4)
    _FIELDS = {
        "trace_level": int,
        "timeout_in_ms": int,
        "inter_op_thread_pool": int,
        "output_partition_graphs": bool,
        "report_tensor_allocations_upon_oom": bool,
    }


class RunMetadata(_Message):
    """Where a run would leave its trace. suiro records none, so it stays empty."""


def timeout_of(options: RunOptions) -> int:
    """The limit of a run in milliseconds, or 0. Says which other options are not met."""
    if not isinstance(options, RunOptions):
        raise TypeError(f"options must be a RunOptions, not {options!r}")
    if options.trace_level != RunOptions.NO_TRACE or options.output_partition_graphs:
        from suiro._logging import notice

        notice("suiro does not support trace_level or partition graphs; RunMetadata stays empty.")
    return max(options.timeout_in_ms, 0)
