"""Loading and writing SavedModels."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.checkpoint import meta_graph as meta_graphs
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import GraphKeys, Operation, Tensor
from suiro._src.framework.errors import (
    AlreadyExistsError,
    DataLossError,
    FailedPreconditionError,
    NotFoundError,
)
from suiro._src.io import graph_io
from suiro._src.saved_model import constants, signatures

_FILENAMES = constants.SAVED_MODEL_FILENAME_PB, constants.SAVED_MODEL_FILENAME_PBTXT


def contains_saved_model(export_dir: Any) -> bool:
    """Whether the folder has a SavedModel's main file."""
    folder = _engine.local_path(export_dir)
    return any(os.path.isfile(os.path.join(folder, name)) for name in _FILENAMES)


maybe_saved_model_directory = contains_saved_model


def load(
    sess: Any,
    tags: Iterable[str],
    export_dir: Any,
    import_scope: str | None = None,
    *,
    clear_devices: bool = False,
    input_map: Any = None,
) -> Any:
    """Loads the graph with those tags, and its variables, into `sess`. Returns the MetaGraphDef."""
    folder = os.fsencode(export_dir)
    try:
        contents = _engine.read_saved_model(folder, set(graph_io.checked_names(tags, "tags")))
    except (DataLossError, NotFoundError) as error:
        raise OSError(error.message) from None
    meta_graph = proto.MetaGraphDef.FromString(contents)
    with sess.graph.as_default():
        prefix = meta_graphs.import_into_default_graph(
            meta_graph, import_scope, input_map, clear_devices
        )
        _engine.start_saved_model(contents, folder, prefix, sess._core)
    return meta_graph


def main_op() -> Any:
    """An op that initialises the variables and the tables."""
    from suiro._src.framework import get_collection
    from suiro._src.ops import basic_ops
    from suiro._src.variables.variable_collections import (
        global_variables_initializer,
        local_variables_initializer,
    )

    tables = get_collection(GraphKeys.TABLE_INITIALIZERS)
    return basic_ops.group(global_variables_initializer(), local_variables_initializer(), *tables)


@contextmanager
def _misuse_as_assertion() -> Iterator[None]:
    """TensorFlow's builder raises AssertionError for these."""
    try:
        yield
    except (AlreadyExistsError, FailedPreconditionError) as error:
        raise AssertionError(error.message) from None


class SavedModelBuilder:
    """Writes a SavedModel to `export_dir`, which must be new or empty."""

    def __init__(self, export_dir: Any) -> None:
        with _misuse_as_assertion():
            self._writer = _engine.SavedModelWriter(export_dir)

    def add_meta_graph_and_variables(
        self,
        sess: Any,
        tags: Iterable[str],
        signature_def_map: Mapping[str, Any] | None = None,
        assets_collection: Iterable[Tensor] | None = None,
        legacy_init_op: Any = None,
        clear_devices: bool = False,
        main_op: Any = None,
        strip_default_attrs: bool = False,
        saver: Saver | None = None,
    ) -> None:
        """Adds the session's graph, and saves the variables that all the graphs will share."""
        with _misuse_as_assertion():
            prefix = self._writer.variables_prefix()
        with sess.graph.as_default():
            saver = saver or Saver(sharded=True, allow_empty=True)
            saver.save(sess, prefix, write_meta_graph=False, write_state=False)
            init_op = legacy_init_op if main_op is None else main_op
            options = {"clear_devices": clear_devices, "strip_default_attrs": strip_default_attrs}
            self._add(tags, signature_def_map, assets_collection, init_op, saver, options)

    def add_meta_graph(
        self,
        tags: Iterable[str],
        signature_def_map: Mapping[str, Any] | None = None,
        assets_collection: Iterable[Tensor] | None = None,
        legacy_init_op: Any = None,
        clear_devices: bool = False,
        main_op: Any = None,
        strip_default_attrs: bool = False,
        saver: Saver | None = None,
    ) -> None:
        """Adds the default graph, which uses the variables that were saved with the first."""
        with _misuse_as_assertion():
            self._writer.require_variables()
        init_op = legacy_init_op if main_op is None else main_op
        options = {"clear_devices": clear_devices, "strip_default_attrs": strip_default_attrs}
        saver = saver or Saver(sharded=True, allow_empty=True)
        self._add(tags, signature_def_map, assets_collection, init_op, saver, options)

    def _add(
        self, tags: Any, signature_defs: Any, assets: Any, init_op: Any, saver: Saver, options: Any
    ) -> None:
        if not isinstance(init_op, (Operation, type(None))):
            raise TypeError(f"main_op must be an Operation, not {init_op!r}")
        tags = graph_io.checked_names(tags, "tags")
        contents = {
            key: proto.serialized(signature, "SignatureDef", f"the signature '{key}'")
            for key, signature in (signature_defs or {}).items()
        }
        meta_graph = saver.export_meta_graph(**options).SerializeToString()
        with _misuse_as_assertion():
            self._writer.add(meta_graph, list(tags), contents, list(assets or ()), init_op)

    def save(self, as_text: bool = False) -> bytes:
        """Writes the main file, and returns its path."""
        return self._writer.save(bool(as_text))


Builder = SavedModelBuilder


def simple_save(
    session: Any,
    export_dir: Any,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
    legacy_init_op: Any = None,
) -> None:
    """Writes a SavedModel for serving, with one signature."""
    signature = signatures.predict_signature_def(inputs, outputs)
    builder = SavedModelBuilder(export_dir)
    builder.add_meta_graph_and_variables(
        session,
        [constants.SERVING],
        {constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY: signature},
        session.graph.get_collection(GraphKeys.ASSET_FILEPATHS),
        legacy_init_op,
        clear_devices=True,
    )
    builder.save()
