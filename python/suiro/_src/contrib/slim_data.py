"""TF-Slim's datasets, and the queues that read them."""

from __future__ import annotations

from typing import Any

from suiro._src.framework import dtypes as dtypes_lib
from suiro._src.framework import name_scope
from suiro._src.platform import gfile
from suiro._src.queues.producers import string_input_producer
from suiro._src.queues.queue_runner import QueueRunner, add_queue_runner
from suiro._src.queues.queues import FIFOQueue, PaddingFIFOQueue, RandomShuffleQueue
from suiro._src.util import nest


class Dataset:
    """Files of records, the class that reads them and their decoder. It keeps any other setting."""

    def __init__(
        self,
        data_sources: Any,
        reader: Any,
        decoder: Any,
        num_samples: int,
        items_to_descriptions: Any,
        **kwargs: Any,
    ) -> None:
        self.data_sources, self.reader, self.decoder = data_sources, reader, decoder
        self.num_samples, self.items_to_descriptions = num_samples, items_to_descriptions
        vars(self).update(kwargs)


def get_data_files(data_sources: Any) -> list[str]:
    """The files that some paths or patterns name."""
    files = []
    for source in nest.flatten(data_sources):
        files += sorted(gfile.Glob(source)) if set(source) & set("*?[") else [source]
    if not files:
        raise ValueError(f"no file matches {data_sources!r}")
    return files


def parallel_read(
    data_sources: Any,
    reader_class: Any,
    num_epochs: int | None = None,
    num_readers: int = 4,
    reader_kwargs: Any = None,
    shuffle: bool = True,
    dtypes: Any = None,
    capacity: int = 256,
    min_after_dequeue: int = 128,
    seed: int | None = None,
    scope: Any = None,
) -> Any:
    """The key and the record that are next in a queue which several readers fill."""
    with name_scope(scope, "parallel_read"):
        names = string_input_producer(
            get_data_files(data_sources), num_epochs, shuffle, seed, name="filenames"
        )
        dtypes = dtypes or [dtypes_lib.string, dtypes_lib.string]
        queue: Any = (
            RandomShuffleQueue(capacity, min_after_dequeue, dtypes, seed=seed, name="common_queue")
            if shuffle
            else FIFOQueue(capacity, dtypes, name="common_queue")
        )
        readers = [reader_class(**(reader_kwargs or {})) for _ in range(num_readers)]
        fills = [queue.enqueue(reader.read(names)) for reader in readers]
        add_queue_runner(QueueRunner(queue, fills))
        return queue.dequeue()


class DatasetDataProvider:
    """The decoded items of one record after another."""

    def __init__(
        self,
        dataset: Dataset,
        num_readers: int = 1,
        reader_kwargs: Any = None,
        shuffle: bool = True,
        num_epochs: int | None = None,
        common_queue_capacity: int = 256,
        common_queue_min: int = 128,
        record_key: str = "record_key",
        seed: int | None = None,
        scope: Any = None,
    ) -> None:
        reading = dataset.data_sources, dataset.reader, num_epochs, num_readers, reader_kwargs
        sizes = common_queue_capacity, common_queue_min
        key, record = parallel_read(*reading, shuffle, None, *sizes, seed, scope)
        names = dataset.decoder.list_items()
        if record_key in names:
            raise ValueError(f"the decoder has an item '{record_key}'; choose another record_key")
        self._items = {**dict(zip(names, dataset.decoder.decode(record, names))), record_key: key}
        self._count = dataset.num_samples

    def get(self, items: Any) -> list[Any]:
        """The tensors of the named items."""
        if isinstance(items, str) or any(item not in self._items for item in items):
            raise ValueError(f"items must be a list of some of {list(self._items)}, not {items!r}")
        return [self._items[item] for item in items]

    def list_items(self) -> list[str]:
        """The names of the items."""
        return list(self._items)

    def num_samples(self) -> int:
        """The dataset's size."""
        return self._count


def prefetch_queue(
    tensors: Any,
    capacity: int = 8,
    num_threads: int = 1,
    dynamic_pad: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """A queue that threads keep filled with a list or a dict of tensors."""
    names = list(tensors) if isinstance(tensors, dict) else None
    flat = list(tensors.values() if names else tensors)
    with name_scope(name, "prefetch_queue", flat):
        kind = PaddingFIFOQueue if dynamic_pad else FIFOQueue
        queue = kind(capacity, [x.dtype for x in flat], [x.shape for x in flat], names, shared_name)
        add_queue_runner(QueueRunner(queue, [queue.enqueue(tensors)] * num_threads))
        return queue
