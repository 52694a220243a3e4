"""tf.logging. The standard module is slow to import, so import this only to log something."""

from __future__ import annotations

import logging
import sys
from collections import Counter
from typing import Any

DEBUG = logging.DEBUG
INFO = logging.INFO
WARN = logging.WARNING
ERROR = logging.ERROR
FATAL = logging.CRITICAL

# Programs set the level of the logger by this name.
_logger = logging.getLogger("tensorflow")
if not _logger.hasHandlers():
    _handler = logging.StreamHandler()
    _handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
    _logger.addHandler(_handler)

debug = _logger.debug
info = _logger.info
warn = warning = _logger.warning
error = _logger.error
fatal = _logger.critical
log = vlog = _logger.log

_calls: Counter[tuple[str, int]] = Counter()
_noticed: set[str] = set()


def get_logger() -> logging.Logger:
    """The logger that tf.logging writes to."""
    return _logger


def get_verbosity() -> int:
    """The lowest level that is shown."""
    return _logger.getEffectiveLevel()


def set_verbosity(v: int | str) -> None:
    """Shows the messages of level `v` and above."""
    _logger.setLevel(v)


def flush() -> None:
    """Writes out what the logger's handlers hold."""
    for handler in _logger.handlers:
        handler.flush()


def _earlier_calls() -> int:
    frame = sys._getframe(2)
    line = (frame.f_code.co_filename, frame.f_lineno)
    _calls[line] += 1
    return _calls[line] - 1


def log_if(level: int, msg: str, condition: Any, *args: Any) -> None:
    """Logs if `condition` is true."""
    if condition:
        log(level, msg, *args)


def log_every_n(level: int, msg: str, n: int, *args: Any) -> None:
    """Logs on the first call from a line, and on every `n`th after it."""
    log_if(level, msg, _earlier_calls() % n == 0, *args)


def log_first_n(level: int, msg: str, n: int, *args: Any) -> None:
    """Logs on the first `n` calls from a line."""
    log_if(level, msg, _earlier_calls() < n, *args)


def notice(message: str) -> None:
    """Warns, once a process, of a request that is met in another way."""
    if message not in _noticed:
        _noticed.add(message)
        warning(message)
