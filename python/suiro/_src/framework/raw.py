"""`raw.<OpType>(*inputs, name=None, **attrs)` adds one node of any registered type.

Inputs go by position or by name, and attrs by name; None means the default. The result is the
Operation if the op has no outputs, a Tensor or a list if it has one, and otherwise a namedtuple.
"""

from typing import Any

from suiro import _engine
from suiro._src.importing.public_module import unsupported


def __dir__() -> list[str]:
    return _engine.op_types()


def __getattr__(op_type: str) -> Any:
    if op_type.startswith("_"):
        raise AttributeError(op_type)
    if op_type not in globals():
        try:
            globals()[op_type] = _engine.OpBuilder(op_type)
        except NotImplementedError:
            message = unsupported("tf.raw_ops", op_type, __dir__())
            raise AttributeError(message, name="", obj=None) from None
    return globals()[op_type]
