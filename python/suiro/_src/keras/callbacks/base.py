"""The base of the callbacks, and the list through which a loop calls them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

Logs = dict[str, Any] | None


class Callback:
    """Is called at points of fit, evaluate and predict. A subclass overrides those it needs."""

    model: Any = None
    params: dict[str, Any]
    validation_data: Any = None

    def set_params(self, params: dict[str, Any]) -> None:
        """Takes the loop's settings: epochs, steps, samples, metrics and so on."""
        self.params = params

    def set_model(self, model: Any) -> None:
        """Takes the model."""
        self.model = model

    def on_train_begin(self, logs: Logs = None) -> None:
        """Before fit."""

    def on_train_end(self, logs: Logs = None) -> None:
        """After fit."""

    def on_train_batch_begin(self, batch: int, logs: Logs = None) -> None:
        """Before each batch of fit."""
        self.on_batch_begin(batch, logs)

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        """After each batch of fit."""
        self.on_batch_end(batch, logs)

    def on_test_begin(self, logs: Logs = None) -> None:
        """Before evaluate or a validation."""

    def on_test_end(self, logs: Logs = None) -> None:
        """After evaluate or a validation."""

    def on_test_batch_begin(self, batch: int, logs: Logs = None) -> None:
        """Before each batch of evaluate or a validation."""

    def on_test_batch_end(self, batch: int, logs: Logs = None) -> None:
        """After each batch of evaluate or a validation."""

    def on_predict_begin(self, logs: Logs = None) -> None:
        """Before predict."""

    def on_predict_end(self, logs: Logs = None) -> None:
        """After predict."""

    def on_predict_batch_begin(self, batch: int, logs: Logs = None) -> None:
        """Before each batch of predict."""

    def on_predict_batch_end(self, batch: int, logs: Logs = None) -> None:
        """After each batch of predict."""

    def on_batch_begin(self, batch: int, logs: Logs = None) -> None:
        """The older name of on_train_batch_begin."""

    def on_batch_end(self, batch: int, logs: Logs = None) -> None:
        """The older name of on_train_batch_end."""

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        """Before each epoch."""

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        """After each epoch and its validation."""


def own_hook(callback: Any, name: str) -> Callable[..., None] | None:
    """What a callback does at that point, or None if it does nothing."""
    hook = getattr(callback, name, None)
    if hook is not None and getattr(hook, "__func__", None) is not getattr(Callback, name):
        return hook
    return own_hook(callback, name.replace("train_", "")) if "train_batch" in name else None


class CallbackList:
    """Calls the hooks of several callbacks in order. Those that do nothing cost nothing."""

    def __init__(self, callbacks: Iterable[Any] | None = None, queue_length: int = 10) -> None:
        self.callbacks = list(callbacks or ())
        self.params: dict[str, Any] = {}
        self.model: Any = None
        self._batch_hooks: dict[tuple[str, str], list[Callable[..., None]]] = {}

    def __iter__(self) -> Iterator[Any]:
        return iter(self.callbacks)

    def append(self, callback: Any) -> None:
        """Adds one at the end."""
        self.callbacks.append(callback)
        self._batch_hooks.clear()

    def set_params(self, params: dict[str, Any]) -> None:
        """Gives each the loop's settings."""
        self.params = params
        for callback in self.callbacks:
            callback.set_params(params)

    def set_model(self, model: Any) -> None:
        """Gives each the model."""
        self.model = model
        for callback in self.callbacks:
            callback.set_model(model)

    def _hooks(self, name: str) -> list[Callable[..., None]]:
        return [hook for each in self.callbacks if (hook := own_hook(each, name)) is not None]

    def _call(self, name: str, *arguments: Any) -> None:
        for hook in self._hooks(name):
            hook(*arguments)
        self._batch_hooks.clear()

    def has_batch_hooks(self, mode: str) -> bool:
        """Whether any callback that does more than total the logs would see a batch."""
        watchers = (each for each in self.callbacks if not vars(type(each)).get("_only_totals"))
        names = f"on_{mode}_batch_begin", f"on_{mode}_batch_end"
        return any(own_hook(each, name) for each in watchers for name in names)

    def _call_batch_hook(self, mode: str, hook: str, batch: int, logs: Logs = None) -> None:
        functions = self._batch_hooks.get((mode, hook))
        if functions is None:
            functions = self._batch_hooks[mode, hook] = self._hooks(f"on_{mode}_batch_{hook}")
        logs = {} if logs is None else logs
        for function in functions:
            function(batch, logs)

    def _call_begin_hook(self, mode: str) -> None:
        self._call(f"on_{mode}_begin", None)

    def _call_end_hook(self, mode: str) -> None:
        self._call(f"on_{mode}_end", None)

    def __getattr__(self, name: str) -> Callable[..., None]:
        """Each of a Callback's hooks, for them all."""
        if not name.startswith("on_") or not hasattr(Callback, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        if "batch" not in name and "epoch" not in name:
            return lambda logs=None: self._call(name, logs)
        name = name.replace("on_batch", "on_train_batch")
        return lambda index, logs=None: self._call(name, index, {} if logs is None else logs)


class LambdaCallback(Callback):
    """A callback made of functions, which take the hooks' arguments by position."""

    def __init__(
        self,
        on_epoch_begin: Any = None,
        on_epoch_end: Any = None,
        on_batch_begin: Any = None,
        on_batch_end: Any = None,
        on_train_begin: Any = None,
        on_train_end: Any = None,
        **kwargs: Any,
    ) -> None:
        hooks = {
            name: f for name, f in locals().items() if name.startswith("on_") and f is not None
        }
        vars(self).update(hooks, **kwargs)
