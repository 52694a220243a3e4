"""What the layers of contrib.layers share: scopes, collections and named outputs."""

from __future__ import annotations

from collections import OrderedDict
from typing import Any

from suiro._src.contrib.variables import model_variable
from suiro._src.framework import get_collection, get_default_graph
from suiro._src.framework.graph import add_to_collections
from suiro._src.variables.variable_scope import variable_scope

_RENAMED = {
    "kernel": "weights",
    "bias": "biases",
    "depthwise_kernel": "depthwise_weights",
    "pointwise_kernel": "pointwise_weights",
}


def layer_scope(scope: Any, usual: str, inputs: Any, reuse: Any, collections: Any) -> Any:
    """A variable scope in which a Layer makes model variables, under contrib's names."""

    homes: list[str] = []

    def get(getter: Any, name: str, **options: Any) -> Any:
        prefix, slash, own = name.rpartition("/")
        own = _RENAMED.get(own, own)
        # The layer's own variables come first. Its normalizer's, in an inner scope, follow.
        homes.append(prefix)
        if prefix == homes[0]:
            extra = get_variable_collections(collections, own.rpartition("wise_")[2])
            options["collections"] = [*(options.get("collections") or ()), *(extra or ())]
        return model_variable(prefix + slash + own, custom_getter=getter, **options)

    return variable_scope(scope, usual, [inputs], reuse=reuse, custom_getter=get)


def get_variable_collections(variables_collections: Any, name: str) -> Any:
    """The collections for one variable, from a list for all or a dict by name."""
    is_dict = isinstance(variables_collections, dict)
    return variables_collections.get(name) if is_dict else variables_collections


def collect_named_outputs(collections: Any, alias: str, outputs: Any) -> Any:
    """`outputs`, after joining the collections under the name `alias`."""
    if collections:
        outputs.aliases = [*getattr(outputs, "aliases", ()), alias.removesuffix("/")]
        add_to_collections(collections, outputs)
    return outputs


def convert_collection_to_dict(collection: str, clear_collection: bool = False) -> dict[str, Any]:
    """The outputs in a collection, by the names of their layers."""
    named = OrderedDict(
        (alias, output)
        for output in get_collection(collection)
        for alias in getattr(output, "aliases", [output.name.removesuffix(":0")])
    )
    if clear_collection:
        get_default_graph().clear_collection(collection)
    return named


def finish(
    outputs: Any,
    activation: Any,
    collections: Any,
    scope: Any,
    normalizer: Any = None,
    options: Any = None,
) -> Any:
    """Normalises, activates and collects a layer's outputs."""
    if normalizer is not None:
        outputs = normalizer(outputs, **(options or {}))
    if activation is not None:
        outputs = activation(outputs)
    return collect_named_outputs(collections, getattr(scope, "name", scope), outputs)


def channel_order(data_format: str | None) -> str:
    """tf.layers' name for a format such as NHWC."""
    if data_format not in (None, "NWC", "NCW", "NHWC", "NCHW", "NDHWC", "NCDHW"):
        raise ValueError(f"data_format is {data_format!r}; it must be like NHWC or NCHW")
    return "channels_first" if data_format and data_format[1] == "C" else "channels_last"
