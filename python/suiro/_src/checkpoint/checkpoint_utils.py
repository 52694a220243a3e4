"""Finding and reading checkpoints, with no Saver."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from suiro import _engine
from suiro._src import proto
from suiro._src.framework import DType, GraphKeys, get_collection


def get_checkpoint_state(checkpoint_dir: Any, latest_filename: str | None = None) -> Any:
    """The CheckpointState that the folder's `checkpoint` file holds, or None if it has none."""
    state = _engine.get_checkpoint_state(checkpoint_dir, latest_filename or "checkpoint")
    if state is None:
        return None
    return proto.CheckpointState(
        **dict(zip(proto.CheckpointState.DESCRIPTOR.fields_by_name, state))
    )


def update_checkpoint_state(
    save_dir: Any,
    model_checkpoint_path: Any,
    all_model_checkpoint_paths: Iterable[Any] | None = None,
    latest_filename: str | None = None,
    all_model_checkpoint_timestamps: Iterable[float] | None = None,
    last_preserved_timestamp: float | None = None,
) -> None:
    """Replaces the folder's `checkpoint` file."""
    _engine.update_checkpoint_state(
        save_dir,
        model_checkpoint_path,
        all_model_checkpoint_paths or (),
        list(all_model_checkpoint_timestamps or ()),
        last_preserved_timestamp or 0.0,
        latest_filename or "checkpoint",
        False,
    )


def latest_checkpoint(checkpoint_dir: Any, latest_filename: str | None = None) -> str | None:
    """The prefix of the checkpoint that the folder lists as its latest, or None."""
    state = _engine.get_checkpoint_state(checkpoint_dir, latest_filename or "checkpoint")
    if state is None or checkpoint_exists(state[0]):
        return state and state[0]
    from suiro._src.util.tf_logging import get_logger

    get_logger().error("'%s' lists the checkpoint '%s', which is gone", checkpoint_dir, state[0])
    return None


def checkpoint_exists(checkpoint_prefix: Any) -> bool:
    """Whether there is a V2 or V1 checkpoint with that prefix."""
    return _engine.checkpoint_exists(checkpoint_prefix)


def get_checkpoint_mtimes(checkpoint_prefixes: Iterable[Any]) -> list[float]:
    """When each of the checkpoints that exist was written, in seconds since 1970."""
    found = map(_engine.checkpoint_files, checkpoint_prefixes)
    return [os.path.getmtime(_engine.local_path(files[0])) for files in found if files]


def remove_checkpoint(
    checkpoint_prefix: Any, checkpoint_format_version: int = 2, meta_graph_suffix: str = "meta"
) -> None:
    """Removes a checkpoint of either version, and its MetaGraph."""
    _engine.remove_checkpoint(checkpoint_prefix, meta_graph_suffix)


def checkpoints_iterator(
    checkpoint_dir: Any,
    min_interval_secs: float = 0,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Iterator[str]:
    """Yields each new latest checkpoint, until none comes for `timeout` and `timeout_fn` agrees."""
    last, since = None, time.monotonic()
    while True:
        latest = latest_checkpoint(checkpoint_dir)
        if latest not in (None, last):
            last, found_at = latest, time.monotonic()
            yield latest
            time.sleep(max(found_at + min_interval_secs - time.monotonic(), 0))
        elif timeout is None or time.monotonic() + 1 <= since + timeout:
            time.sleep(1)
            continue
        elif timeout_fn is None or timeout_fn():
            return
        since = time.monotonic()


class NewCheckpointReader:
    """Reads the tensors of the checkpoint with the prefix `filepattern`."""

    def __init__(self, filepattern: Any) -> None:
        self._reader = _engine.CheckpointReader(filepattern)
        self._keys: list[str] = self._reader.keys()

    def has_tensor(self, tensor_str: Any) -> bool:
        """Whether it has that key."""
        return self._reader.contains(tensor_str)

    def get_tensor(self, tensor_str: Any) -> Any:
        """The value under that key."""
        return self._reader.read(tensor_str)

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        """Each key's shape."""
        return {key: self._reader.shape(key).as_list() for key in self._keys}

    def get_variable_to_dtype_map(self) -> dict[str, DType]:
        """Each key's type."""
        return {key: self._reader.dtype(key) for key in self._keys}

    def debug_string(self) -> bytes:
        """A line for each key, with its type and shape."""
        lines = []
        for key, shape in self.get_variable_to_shape_map().items():
            type_name = proto.DataType.Name(self._reader.dtype(key).as_datatype_enum)
            lines.append(f"{key} ({type_name}) [{','.join(map(str, shape))}]\n")
        return os.fsencode("".join(lines))


def _prefix_of(ckpt_dir_or_file: Any) -> Any:
    if not os.path.isdir(_engine.local_path(ckpt_dir_or_file)) or checkpoint_exists(
        ckpt_dir_or_file
    ):
        return ckpt_dir_or_file
    prefix = latest_checkpoint(ckpt_dir_or_file)
    if prefix is None:
        raise ValueError(f"the folder '{ckpt_dir_or_file}' lists no checkpoint; give a prefix")
    return prefix


def load_checkpoint(ckpt_dir_or_file: Any) -> NewCheckpointReader:
    """A reader of a checkpoint, or of a folder's latest one."""
    return NewCheckpointReader(_prefix_of(ckpt_dir_or_file))


def load_variable(ckpt_dir_or_file: Any, name: str) -> Any:
    """The value of one variable."""
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))


def list_variables(ckpt_dir_or_file: Any) -> list[tuple[str, list[int]]]:
    """The keys and their shapes, sorted."""
    return list(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


def init_from_checkpoint(ckpt_dir_or_file: Any, assignment_map: Mapping[str, Any]) -> None:
    """Makes initializers read a checkpoint. Keys map to variables or names; scopes to scopes."""
    from suiro._src.checkpoint.saveables import saveables_of
    from suiro._src.variables.variable import Variable

    by_name: dict[str, list[Any]] = {}
    for key in (GraphKeys.GLOBAL_VARIABLES, GraphKeys.LOCAL_VARIABLES):
        for variable in get_collection(key):
            if isinstance(variable, Variable):
                by_name.setdefault(saveables_of(None, variable)[0][0], []).append(variable)
    targets: list[tuple[str, Any]] = []
    for key, target in sorted(assignment_map.items()):
        if not isinstance(target, str) or target in by_name:
            targets.append((key, by_name[target] if isinstance(target, str) else target))
            continue
        if not key.endswith("/"):
            raise ValueError(
                f"there is no variable '{target}'; to map a scope, end both it and '{key}' with '/'"
            )
        scope = target[: target.rfind("/") + 1].lstrip("/")
        targets += [
            (key.lstrip("/") + name.removeprefix(scope), parts)
            for name, parts in sorted(by_name.items())
            if name.startswith(scope)
        ]
    saveables = [entry for key, target in targets for entry in saveables_of(key, target)]
    _engine.init_from_checkpoint(_prefix_of(ckpt_dir_or_file), saveables)
    for _, variable, _ in saveables:
        variable._take(variable._tensor_source)


def print_tensors_in_checkpoint_file(
    file_name: Any, tensor_name: str | None, all_tensors: bool, all_tensor_names: bool = False
) -> None:
    """Prints one tensor, all of them, or else their names, types and shapes."""
    reader = NewCheckpointReader(file_name)
    if not (tensor_name or all_tensors or all_tensor_names):
        print(reader.debug_string().decode())
        return
    for key in (
        reader.get_variable_to_shape_map() if all_tensors or all_tensor_names else [tensor_name]
    ):
        print("tensor_name: ", key)
        if all_tensors or not all_tensor_names:
            print(reader.get_tensor(key))
