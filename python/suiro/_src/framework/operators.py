"""Python's operators on tensors and variables.

The modules that own the ops supply them, each in a dict `OPERATORS` from a method's name to a
function: `{"__add__": lambda x, y: ..., "__radd__": lambda y, x: ...}`. A provider is imported
when one of its operators is first used.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

_ARITHMETIC = ("add", "sub", "mul", "div", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
_OTHERS = ("neg", "abs", "invert", "lt", "le", "gt", "ge")

_PROVIDERS = {
    "suiro._src.ops.math_ops": [*_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC), *_OTHERS],
    "suiro._src.ops.array_ops": ["getitem"],
    "suiro._src.ops.matmul_ops": ["matmul", "rmatmul"],
}

OVERLOADABLE = {f"__{name}__" for names in _PROVIDERS.values() for name in (*names, "eq", "ne")}

_Class = TypeVar("_Class", bound=type)

if TYPE_CHECKING:
    from suiro._src.framework.tensor import Tensor

    class Operand:
        """A base that shows type checkers the operators, which are attached as the program runs."""

        def _unary(self) -> Tensor: ...
        def _binary(self, other: Any, /) -> Tensor: ...

        __neg__ = __abs__ = __invert__ = _unary
        __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _binary
        __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = _binary
        __and__ = __or__ = __xor__ = __rand__ = __ror__ = __rxor__ = __rpow__ = _binary
        __lt__ = __le__ = __gt__ = __ge__ = __matmul__ = __rmatmul__ = __getitem__ = _binary

else:
    Operand = object


def _loader(cls: type, provider: str, method: str) -> Callable[..., Any]:
    def load_and_call(*args: Any) -> Any:
        function = __import__(provider, fromlist=["OPERATORS"]).OPERATORS[method]
        # A program may have wrapped this, and its wrapper must stay.
        if vars(cls).get(method) is load_and_call:
            setattr(cls, method, function)
        return function(*args)

    return load_and_call


def with_operators(cls: _Class) -> _Class:
    """Gives a class every operator that it does not define, and makes NumPy's defer to them."""
    for provider, names in _PROVIDERS.items():
        for name in names:
            if f"__{name}__" not in vars(cls):
                setattr(cls, f"__{name}__", _loader(cls, provider, f"__{name}__"))
    cls.__array_priority__ = 100  # type: ignore[attr-defined]
    return cls
