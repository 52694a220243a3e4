"""tf.profiler's static counts: a graph's parameters, and its arithmetic by TensorFlow's rules."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from suiro._engine import local_path
from suiro._src.framework import GraphKeys, get_default_graph
from suiro._src.util import tf_logging


class _UnknownShape(Exception):
    pass


def _sizes(tensor: Any) -> list[int]:
    if not tensor.shape.is_fully_defined():
        raise _UnknownShape
    return tensor.shape.as_list()


def _size(tensor: Any) -> int:
    return math.prod(_sizes(tensor))


def _taps(op: Any) -> int:
    return math.prod(op.get_attr("ksize"))


def _backward_products(op: Any, image: Any, filter: Any) -> int:
    channels = _sizes(image)[1 if op.get_attr("data_format") == b"NCHW" else -1]
    return 2 * _size(image) * _size(filter) // max(1, channels * math.prod(op.get_attr("strides")))


# Each rule takes the op, its output and its inputs.
_RULES: dict[str, Any] = {
    "Add AssignAdd AssignSub BiasAdd Equal Greater GreaterEqual Less LessEqual Log Maximum Minimum"
    " Mul Neg NotEqual Pow RealDiv Reciprocal Square Sub": lambda op, y, *_: _size(y),
    "Rsqrt SquaredDifference": lambda op, y, *_: 2 * _size(y),
    "RsqrtGrad": lambda op, y, *_: 4 * _size(y),
    "Softmax": lambda op, y, x: 5 * _size(y),
    "L2Loss": lambda op, y, x: 3 * _size(x) - 1,
    "AddN": lambda op, y, *terms: _size(y) * (len(terms) - 1),
    "Mean": lambda op, y, x, _: _size(x),
    "ArgMax ArgMin BiasAddGrad Sum": lambda op, y, x, *_: _size(x) - _size(y),
    "MatMul": lambda op, y, a, b: 2 * _size(y) * _sizes(a)[not op.get_attr("transpose_a")],
    "Conv2D Conv3D": lambda op, y, x, f: 2 * _size(y) * math.prod(_sizes(f)[:-1]),
    "DepthwiseConv2dNative Dilation2D": lambda op, y, x, f: 2 * _size(y) * math.prod(_sizes(f)[:2]),
    "Conv2DBackpropInput": lambda op, y, _, f, grad: _backward_products(op, y, f),
    "Conv2DBackpropFilter": lambda op, y, x, _, grad: _backward_products(op, x, y),
    "AvgPool MaxPool": lambda op, y, x: _size(y) * _taps(op),
    "AvgPoolGrad": lambda op, y, _, grad: 2 * _size(grad) * _taps(op),
    "MaxPoolGrad": lambda op, y, x, pooled, grad: _size(pooled) * (_taps(op) + 1),
}
_RULE_OF = {op_type: rule for op_types, rule in _RULES.items() for op_type in op_types.split()}


def _float_ops(graph: Any) -> dict[Any, int]:
    counts, skipped = {}, 0
    for op in graph.get_operations():
        if op.type in _RULE_OF:
            try:
                counts[op] = _RULE_OF[op.type](op, op.outputs[0], *op.inputs)
            except _UnknownShape:
                skipped += 1
    if skipped:
        tf_logging.warning("%d ops are not counted, since their shapes are not known.", skipped)
    return counts


def _parameters(graph: Any) -> dict[Any, int]:
    variables = graph.get_collection(GraphKeys.TRAINABLE_VARIABLES)
    return {variable.op: variable.shape.num_elements() or 0 for variable in variables}


@dataclass
class Counts:
    """The totals of a graph, or of one of its `children`: an op type or an outermost scope."""

    name: str
    total_parameters: int = 0
    total_float_ops: int = 0
    children: list[Counts] = field(default_factory=list)


class ProfileOptionBuilder:
    """Starts from one of the two kinds of count, and chooses where the table goes."""

    def __init__(self, options: dict[str, Any] | None = None) -> None:
        self._options = dict(options or {})

    @staticmethod
    def trainable_variables_parameter() -> dict[str, Any]:
        """Options that count the elements of the trainable variables."""
        return {"select": ["params"], "output": "stdout"}

    @staticmethod
    def float_operation() -> dict[str, Any]:
        """Options that count arithmetic, in the ops whose shapes are known."""
        return {"select": ["float_ops"], "output": "stdout"}

    def _with(self, output: str) -> ProfileOptionBuilder:
        self._options["output"] = output
        return self

    def with_empty_output(self) -> ProfileOptionBuilder:
        """Prints nothing."""
        return self._with("none")

    def with_stdout_output(self) -> ProfileOptionBuilder:
        """Prints the table."""
        return self._with("stdout")

    def with_file_output(self, outfile: str) -> ProfileOptionBuilder:
        """Writes the table to a file."""
        return self._with(f"file:outfile={outfile}")

    def build(self) -> dict[str, Any]:
        """The options, for `profile`."""
        return dict(self._options)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"suiro does not support ProfileOptionBuilder.{name}; {_CURE}")


_CURE = "it counts parameters and arithmetic; for time and memory, use `suiro run --profile`"
_FIELDS = {
    "params": ("total_parameters", _parameters),
    "float_ops": ("total_float_ops", _float_ops),
}


def profile(
    graph: Any = None,
    run_meta: Any = None,
    op_log: Any = None,
    cmd: str = "scope",
    options: dict[str, Any] | None = None,
) -> Counts:
    """Counts parameters, or what `options` selects, by scope or, if `cmd` is "op", by op type."""
    asked = dict(options or ProfileOptionBuilder.trainable_variables_parameter())
    selected, output = asked.pop("select", None), asked.pop("output", "stdout")
    if run_meta is not None and run_meta.step_stats.dev_stats:
        asked["run_meta"] = "a traced run"
    if op_log is not None:
        asked["op_log"] = op_log
    if selected not in (["params"], ["float_ops"]):
        asked["select"] = selected
    if output not in ("stdout", "none") and not output.startswith("file:outfile="):
        asked["output"] = output
    if asked:
        raise NotImplementedError(f"suiro's tf.profiler does not support {asked}; {_CURE}")
    if cmd not in ("scope", "op", "graph", "code"):
        raise ValueError(f"cmd must be 'scope', 'op', 'graph' or 'code', not {cmd!r}")

    total, count = _FIELDS[selected[0]]
    groups: Counter[str] = Counter()
    for op, number in count(graph or get_default_graph()).items():
        groups[op.type if cmd == "op" else op.name.partition("/")[0]] += number
    rows = [("_TFProfRoot", groups.total()), *groups.most_common()]
    root, *children = (Counts(name) for name, _ in rows)
    for node, (_, number) in zip((root, *children), rows):
        setattr(node, total, number)
    root.children = children
    table = "".join(f"{number:>15,} {selected[0]}  {name}\n" for name, number in rows)
    if output == "stdout":
        print(table, end="")
    elif output != "none":
        Path(local_path(output.removeprefix("file:outfile="))).write_text(table, encoding="utf-8")
    return root
