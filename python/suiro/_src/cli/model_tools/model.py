"""A model in any of the kinds of file, imported into a graph of its own."""

from __future__ import annotations

import os
import shlex
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.cli.model_tools.text import Mistake, form_text, name_of, note, table
from suiro._src.framework import Graph, Operation, Tensor
from suiro._src.framework.session import Session
from suiro._src.io import graph_io
from suiro._src.io.tf_record import tf_record_iterator

# In the order of the engine's FileKind.
_KINDS = ("GraphDef", "MetaGraph", "SavedModel", "checkpoint", "events", "records")
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


@dataclass
class Files:
    kind: str
    path: str
    checkpoint: str
    compression: int

    @classmethod
    def find(cls, path: Any) -> Files:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                if file.read(len(_HDF5_SIGNATURE)) == _HDF5_SIGNATURE:
                    return cls("HDF5", os.fsdecode(path), "", 0)
        number, found, checkpoint, compression = _engine.find_model(path)
        kind = _KINDS[number]
        return cls(kind, found, found if kind == "checkpoint" else checkpoint, compression)

    def records(self) -> Iterator[bytes]:
        return tf_record_iterator(self.path, self.compression)


@dataclass
class Signature:
    """A way to run a model: one that it declares, or else one that was guessed, with no name."""

    name: str
    inputs: dict[str, Tensor]
    outputs: dict[str, Any]


def listed(tensors: Mapping[str, Any]) -> str:
    """A line for each of the first few, with its type and shape."""
    rows = [(k, form_text(t) if isinstance(t, Tensor) else "an op") for k, t in tensors.items()]
    return table(rows[:20]) + (f"\n  and {len(rows) - 20} more" if len(rows) > 20 else "")


def _events(files: Files) -> Iterator[Any]:
    """As far as they are whole, since training may be writing the last one."""
    from google.protobuf.message import DecodeError

    from suiro._src.framework.errors import DataLossError

    try:
        yield from map(proto.Event.FromString, files.records())
    except (DataLossError, DecodeError) as error:
        note(f"the rest of the file is left out: {error}")


class Model:
    """`graph` has no nodes if the files hold none."""

    def __init__(self, files: Files, tags: str | None = None, allows_code: bool = False) -> None:
        self.files = files
        self.graph = Graph()
        self.meta = proto.MetaGraphDef()
        self.tag_sets: list[list[str]] = []
        self.events: list[Any] = []
        if tags is not None and files.kind != "SavedModel":
            raise Mistake(f"--tags is for a SavedModel, and '{files.path}' is not one")
        self.folder = os.path.dirname(os.path.abspath(files.path))
        marker = os.path.join(self.folder, "tfhub_module.pb")
        self.is_hub_module = files.kind == "SavedModel" and os.path.exists(marker)
        if files.kind == "HDF5":
            self._read_keras(allows_code)
        self._read(tags)
        if self.is_hub_module:
            self.point_at_assets(self.meta.graph_def, {n.name for n in self.meta.graph_def.node})
        with self.graph.as_default():
            _engine.import_meta_graph(self.meta.SerializeToString(), "", {}, False)
        self.survey: dict[str, list[Any]] = _engine.survey(self.graph)

    @classmethod
    def with_graph(cls, path: Any, tags: str | None, allows_code: bool = False) -> Model:
        model = cls(Files.find(path), tags, allows_code)
        found = model.files.path
        if model.files.kind == "HDF5" and not model.meta.HasField("graph_def"):
            raise Mistake(f"'{found}' holds only weights; save the whole model, with model.save")
        if model.files.kind == "checkpoint":
            raise Mistake(
                f"'{found}' holds values but no graph, as it has no .meta file; give the graph's "
                "file as the model, and this as --checkpoint to predict or freeze"
            )
        if not model.meta.HasField("graph_def"):
            raise Mistake(f"'{found}' holds {model.files.kind}, but no graph")
        return model

    def _read(self, tags: str | None) -> None:
        path = self.files.path
        if self.files.kind == "GraphDef":
            self.meta.graph_def.ParseFromString(_engine.read_message("GraphDef", os.fsencode(path)))
        elif self.files.kind == "MetaGraph":
            self.meta = graph_io.read_message("MetaGraphDef", path)
        elif self.files.kind == "SavedModel":
            self.meta = self._tagged(graph_io.read_message("SavedModel", path).meta_graphs, tags)
        elif self.files.kind == "events":
            self._read_events()

    def _read_keras(self, allows_code: bool) -> None:
        from suiro._src.cli.model_tools import keras_files

        path, folder = self.files.path, tempfile.mkdtemp()
        weakref.finalize(self, shutil.rmtree, folder)
        if keras_files.holds_model(path):
            self.meta, self.files.checkpoint = keras_files.convert_model(path, folder, allows_code)
        else:
            self.files.checkpoint = keras_files.convert_weights(path, folder)

    def _tagged(self, metas: Any, tags: str | None) -> Any:
        self.tag_sets = [sorted(meta.meta_info_def.tags) for meta in metas]
        usual = [] if self.is_hub_module else ["serve"]
        wanted = usual if tags is None else sorted(filter(None, tags.split(",")))
        if wanted in self.tag_sets:
            return metas[self.tag_sets.index(wanted)]
        if tags is None and len(metas) == 1:
            return metas[0]
        choices = " or ".join(f"--tags {shlex.quote(','.join(own))}" for own in self.tag_sets)
        raise Mistake(f"the SavedModel has no graph tagged {','.join(wanted)}; give {choices}")

    def _read_events(self) -> None:
        from google.protobuf.message import DecodeError

        self.events = list(_events(self.files))
        try:
            for event in self.events:
                if event.graph_def:
                    self.meta.graph_def.ParseFromString(event.graph_def)
                elif event.meta_graph_def:
                    self.meta.ParseFromString(event.meta_graph_def)
        except DecodeError:
            raise OSError(f"the graph in '{self.files.path}' is damaged") from None

    @cached_property
    def signatures(self) -> dict[str, Signature]:
        return {
            name: Signature(name, self._tensors(signature.inputs), self._tensors(signature.outputs))
            for name, signature in sorted(self.meta.signature_def.items())
            if not name.startswith("__saved_model_")
        }

    def _tensors(self, infos: Any) -> dict[str, Any]:
        """Keys are those of the engine's SavedModel."""
        names = {}
        for key, info in sorted(infos.items()):
            if info.HasField("coo_sparse"):
                for part in ("indices", "values", "dense_shape"):
                    names[f"{key}/{part}"] = getattr(info.coo_sparse, f"{part}_tensor_name")
            elif info.HasField("composite_tensor"):
                for number, component in enumerate(info.composite_tensor.components):
                    names[f"{key}/{number}"] = component.name
            else:
                names[key] = info.name
        return {key: self.graph.as_graph_element(name) for key, name in names.items()}

    def signature(self, name: str | None, fetches: Iterable[str] = ()) -> Signature:
        """The signature `name`, the default one or a guess, with any `fetches` as its outputs."""
        known, fetches = self.signatures, list(fetches)
        if name is not None and name not in known:
            has = f"it has {', '.join(known)}" if known else "it has none, so use --fetch"
            raise Mistake(f"the model has no signature '{name}'; {has}")
        if name is None and len(known) == 1:
            (name,) = known
        chosen = known.get(name or ("default" if self.is_hub_module else "serving_default"))
        if chosen is None and known and not fetches:
            raise Mistake(f"choose a signature with --signature: {', '.join(known)}")
        if chosen is None:
            guessed = self.survey["inputs"], self.survey["outputs"]
            chosen = Signature("", *({name_of(t): t for t in some} for some in guessed))
        if not fetches:
            return chosen
        outputs = {fetch: self.find(fetch, chosen.outputs, "output") for fetch in fetches}
        return Signature(chosen.name, chosen.inputs, outputs)

    def find(self, name: str, known: Mapping[str, Any], role: str) -> Any:
        """The tensor with that key or name, or the op if it gives none."""
        if name in known:
            return known[name]
        try:
            found = self.graph.as_graph_element(name)
        except (KeyError, ValueError):
            found = None
        if isinstance(found, Operation) and found.outputs:
            return found.outputs[0]
        if isinstance(found, Tensor) or (found is not None and role == "output"):
            return found
        names = [op.name for op in self.graph.get_operations()]
        near = [own for own in names if own.lower().endswith(f"/{name.lower()}")][:3]
        near = [own for own in near or get_close_matches(name, names, 3, 0.7) if own not in known]
        raise Mistake(
            f"the model has no {role} or tensor '{name}'"
            + (f" (near names: {', '.join(near)})" if near else "")
            + (f". Its {role}s are:\n{listed(known)}" if known else "")
        )

    def needed(self, fetches: Iterable[Any], feeds: Iterable[Tensor] = ()) -> list[Operation]:
        return _engine.needed_operations(self.graph, list(fetches), list(feeds))

    def table_initializers(self, needed: Iterable[Operation]) -> list[Operation]:
        """The ops that fill the tables among `needed`."""
        return [
            user
            for op in needed
            if "HashTable" in op.type and not op.type.startswith("Mutable")
            for user in self._users_through_identities(op.outputs[0])
            if user.type.startswith(("InitializeTable", "LookupTableImport"))
        ]

    def _users_through_identities(self, tensor: Tensor) -> Iterator[Operation]:
        for user in tensor.consumers():
            if user.type == "Identity":
                yield from self._users_through_identities(user.outputs[0])
            else:
                yield user

    def point_at_assets(self, graph_def: Any, names: set[str]) -> list[str]:
        """Puts the paths that a loader would feed into the nodes of these names, and gives them."""
        packed = self.meta.collection_def.get("saved_model_assets")
        assets = self.meta.asset_file_def or [
            proto.AssetFileDef.FromString(entry.value)
            for entry in (packed.any_list.value if packed else ())
        ]
        files = {asset.tensor_info.name.removesuffix(":0"): asset.filename for asset in assets}
        paths = []
        for node in (node for node in graph_def.node if node.name in files and node.name in names):
            file = files[node.name]
            if os.path.isabs(file) or ".." in file.split("/"):
                raise ValueError(f"the model names the asset '{file}', which is outside its folder")
            paths.append(os.path.join(self.folder, "assets", file))
            node.op = "Const"
            node.attr.pop("shape", None)
            value = {"dtype": "DT_STRING", "string_val": [os.fsencode(paths[-1])]}
            node.attr["value"].tensor.CopyFrom(proto.TensorProto(**value, tensor_shape={}))
        return paths

    def started(self, needed: list[Operation], checkpoint: str | None) -> Session:
        """A session in which the variables and tables among `needed` have their values."""
        session = Session(graph=self.graph)
        with self.graph.as_default():
            # A Hub module has no Saver and no op that starts it.
            starts_itself = self.files.kind == "SavedModel" and not self.is_hub_module
            if starts_itself:
                folder = os.fsencode(os.path.dirname(self.files.path) or ".")
                _engine.start_saved_model(self.meta.SerializeToString(), folder, "", session._core)
                if checkpoint is None:
                    return session
            self._restore(session, set(needed), checkpoint)
            if not starts_itself:
                session.run(self.table_initializers(needed))
        return session

    def _restore(self, session: Session, needed: set[Operation], checkpoint: str | None) -> None:
        from suiro._src.checkpoint.saver import Saver

        prefix = self.files.checkpoint if checkpoint is None else Files.find(checkpoint).checkpoint
        if checkpoint is not None and not prefix:
            raise Mistake(f"'{checkpoint}' holds no checkpoint")
        variables = [op for op, *_ in self.survey["variables"] if op in needed]
        local = self._local_initializers()
        session.run([local[op.name] for op in variables if op.name in local])
        variables = [op for op in variables if op.name not in local]
        if variables and not prefix:
            raise Mistake(
                f"the outputs need variables, such as '{variables[0].name}', and there is no "
                "checkpoint beside the graph; give one with --checkpoint"
            )
        if prefix and self.meta.saver_def.restore_op_name:
            Saver(saver_def=self.meta.saver_def).restore(session, prefix)
        elif variables:
            Saver(self._by_key(variables)).restore(session, prefix)

    def _by_key(self, variables: list[Operation]) -> dict[str, Any]:
        """What to restore from each key of a checkpoint. The parts of a variable share a key."""
        from suiro._src.variables.variable import Variable

        found: dict[str, Any] = {op.name: op.outputs[0] for op in variables}
        for part in self._listed("variables"):
            whole = part.save_slice_info_def.full_name
            if whole and found.pop(part.variable_name.removesuffix(":0"), None) is not None:
                found.setdefault(whole, []).append(Variable.from_proto(part))
        return found

    def _listed(self, collection: str) -> Iterator[Any]:
        entries = self.meta.collection_def.get(collection)
        return map(proto.VariableDef.FromString, entries.bytes_list.value if entries else ())

    def _local_initializers(self) -> dict[str, str]:
        """By node, for the variables that no checkpoint holds, such as a metric's."""
        found = self._listed("local_variables")
        return {v.variable_name.removesuffix(":0"): v.initializer_name for v in found}
