"""The exceptions that running a graph raises, one class for each status code."""

from __future__ import annotations

from typing import Any

OK = 0
CANCELLED = 1
UNKNOWN = 2
INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
ABORTED = 10
OUT_OF_RANGE = 11
UNIMPLEMENTED = 12
INTERNAL = 13
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16

# The engine's codes for mistakes in building a graph or in calling the library.
_BUILTINS = {
    100: ValueError,
    101: TypeError,
    102: RuntimeError,
    103: KeyError,
    104: LookupError,
    105: NotImplementedError,
}

_by_code: dict[int, type[OpError]] = {}


class OpError(Exception):
    """A run failed. `op` and `node_def` are those of the node at fault, or None."""

    __module__ = "suiro.errors"
    _code = UNKNOWN

    def __init__(self, node_def: Any, op: Any, message: str, error_code: int | None = None) -> None:
        super().__init__(message)
        self._node_def = node_def
        self.op = op
        self.message = message
        self.error_code = self._code if error_code is None else error_code

    @property
    def node_def(self) -> Any:
        # Made on demand, since the first message costs the import of protobuf.
        is_known = self._node_def is not None or self.op is None
        return self._node_def if is_known else self.op.node_def

    def __init_subclass__(cls, code: int | None = None) -> None:
        if code is not None:
            cls._code, cls.__module__ = code, OpError.__module__
            _by_code[code] = cls

    def __reduce__(self) -> tuple[Any, ...]:
        # An Operation cannot leave its process.
        return type(self), (self.node_def, None, self.message, self.error_code)


class CancelledError(OpError, code=CANCELLED):
    """The run was stopped, as when its Session is closed."""


class UnknownError(OpError, code=UNKNOWN):
    """A failure of no other kind."""


class InvalidArgumentError(OpError, code=INVALID_ARGUMENT):
    """An op was given a value that it cannot take, or a placeholder was not fed."""


class DeadlineExceededError(OpError, code=DEADLINE_EXCEEDED):
    """The run took longer than its timeout."""


class NotFoundError(OpError, code=NOT_FOUND):
    """A file, key or resource is missing."""


class AlreadyExistsError(OpError, code=ALREADY_EXISTS):
    """What was to be created is there already."""


class PermissionDeniedError(OpError, code=PERMISSION_DENIED):
    """The system refused access."""


class ResourceExhaustedError(OpError, code=RESOURCE_EXHAUSTED):
    """Memory or disk space ran out."""


class FailedPreconditionError(OpError, code=FAILED_PRECONDITION):
    """Something had to be done first, such as initialising a variable."""


class AbortedError(OpError, code=ABORTED):
    """Another action got in the way."""


class OutOfRangeError(OpError, code=OUT_OF_RANGE):
    """The input has ended."""


class UnimplementedError(OpError, code=UNIMPLEMENTED):
    """The op does not support these arguments."""


class InternalError(OpError, code=INTERNAL):
    """A bug in suiro."""


class UnavailableError(OpError, code=UNAVAILABLE):
    """A service cannot be reached at present."""


class DataLossError(OpError, code=DATA_LOSS):
    """A file is damaged or cut short."""


class UnauthenticatedError(OpError, code=UNAUTHENTICATED):
    """Credentials are missing or wrong."""


def exception_type_from_error_code(error_code: int) -> type[OpError]:
    """The class for a status code."""
    return _by_code[error_code]


def error_code_from_exception_type(cls: type[OpError]) -> int:
    """The status code of a class."""
    return cls._code


def exception_for(code: int, message: str, node: str, graph: Any) -> Exception:
    """What to raise for one of the engine's errors. `graph` holds `node`, or is None."""
    if code in _BUILTINS:
        return _BUILTINS[code](message)
    op = graph._find(node) if graph is not None and node else None
    return _by_code[code](None, op, message)
