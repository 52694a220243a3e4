"""Runs one model on several GPUs."""

from __future__ import annotations

from collections import Counter
from typing import Any

from suiro._src.framework import name_scope
from suiro._src.framework.scopes import device
from suiro._src.keras import backend
from suiro._src.keras.engine.training import Model
from suiro._src.keras.layers.lambda_layer import Lambda
from suiro._src.keras.layers.merge import Concatenate
from suiro._src.ops import array_ops
from suiro._src.util import nest


def _share(batch: Any, i: int, parts: int) -> Any:
    """The last part also takes the remainder."""
    size = array_ops.shape(batch)[0] // parts
    return batch[size * i :] if i == parts - 1 else batch[size * i : size * (i + 1)]


def multi_gpu_model(
    model: Any, gpus: Any, cpu_merge: bool = True, cpu_relocation: bool = False
) -> Model:
    """A model that gives each of several GPUs a part of the batch. `gpus` is a count or a list."""
    numbers = list(gpus if isinstance(gpus, (list, tuple)) else range(gpus))
    if len(numbers) < 2:
        raise ValueError(f"multi_gpu_model needs at least two GPUs, but gpus is {gpus}")
    count = sum(each.device_type == "GPU" for each in backend.get_session().list_devices())
    if max(numbers) >= count:
        raise ValueError(f"gpus is {gpus}, but this machine has {count}. Try reducing `gpus`.")
    if cpu_relocation:
        from suiro._src.keras.saving.cloning import clone_model

        with device("/cpu:0"):
            model = clone_model(model)
    replicas = []
    for place, number in enumerate(numbers):
        with device(f"/gpu:{number}"), name_scope(f"replica_{number}"):
            which = {"i": place, "parts": len(numbers)}
            shares = [
                Lambda(_share, backend.int_shape(x)[1:], arguments=which)(x) for x in model.inputs
            ]
            replicas.append(nest.flatten(model(shares)))
    outputs, seen = [], Counter[str]()
    with device("/cpu:0" if cpu_merge else f"/gpu:{numbers[0]}"):
        for name, parts in zip(model.output_names, zip(*replicas)):
            seen[name] += 1
            unique = f"{name}_{seen[name]}" if model.output_names.count(name) > 1 else name
            outputs.append(Concatenate(0, name=unique)(list(parts)))
    return Model(model.inputs, outputs)
