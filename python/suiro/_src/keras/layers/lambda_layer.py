"""A Python function as a layer."""

from __future__ import annotations

import contextlib
import contextvars
import inspect
import sys
import types
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from suiro._src.keras import backend
from suiro._src.keras.engine.base_layer import Layer
from suiro._src.keras.engine.shapes import convert_shapes, map_shapes
from suiro._src.keras.layers import bytecode
from suiro._src.keras.serialization import deserialize_keras_object
from suiro._src.util import nest
from suiro._src.variables.store import variable_creator_scope

# Each argument that may be a function, and the config's key for that function's module.
_FUNCTIONS = {"function": "module", "output_shape": "output_shape_module", "mask": "mask_module"}
_flag_for_code: contextvars.ContextVar[str | None] = contextvars.ContextVar("flag", default=None)


@contextlib.contextmanager
def refusing_code(flag: str) -> Iterator[None]:
    """A scope in which a Lambda's stored code is refused, by an error that suggests `flag`."""
    token = _flag_for_code.set(flag)
    try:
        yield
    finally:
        _flag_for_code.reset(token)


class Lambda(Layer):
    """Applies `function(inputs, **arguments)`, which may also take `mask` and `training`."""

    def __init__(
        self,
        function: Any,
        output_shape: Any = None,
        mask: Any = None,
        arguments: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.function = function
        self.arguments = arguments or {}
        self.mask = mask
        self.supports_masking = mask is not None
        self._output_shape = output_shape
        self._made: dict[str, Any] = {}
        try:
            self._parameters = set(inspect.signature(function).parameters)
        except ValueError:  # A built-in function.
            self._parameters = set()

    def call(self, inputs: Any, mask: Any = None, training: Any = None) -> Any:
        offered = {"mask": mask, "training": training}
        arguments = {name: value for name, value in offered.items() if name in self._parameters}
        counts: Counter[Any] = Counter()

        def made_once(next_creator: Any, **options: Any) -> Any:
            """A later call gets the variables that the first made under the same names."""
            counts[name := options["name"]] += 1
            if (key := f"{name or 'Variable'}_{counts[name]}") not in self._made:
                self._made[key] = variable = next_creator(**options)
                self._own(variable, variable.trainable)
            return self._made[key]

        with variable_creator_scope(made_once):
            return self.function(inputs, **arguments | self.arguments)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return self.mask(inputs, mask) if callable(self.mask) else self.mask

    def compute_output_shape(self, input_shape: Any) -> Any:
        if self._output_shape is None:
            return super().compute_output_shape(input_shape)
        if callable(self._output_shape):
            return convert_shapes(self._output_shape(convert_shapes(input_shape)), to_tuples=False)
        batch = nest.flatten(convert_shapes(input_shape, to_tuples=False))[0][:1]
        return map_shapes(batch.concatenate, self._output_shape)

    def get_config(self) -> dict[str, Any]:
        config = self._config("arguments")
        values = {"function": self.function, "output_shape": self._output_shape, "mask": self.mask}
        if self.mask is None:
            del values["mask"]
        for key, value in values.items():
            stored: Any
            if isinstance(value, types.FunctionType):
                stored, kind = bytecode.func_dump(value), "lambda"
            elif callable(value):
                stored, kind = getattr(value, "__name__", type(value).__name__), "function"
            else:
                stored, kind = value, "raw"
            module = getattr(value, "__module__", None) if callable(value) else None
            config.update({key: stored, f"{key}_type": kind, _FUNCTIONS[key]: module})
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        config, custom_objects = dict(config), custom_objects or {}
        name = config.get("name")
        for key, module_key in _FUNCTIONS.items():
            kind, module = config.pop(f"{key}_type", "raw"), config.pop(module_key, None)
            if key == "function" and name in custom_objects and kind == "lambda":
                config[key] = custom_objects[name]
            elif kind == "function":
                what = f"function of the Lambda layer '{name}'"
                config[key] = deserialize_keras_object(config[key], {}, custom_objects, what)
            elif kind == "lambda":
                config[key] = _loaded(config[key], key, name, module, custom_objects)
            elif kind != "raw":
                raise TypeError(f"the Lambda layer '{name}' has the unknown {key}_type {kind!r}")
        config["arguments"] = {
            key: np.array(value["value"]) if _is_array(value) else value
            for key, value in (config.get("arguments") or {}).items()
        }
        return cls(**config)


def _is_array(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") == "ndarray"


def _loaded(stored: Any, key: str, name: Any, module: Any, custom_objects: Any) -> Any:
    if flag := _flag_for_code.get():
        raise ValueError(
            f"the Lambda layer '{name}' holds Python code, which could do anything; if you trust "
            f"the file, pass {flag}"
        )
    usual = {"K": backend, "backend": backend, "np": np, "tf": sys.modules["suiro"]}
    names = usual | getattr(sys.modules.get(module), "__dict__", {}) | custom_objects
    try:
        return bytecode.func_load(stored, globs=names)
    except bytecode.OtherPythonError as error:
        if key == "output_shape":  # A call of the function tells the same.
            return None
        cure = "build the model in code and call load_weights"
        if key == "function":
            cure = f"pass custom_objects={{'{name}': the_function}}, or {cure}"
        raise ValueError(f"the Lambda layer '{name}' cannot be loaded: {error}; {cure}") from None
