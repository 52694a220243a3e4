"""The threads of a Session that is given no config. Zero lets suiro choose."""

import operator

from suiro._src.framework.config import threads


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """Limits the threads that share an op's work."""
    threads["intra_op"] = max(0, operator.index(num_threads))


def get_intra_op_parallelism_threads() -> int:
    """The limit on the threads that share an op's work."""
    return threads["intra_op"]


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """Limits how many ops run at once. They run one at a time, which meets any limit."""
    threads["inter_op"] = max(0, operator.index(num_threads))


def get_inter_op_parallelism_threads() -> int:
    """The limit on how many ops run at once."""
    return threads["inter_op"]
