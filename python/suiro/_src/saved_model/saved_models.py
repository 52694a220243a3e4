"""Loading and writing SavedModels."""

from __future__ import annotations

import filecmp
import os
import shutil
from collections.abc import Iterable, Mapping
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.checkpoint import meta_graph as meta_graphs
from suiro._src.checkpoint.saver import Saver
from suiro._src.framework import GraphKeys, Operation, Tensor
from suiro._src.framework.errors import DataLossError, NotFoundError
from suiro._src.io import graph_io
from suiro._src.saved_model import constants, signatures

_ASSET_TYPE = "type.googleapis.com/tensorflow.AssetFileDef"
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


def _check_signature(key: str, signature: Any) -> None:
    if not proto.is_message(signature, "SignatureDef"):
        raise TypeError(f"the signature '{key}' must be a SignatureDef, not {signature!r}")
    for name, info in [*signature.inputs.items(), *signature.outputs.items()]:
        if info.WhichOneof("encoding") is None or not info.dtype:
            raise AssertionError(f"'{name}' of the signature '{key}' needs a name and a dtype")


class SavedModelBuilder:
    """Writes a SavedModel to `export_dir`, which must be new or empty."""

    def __init__(self, export_dir: Any) -> None:
        self._given, self._folder = os.fsdecode(export_dir), _engine.local_path(export_dir)
        if os.path.exists(self._folder) and os.listdir(self._folder):
            raise AssertionError(
                f"Export directory already exists, and is not empty: '{self._folder}'; "
                "choose another, or remove it"
            )
        os.makedirs(self._folder, exist_ok=True)
        self._model = proto.SavedModel(
            saved_model_schema_version=constants.SAVED_MODEL_SCHEMA_VERSION
        )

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
        if self._model.meta_graphs:
            raise AssertionError("the variables are saved already; use add_meta_graph")
        with sess.graph.as_default():
            saver = saver or Saver(sharded=True, allow_empty=True)
            folder = os.path.join(self._folder, constants.VARIABLES_DIRECTORY)
            os.makedirs(folder, exist_ok=True)
            prefix = os.path.join(folder, constants.VARIABLES_FILENAME)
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
        if not self._model.meta_graphs:
            raise AssertionError("call add_meta_graph_and_variables first")
        init_op = legacy_init_op if main_op is None else main_op
        options = {"clear_devices": clear_devices, "strip_default_attrs": strip_default_attrs}
        saver = saver or Saver(sharded=True, allow_empty=True)
        self._add(tags, signature_def_map, assets_collection, init_op, saver, options)

    def _add(
        self, tags: Any, signature_defs: Any, assets: Any, init_op: Any, saver: Saver, options: Any
    ) -> None:
        meta_graph = saver.export_meta_graph(**options)
        meta_graph.meta_info_def.tags.extend(graph_io.checked_names(tags, "tags"))
        for key, signature in (signature_defs or {}).items():
            _check_signature(key, signature)
            meta_graph.signature_def[key].ParseFromString(signature.SerializeToString())
        if init_op is not None:
            if not isinstance(init_op, Operation):
                raise TypeError(f"main_op must be an Operation, not {init_op!r}")
            meta_graph.collection_def[constants.MAIN_OP_KEY].node_list.value[:] = [init_op.name]
        if assets:
            listed = meta_graph.collection_def[constants.ASSETS_KEY].any_list
            listed.Clear()
            for tensor in assets:
                asset = {"tensor_info": {"name": tensor.name}, "filename": self._copy(tensor)}
                contents = proto.AssetFileDef(**asset).SerializeToString()
                listed.value.add(type_url=_ASSET_TYPE, value=contents)
        self._model.meta_graphs.append(meta_graph)

    def _copy(self, asset: Tensor) -> str:
        """Copies an asset, and returns its name, with a number if another file has taken that."""
        if asset.op.type != "Const" or asset.dtype.name != "string" or asset.shape != []:
            raise TypeError(f"an asset must be a constant path, not {asset!r}")
        source = _engine.local_path(asset._static_value().item())
        folder = os.path.join(self._folder, constants.ASSETS_DIRECTORY)
        os.makedirs(folder, exist_ok=True)
        name, number = os.path.basename(source), 0
        while os.path.exists(target := os.path.join(folder, name)):
            if filecmp.cmp(source, target, shallow=False):
                return name
            number += 1
            name = f"{os.path.basename(source)}_{number}"
        shutil.copyfile(source, target)
        return name

    def save(self, as_text: bool = False) -> bytes:
        """Writes the main file, and returns its path."""
        path = os.path.join(self._given, _FILENAMES[bool(as_text)])
        graph_io.write_message(self._model, path, as_text)
        return os.fsencode(path)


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
