"""Sources of batches, and the threads or processes that read them ahead."""

from __future__ import annotations

import functools
import os
import random
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from types import GeneratorType
from typing import Any

import numpy as np

_process_pools: weakref.WeakSet[Any] = weakref.WeakSet()
# In a worker process, the source that it reads.
_source: Any = None


class Sequence:
    """Batches by number. A subclass defines `__getitem__` and `__len__`."""

    def __getitem__(self, index: int) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__")

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} must define __len__")

    def on_epoch_end(self) -> None:
        """Is called once all batches have been read."""

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))


def iter_sequence_infinite(seq: Iterable[Any]) -> Iterator[Any]:
    """The items over and over."""
    while True:
        yield from seq


def is_generator_or_sequence(x: Any) -> bool:
    """Whether `x` is one of the two."""
    return isinstance(x, (GeneratorType, Sequence))


def _start_worker(source: Any, seed: int | None) -> None:
    global _source
    _source = source
    if seed is not None:
        np.random.seed(seed + os.getpid())


def _in_worker(read: Callable[..., Any], *arguments: Any) -> Any:
    return read(_source, *arguments)


def _item(sequence: Any, index: int) -> Any:
    return sequence[index]


def _next(generator: Any, lock: Any = None) -> Any:
    """The class StopIteration stands for the end."""
    if lock is None:
        return next(generator, StopIteration)
    with lock:
        return next(generator, StopIteration)


class SequenceEnqueuer:
    """Reads `sequence` ahead between `start` and `stop`, and gives its items through `get`."""

    random_seed: int | None = None

    def __init__(self, sequence: Any, use_multiprocessing: bool = False) -> None:
        self.sequence, self.use_multiprocessing = sequence, use_multiprocessing
        self.workers = 0
        self._pool: Any = None
        self._items: Iterator[Any] = iter(())

    def is_running(self) -> bool:
        """Whether it has been started and not stopped."""
        return self.workers > 0

    def start(self, workers: int = 1, max_queue_size: int = 10) -> None:
        """Readies this many workers, which keep up to `max_queue_size` items waiting."""
        if workers < 1:
            raise ValueError(f"an enqueuer needs at least one worker, not {workers}")
        self.workers, self._lead = workers, max(max_queue_size, 1)
        self._items = self._read()

    def stop(self, timeout: float | None = None) -> None:
        """Ends the workers, after the items that they are reading unless there is a `timeout`."""
        self.workers = 0
        self._close_pool(wait=timeout is None)

    def get(self) -> Iterator[Any]:
        """The items that are not None. An error in a worker is raised here."""
        try:
            while (
                self.is_running()
                and (item := next(self._items, StopIteration)) is not StopIteration
            ):
                if item is not None:
                    yield item
        except Exception:
            self.stop()
            raise

    def _read(self) -> Iterator[Any]:
        raise NotImplementedError

    def _close_pool(self, wait: bool = True) -> None:
        if self._pool is not None:
            self._pool.shutdown(wait, cancel_futures=True)
            self._pool = None

    def _ahead(self, read: Callable[..., Any], calls: Iterator[tuple[Any, ...]]) -> Iterator[Any]:
        """`read(sequence, *arguments)` for each of `calls` in order, from new workers."""
        import multiprocessing
        from concurrent import futures

        self._close_pool()
        if self.use_multiprocessing:
            start = (
                multiprocessing.get_context("fork"),
                _start_worker,
                (self.sequence, self.random_seed),
            )
            self._pool = futures.ProcessPoolExecutor(self.workers, *start)
            _process_pools.add(self._pool)
            submit = functools.partial(self._pool.submit, _in_worker, read)
        else:
            self._pool = futures.ThreadPoolExecutor(self.workers)
            submit = functools.partial(self._pool.submit, read, self.sequence)
        pending = deque(submit(*arguments) for arguments in islice(calls, self._lead))
        while pending:
            item = pending.popleft().result()
            pending.extend(submit(*arguments) for arguments in islice(calls, 1))
            yield item


class OrderedEnqueuer(SequenceEnqueuer):
    """Reads a Sequence epoch after epoch, in order or shuffled."""

    def __init__(
        self, sequence: Any, use_multiprocessing: bool = False, shuffle: bool = False
    ) -> None:
        super().__init__(sequence, use_multiprocessing)
        self.shuffle = shuffle
        self._has_ended_epoch = False

    def _read(self) -> Iterator[Any]:
        order: list[int] = []
        while count := len(self.sequence):
            order = order if len(order) == count else list(range(count))
            if self.shuffle:
                random.shuffle(order)
            for number, item in enumerate(self._ahead(_item, zip(order)), 1):
                self._has_ended_epoch = number == count
                yield item
            self._end_epoch()

    def _end_epoch(self) -> None:
        """Waits until the last batch has been used, since the sequence may then change it."""
        if self._has_ended_epoch:
            self._has_ended_epoch = False
            self.sequence.on_epoch_end()

    def stop(self, timeout: float | None = None) -> None:
        super().stop(timeout)
        self._end_epoch()


class GeneratorEnqueuer(SequenceEnqueuer):
    """Reads an iterator. Threads share it, and each process reads a copy."""

    def __init__(
        self, sequence: Any, use_multiprocessing: bool = False, random_seed: int | None = None
    ) -> None:
        super().__init__(sequence, use_multiprocessing)
        self.random_seed = random_seed

    def _read(self) -> Iterator[Any]:
        takes_turns = isinstance(self.sequence, GeneratorType) and not self.use_multiprocessing
        lock, ended = threading.Lock() if takes_turns else None, threading.Event()
        for item in self._ahead(_next, ((lock,) for _ in iter(ended.is_set, True))):
            if item is StopIteration:
                ended.set()
            else:
                yield item


def terminate_keras_multiprocessing_pools(
    grace_period: float = 0.1, use_sigkill: bool = False
) -> list[str]:
    """Ends the worker processes of all enqueuers, and lists those that are still alive."""
    problems = []
    for pool in list(_process_pools):
        workers = list((pool._processes or {}).values())
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.terminate()
            worker.join(grace_period)
            if use_sigkill and worker.is_alive():
                worker.kill()
                worker.join(grace_period)
        problems += [f"worker still alive: pid={x.pid}" for x in workers if x.is_alive()]
    return problems
