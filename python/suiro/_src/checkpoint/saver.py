"""tf.train.Saver."""

from __future__ import annotations

import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.checkpoint.saveables import all_saveables, is_table
from suiro._src.framework import Graph, GraphKeys, Tensor, errors, get_collection, get_default_graph
from suiro._src.framework.session import BaseSession
from suiro._src.variables.variable import Variable

_V1, _V2 = 1, 2


class Saver:
    """Saves variables to checkpoints and restores them: `var_list`, or all with the tables."""

    def __init__(
        self,
        var_list: Any = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: Any = None,
        builder: Any = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = _V2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: Any = None,
    ) -> None:
        if builder is not None:
            raise NotImplementedError("suiro does not support tf.train.Saver(builder=...)")
        if defer_build and var_list:
            raise ValueError("defer_build is for a Saver of all variables, so it takes no var_list")
        if saver_def is not None:
            if not proto.is_message(saver_def, "SaverDef"):
                raise ValueError(f"saver_def must be a SaverDef, not {saver_def!r}")
            sharded, max_to_keep = saver_def.sharded, saver_def.max_to_keep
            keep_checkpoint_every_n_hours = saver_def.keep_checkpoint_every_n_hours
            write_version = saver_def.version or _V1
        self._var_list, self._name, self._allow_empty = var_list, name, allow_empty
        self._saver_def = saver_def
        self._settings = {
            "max_to_keep": min(int(max_to_keep or 0), 2**31 - 1),
            "keep_checkpoint_every_n_hours": float(keep_checkpoint_every_n_hours or 0),
            "sharded": bool(sharded),
            "version": write_version,
        }
        self._flags = bool(save_relative_paths), bool(pad_step_number), bool(reshape)
        self._filename = filename or "model"
        self._is_built = False
        self._names: tuple[str, str, str] | None = None
        # The engine's Saver is for one graph, while a SaverDef suits any that has its nodes.
        self._bound: tuple[Graph, Any] | None = None
        self._early_checkpoints: list[tuple[str, float]] = []
        if not defer_build:
            self.build()

    def _options(self) -> Any:
        keep, hours, sharded, version = self._settings.values()
        return _engine.SaverOptions(keep, hours, *self._flags, sharded, version, self._filename)

    def build(self) -> None:
        """Adds the nodes, if `defer_build` put that off."""
        if self._is_built:
            return
        if (given := self._saver_def) is not None:
            self._names = given.filename_tensor_name, given.save_tensor_name, given.restore_op_name
            if not all(self._names[1:]):
                raise ValueError(f"saver_def must name a save tensor and a restore op: {given}")
        else:
            if self._var_list is None:
                keys = GraphKeys.GLOBAL_VARIABLES, GraphKeys.SAVEABLE_OBJECTS
                self._var_list = [item for key in keys for item in get_collection(key)]
            saveables = all_saveables(self._var_list)
            if saveables or not self._allow_empty:
                engine = _engine.Saver.create(saveables, self._options(), self._name)
                filename, save, restore = engine.nodes()
                self._names = filename.name, save.name, restore.name
                self._bind(save.graph, engine)
        self._is_built = True

    def _bind(self, graph: Graph, engine: Any) -> None:
        engine.set_last_checkpoints(self._last_checkpoints)
        self._bound = graph, engine

    def _engine_for(self, graph: Graph) -> Any:
        """None if there are no variables."""
        if not self._is_built:
            raise RuntimeError("this Saver was made with defer_build=True; call build() first")
        if self._names is None:
            return None
        if self._bound is None or self._bound[0] is not graph:
            try:
                nodes = [graph.as_graph_element(name) for name in self._names]
            except KeyError:
                raise TypeError(
                    f"the session's graph lacks this Saver's nodes, such as '{self._names[2]}'; "
                    "make the Saver in that graph"
                ) from None
            self._bind(graph, _engine.Saver.existing(*nodes, self._options()))
        return self._bound and self._bound[1]

    @property
    def saver_def(self) -> Any:
        """The SaverDef that names its nodes; None if it has none."""
        if self._saver_def is None and self._names is not None:
            fields = "filename_tensor_name", "save_tensor_name", "restore_op_name"
            self._saver_def = proto.SaverDef(**dict(zip(fields, self._names)), **self._settings)
        return self._saver_def

    def as_saver_def(self) -> Any:
        """The same as `saver_def`."""
        return self.saver_def

    def to_proto(self, export_scope: str | None = None) -> Any:
        """The SaverDef, without `export_scope` in its names; None if they are outside it."""
        if export_scope is None:
            return self.saver_def
        scope = export_scope.rstrip("/") + "/"
        if not all(name.startswith(scope) for name in self._names or [""]):
            return None
        return _renamed(self.saver_def, lambda name: name.removeprefix(scope))

    @staticmethod
    def from_proto(saver_def: Any, import_scope: str | None = None) -> Saver:
        """The Saver whose nodes were imported under `import_scope`."""
        if import_scope:
            saver_def = _renamed(saver_def, lambda name: f"{import_scope.rstrip('/')}/{name}")
        return Saver(saver_def=saver_def)

    @property
    def _last_checkpoints(self) -> list[tuple[str, float]]:
        return self._bound[1].last_checkpoints() if self._bound else self._early_checkpoints

    @property
    def last_checkpoints(self) -> list[str]:
        """The checkpoints that it wrote and may yet remove, oldest first."""
        return [prefix for prefix, _ in self._last_checkpoints]

    def set_last_checkpoints(self, last_checkpoints: list[str]) -> None:
        """Replaces `last_checkpoints`."""
        self.set_last_checkpoints_with_time([(prefix, time.time()) for prefix in last_checkpoints])

    def set_last_checkpoints_with_time(self, last_checkpoints_with_time: list[Any]) -> None:
        """Replaces `last_checkpoints`, given pairs of a prefix and seconds since 1970."""
        self._early_checkpoints = list(last_checkpoints_with_time)
        if self._bound:
            self._bound[1].set_last_checkpoints(self._early_checkpoints)

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[str]) -> None:
        """Takes on those of an earlier run's checkpoints that still exist."""
        engine = self._bound[1] if self._bound else self._engine_for(get_default_graph())
        if engine is not None:
            engine.recover_last_checkpoints(checkpoint_paths)

    def save(
        self,
        sess: Any,
        save_path: Any,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> str | None:
        """Writes the checkpoint `save_path`-`global_step`, and returns that prefix."""
        if not isinstance(sess, BaseSession):
            raise TypeError(f"sess must be a Session, not {sess!r}")
        path, state_file = os.fsdecode(save_path), latest_filename or "checkpoint"
        if os.path.dirname(state_file):
            raise ValueError(f"latest_filename must be a name with no folder, not {state_file!r}")
        if global_step is None and os.path.basename(path) == state_file:
            raise ValueError(f"'{path}' is the name of the list of checkpoints; choose another")
        if isinstance(global_step, (Variable, Tensor)):
            global_step = sess.run(global_step)
        step = None if global_step is None else int(global_step)
        engine = self._engine_for(sess.graph)
        prefix = None if engine is None else engine.write(sess._core, path, step)
        # The list is updated last, so that every checkpoint on it has its MetaGraph.
        if write_meta_graph:
            stem = prefix or (path if step is None else f"{path}-{step}")
            with sess.graph.as_default():
                self.export_meta_graph(
                    f"{stem.partition('-?????-of-')[0]}.{meta_graph_suffix}",
                    strip_default_attrs=strip_default_attrs,
                    save_debug_info=save_debug_info,
                )
        if write_state and engine is not None:
            engine.record(prefix, state_file, meta_graph_suffix)
        return prefix

    def export_meta_graph(
        self,
        filename: Any = None,
        collection_list: Any = None,
        as_text: bool = False,
        export_scope: str | None = None,
        clear_devices: bool = False,
        clear_extraneous_savers: bool = False,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> Any:
        """The default graph and this Saver as a MetaGraphDef, also written to `filename`."""
        from suiro._src.checkpoint.meta_graph import export_meta_graph

        return export_meta_graph(
            filename=filename,
            saver_def=self.saver_def,
            collection_list=collection_list,
            as_text=as_text,
            export_scope=export_scope,
            clear_devices=clear_devices,
            clear_extraneous_savers=clear_extraneous_savers,
            strip_default_attrs=strip_default_attrs,
            save_debug_info=save_debug_info,
        )

    def restore(self, sess: Any, save_path: Any) -> None:
        """Sets the variables from the checkpoint `save_path`. A failure changes none of them."""
        if self._is_built and self._names is None:
            return
        if save_path is None:
            raise ValueError(
                "Can't load save_path when it is None. "
                "latest_checkpoint gives None for a folder that lists no checkpoint."
            )
        engine = self._engine_for(sess.graph)
        # Only a program that has used tf.logging can have asked for this message.
        if logging := sys.modules.get("suiro._src.util.tf_logging"):
            logging.get_logger().info("Restoring parameters from %s", save_path)
        try:
            if isinstance(sess, BaseSession):
                _report_lacking(engine.restore(sess._core, save_path), save_path)
            else:
                filename, _, restore = engine.nodes()
                sess.run(restore, {filename: os.fsencode(save_path)})
        except errors.NotFoundError:
            if (variables := self._by_object_keys(save_path)) is None:
                raise
            with sess.graph.as_default():
                Saver(variables).restore(sess, save_path)

    def _by_object_keys(self, save_path: Any) -> dict[str, Any] | None:
        """The variables by their keys in an object-based checkpoint, if it names each just once."""
        from suiro._src.checkpoint import object_graph as graph

        if self._var_list is None or (nodes := graph.stored_nodes(save_path)) is None:
            return None
        keys = defaultdict(list)
        for key, name in graph.stored_keys(nodes).items():
            keys[name].append(key)
        wanted = all_saveables(self._var_list)
        found = {name: keys[name][0] for name in keys if len(keys[name]) == 1}
        lacking = [state for name, state, _ in wanted if found.get(name, name) == name]
        if len(lacking) == len(wanted) or not all(map(is_table, lacking)):
            return None
        _report_lacking([table.op.name for table in lacking], save_path)
        return {found[name]: state for name, state, _ in wanted if found.get(name, name) != name}


def _report_lacking(tables: list[str], save_path: Any) -> None:
    if tables:
        from suiro._src.util.tf_logging import warning

        warning(
            "The checkpoint '%s' lacks the tables %s; they stay as they are.", save_path, tables
        )


def _renamed(saver_def: Any, rename: Any) -> Any:
    copy = proto.SaverDef.FromString(saver_def.SerializeToString())
    for field in ("filename_tensor_name", "save_tensor_name", "restore_op_name"):
        setattr(copy, field, rename(getattr(copy, field)))
    return copy
