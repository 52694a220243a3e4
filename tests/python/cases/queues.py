"""Queues, readers, input producers and batching."""

import os
import tempfile

import numpy as np
from harness import case, each


def _drain(tf, fetches, limit=40):
    results = []
    with tf.Session() as sess:
        sess.run(tf.local_variables_initializer())
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        try:
            while len(results) < limit:
                results.append(sess.run(fetches))
        except tf.errors.OutOfRangeError:
            pass
        finally:
            coord.request_stop()
            coord.join(threads)
    return results


def fifo(tf):
    queue = tf.FIFOQueue(10, [tf.int32, tf.string], [[2], []], names=["a", "b"])
    fill = queue.enqueue_many({"a": np.arange(10).reshape(5, 2), "b": list("vwxyz")})
    steps = [fill, queue.enqueue({"a": [7, 7], "b": "q"}), queue.size(), queue.dequeue()]
    steps += [queue.dequeue_many(2), queue.dequeue_many(0), queue.close(), queue.is_closed()]
    steps.append(queue.dequeue_up_to(5))
    with tf.Session() as sess:
        return [sess.run(step) for step in steps], steps[4]["a"].shape, steps[8]["a"].shape


def padding(tf):
    queue = tf.PaddingFIFOQueue(5, [tf.float32, tf.string], [[None, None], [None]])
    with tf.Session() as sess:
        sess.run(queue.enqueue([np.ones([1, 3]), ["a"]]))
        sess.run(queue.enqueue([np.full([2, 2], 2.0), ["b", "c"]]))
        return sess.run(queue.dequeue_many(2))


def shuffled(tf):
    tf.set_random_seed(3)
    queue = tf.RandomShuffleQueue(20, 4, tf.int32, [[]])
    with tf.Session() as sess:
        sess.run(queue.enqueue_many([np.arange(12)]))
        first = sess.run(queue.dequeue_many(8))
        sess.run(queue.close())
        return first, sess.run(queue.dequeue()), sess.run(queue.dequeue_up_to(9))


@case(nodes=False)
def chosen_from_a_list(tf):
    queues = [tf.FIFOQueue(2, tf.int32) for _ in range(2)]
    index = tf.placeholder(tf.int32, [])
    chosen = tf.QueueBase.from_list(index, queues).dequeue()
    with tf.Session() as sess:
        sess.run([queues[0].enqueue(5), queues[1].enqueue(6)])
        return [sess.run(chosen, {index: i}) for i in (1, 0)]


def a_short_closed_queue_keeps_its_elements(tf):
    queue = tf.FIFOQueue(5, tf.int32, [[]])
    with tf.Session() as sess:
        sess.run(queue.enqueue_many([[1, 2]]))
        sess.run(queue.close())
        try:
            sess.run(queue.dequeue_many(3))
        except tf.errors.OutOfRangeError:
            return sess.run(queue.dequeue_many(2))


@each(mistake=["closed", "empty", "shape", "fed_shape", "no_shapes", "negative", "reserve"])
@case(raises=True)
def misuse(tf, mistake):
    queue = tf.FIFOQueue(5, tf.int32, [[]])
    fed = tf.placeholder(tf.int32)
    with tf.Session() as sess:
        if mistake in ("closed", "empty"):
            sess.run(queue.close())
        step = {
            "closed": lambda: queue.enqueue(1),
            "empty": queue.dequeue,
            "shape": lambda: queue.enqueue([[1, 2]]),
            "fed_shape": lambda: queue.enqueue(fed),
            "no_shapes": lambda: tf.FIFOQueue(5, tf.int32).dequeue_many(1),
            "negative": lambda: queue.dequeue_many(fed[0]),
            "reserve": lambda: tf.RandomShuffleQueue(2, 2, tf.int32).size(),
        }[mistake]()
        sess.run(step, {fed: [-1, 2]})


def string_producer(tf):
    tf.set_random_seed(1)
    return _drain(tf, tf.train.string_input_producer(list("abcde"), num_epochs=2).dequeue())


@each(smaller=[False, True])
def sliced_batches(tf, smaller):
    tf.set_random_seed(2)
    x, y = tf.train.slice_input_producer([np.arange(14).reshape(7, 2), list("abcdefg")], 2)
    batch = tf.train.batch({"x": x, "y": y}, 4, capacity=3, allow_smaller_final_batch=smaller)
    return _drain(tf, batch), batch["x"].shape


@each(function=["shuffle_batch", "shuffle_batch_join", "batch_join"])
def every_example_comes_once(tf, function):
    number = tf.train.range_input_producer(12, num_epochs=1).dequeue()
    tensors = [[number], [number]] if "join" in function else [number]
    sizes = (8, 3) if "shuffle" in function else ()
    return np.sort(_drain(tf, getattr(tf.train, function)(tensors, 3, *sizes)), axis=None)


@case(nodes=False)
def padded_and_filtered_batches(tf):
    number = tf.train.range_input_producer(6, num_epochs=1, shuffle=False).dequeue()
    return _drain(tf, tf.train.maybe_batch([tf.range(number)], number > 1, 2, dynamic_pad=True))


_READERS = {
    "lines": lambda tf: tf.TextLineReader(skip_header_lines=1),
    "whole": lambda tf: tf.WholeFileReader(),
    "fixed": lambda tf: tf.FixedLengthRecordReader(3, header_bytes=1, footer_bytes=2),
    "hopping": lambda tf: tf.FixedLengthRecordReader(4, hop_bytes=3),
}


@each(kind=list(_READERS))
def readers(tf, kind):
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, name) for name in "abc"]
        for path, contents in zip(paths, [b"head\none\r\n\ntwo", b"\n", b"head\nthree\n"]):
            with open(path, "wb") as file:
                file.write(contents)
        names = tf.train.string_input_producer(paths, num_epochs=1, shuffle=False)
        records = _drain(tf, _READERS[kind](tf).read(names))
    return [(os.path.basename(key), value) for key, value in records]


def csv(tf):
    records = ['1,2.5,"a,""b""",7', " 3 ,,NA,-8", "4,1e50,,9"]
    defaults = [[0], [1.5], ["none"], tf.constant([], tf.int64)]
    return (
        tf.decode_csv(records, defaults, na_value="NA"),
        tf.decode_csv('a;"b;', [[""], ["end"]], ";", use_quote_delim=False, select_cols=[1, 2]),
    )


@each(
    record={
        "few": "1",
        "many": "1,2,3",
        "text": "1,x",
        "real": "1.5,2",
        "required": "1,",
        "open": '1,"2',
        "empty": "",
    }
)
@case(raises=True)
def bad_csv(tf, record):
    return tf.decode_csv(record, [[0], tf.constant([], tf.float32)])


def record_reader(tf):
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "records")
        with tf.python_io.TFRecordWriter(path) as writer:
            for record in (b"one", b"", b"three"):
                writer.write(record)
        names = tf.train.string_input_producer([path], num_epochs=2)
        batches = _drain(tf, tf.TFRecordReader().read_up_to(names, 2))
    return [([os.path.basename(key) for key in keys], values) for keys, values in batches]


@case(nodes=False)
def runners_survive_a_meta_graph(tf):
    number = tf.train.range_input_producer(4, num_epochs=1, shuffle=False).dequeue()
    tf.train.batch([number], 2, name="pairs")
    exported = tf.train.export_meta_graph()
    with tf.Graph().as_default():
        tf.train.import_meta_graph(exported, import_scope="copy")
        return _drain(tf, "copy/pairs:0")
