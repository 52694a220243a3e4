"""Trained models as functions from a dict of arrays to a dict of arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from suiro._src import proto
from suiro._src.estimator.export import signatures_of
from suiro._src.estimator.specs import ModeKeys
from suiro._src.framework import Graph
from suiro._src.framework.session import Session
from suiro._src.saved_model import constants
from suiro._src.saved_model.saved_models import load
from suiro._src.saved_model.signatures import get_tensor_from_tensor_info
from suiro._src.training.monitored_session import MonitoredSession
from suiro._src.training.session_manager import ChiefSessionCreator

_DEFAULT = constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY


class Predictor:
    """Runs one signature in a session of its own."""

    def __init__(self, session: Any, graph: Any, inputs: Any, outputs: Any) -> None:
        self.session, self.graph = session, graph
        self.feed_tensors, self.fetch_tensors = (
            {key: get_tensor_from_tensor_info(info, graph) for key, info in infos}
            for infos in (inputs.items(), outputs.items())
        )

    def __call__(self, input_dict: dict[str, Any]) -> dict[str, Any]:
        if unknown := input_dict.keys() - self.feed_tensors.keys():
            raise ValueError(f"the inputs are {sorted(self.feed_tensors)}, not {sorted(unknown)}")
        given = {self.feed_tensors[key]: x for key, x in input_dict.items() if x is not None}
        return self.session.run(self.fetch_tensors, given)


def _signature(signatures: Any, key: str | None) -> Any:
    if (key or _DEFAULT) not in signatures:
        raise ValueError(f"there is no signature '{key or _DEFAULT}' among {sorted(signatures)}")
    return signatures[key or _DEFAULT]


def from_saved_model(
    export_dir: Any,
    signature_def_key: str | None = None,
    signature_def: Any = None,
    input_names: dict[str, str] | None = None,
    output_names: dict[str, str] | None = None,
    tags: str | None = None,
    graph: Any = None,
    config: Any = None,
) -> Predictor:
    """A predictor for a signature of a SavedModel, or for tensors that are given by name."""
    if (input_names is None) != (output_names is None):
        raise ValueError("give both input_names and output_names, or neither")
    if sum(each is not None for each in (signature_def_key, signature_def, input_names)) > 1:
        raise ValueError("give only one of signature_def_key, signature_def and the names")
    session = Session(graph=graph or Graph(), config=config)
    meta_graph = load(session, (tags or "serve").split(","), export_dir)
    if input_names is not None and output_names is not None:
        inputs, outputs = (
            {key: proto.TensorInfo(name=name) for key, name in names.items()}
            for names in (input_names, output_names)
        )
        return Predictor(session, session.graph, inputs, outputs)
    chosen = signature_def or _signature(meta_graph.signature_def, signature_def_key)
    return Predictor(session, session.graph, chosen.inputs, chosen.outputs)


def from_estimator(
    estimator: Any,
    serving_input_receiver_fn: Callable[[], Any],
    output_key: str | None = None,
    graph: Any = None,
    config: Any = None,
) -> Predictor:
    """A predictor for an Estimator's newest checkpoint."""
    with (graph or Graph()).as_default() as graph:
        receiver = serving_input_receiver_fn()
        spec = estimator.model_fn(receiver.features, None, ModeKeys.PREDICT, estimator.config)
        chosen = _signature(signatures_of(spec, receiver), output_key)
        creator = ChiefSessionCreator(config=config, checkpoint_dir=estimator.model_dir)
        return Predictor(MonitoredSession(creator), graph, chosen.inputs, chosen.outputs)
