"""Starting some of a model's variables from another model's checkpoint."""

from __future__ import annotations

from typing import Any

from suiro._src.checkpoint.checkpoint_utils import init_from_checkpoint
from suiro._src.checkpoint.saveables import saveables_of
from suiro._src.variables.variable_collections import global_variables, trainable_variables


def warm_start(
    ckpt_to_initialize_from: Any,
    vars_to_warm_start: Any = ".*",
    var_name_to_vocab_info: Any = None,
    var_name_to_prev_var_name: Any = None,
) -> None:
    """Makes initializers read a checkpoint.

    The variables are the trainable ones that match a regex, or a list of variables and regexes.
    """
    if var_name_to_vocab_info:
        raise NotImplementedError("suiro does not support var_name_to_vocab_info")
    chosen = vars_to_warm_start
    if isinstance(chosen, str):
        chosen = trainable_variables(chosen)
    parts: dict[str, list[Any]] = {}
    for item in chosen or ():
        found = global_variables(item) if isinstance(item, str) else [item]
        for key, variable, _ in (entry for each in found for entry in saveables_of(None, each)):
            if variable not in parts.setdefault(key, []):
                parts[key].append(variable)
    renamed = var_name_to_prev_var_name or {}
    if unused := renamed.keys() - parts.keys():
        raise ValueError(f"{sorted(unused)} are renamed, but are not among the variables to start")
    for key, variables in parts.items():
        init_from_checkpoint(ckpt_to_initialize_from, {renamed.get(key, key): variables})
