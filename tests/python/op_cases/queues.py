"""Queues and readers."""

import numpy as np

from op_cases.datasets import plain_file, record_files
from op_cases.declare import op_case, task
from op_cases.strings import line_list


def queue_of(tf, kind, capacity):
    types, shapes = [tf.float32, tf.int32], [[784], []]
    if kind == "shuffle":
        return tf.RandomShuffleQueue(capacity, 0, types, shapes, seed=1)
    if kind == "padding":
        return tf.PaddingFIFOQueue(capacity, types, [[None], []])
    return tf.FIFOQueue(capacity, types, shapes)


@op_case(kind="fifo shuffle padding", take="dequeue_many dequeue_up_to")
def batches(tf, given, kind, take):
    count = given.size(8, 1024)
    queue = queue_of(tf, kind, count)
    added = queue.enqueue_many([given.normal([count, 784]), given.integers([count], 10)])
    with tf.control_dependencies([added]):
        return getattr(queue, take)(count)


@op_case()
def one_element(tf, given):
    queue = tf.FIFOQueue(1, tf.float32)
    with tf.control_dependencies([queue.enqueue(given.normal([given.size(784, 1000000)]))]):
        return queue.dequeue()


@op_case(kind="lines records fixed", read="one many")
def reader(tf, given, kind, read):
    length = given.size(100, 3000 if read == "many" else 300000)
    if kind == "lines":
        line = b" ".join(line_list(given.random, length // 50 + 1))[:length]
        path, source = plain_file(given, b"\n".join([line] * 256)), tf.TextLineReader()
    elif kind == "records":
        (path,) = record_files(tf, given, [given.random.bytes(length)] * 256, count=1)
        source = tf.TFRecordReader()
    else:
        path = plain_file(given, given.random.bytes(length) * 256)
        source = tf.FixedLengthRecordReader(length)
    names = tf.FIFOQueue(-1, tf.string, [[]])
    with tf.control_dependencies([names.enqueue(path)]):
        return (source.read(names) if read == "one" else source.read_up_to(names, 256))[1]


@op_case()
def whole_file(tf, given):
    names = tf.FIFOQueue(1, tf.string, [[]])
    path = plain_file(given, given.random.bytes(given.size(1000, 4000000)))
    with tf.control_dependencies([names.enqueue(path)]):
        return tf.WholeFileReader().read(names)[1]


@task(tolerance=None)
def runners(tf, given):
    rows = np.ones([1000, 784], np.float32)
    row = tf.train.slice_input_producer([rows])
    batch = tf.train.shuffle_batch(row, given.size(4, 128), 256, 64, num_threads=2)
    session, coordinator = given.session(), tf.train.Coordinator()
    given.callback(coordinator.join, tf.train.start_queue_runners(session, coordinator))
    given.callback(coordinator.request_stop)
    return lambda: [session.run(batch) for _ in range(8)]
