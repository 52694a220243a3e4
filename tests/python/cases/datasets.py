"""Datasets and iterators. Their nodes are suiro's own, so only what they give is compared."""

import gzip
import os
import tempfile
import zlib

import numpy as np
from harness import case, each


def _read(tf, sess, element, feeds=None, limit=60):
    results = []
    try:
        while len(results) < limit:
            results.append(sess.run(element, feeds))
    except tf.errors.OutOfRangeError:
        pass
    return results


def _two_passes(tf, dataset):
    iterator = dataset.make_initializable_iterator()
    element = iterator.get_next()
    passes = []
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for _ in range(2):
            sess.run(iterator.initializer)
            passes.append(_read(tf, sess, element))
    return passes, dataset.output_types, dataset.output_shapes


def _pairs(count):
    for i in range(count):
        yield {"n": i, "text": ["x"] * i}, i / 2


def _ragged(tf, D):
    return D.range(7).map(lambda n: tf.range(n * 3 % 5))


_PIPELINES = {
    "slices": lambda tf, D: D.from_tensor_slices(({"a": [1, 2], "b": ["x", "y"]}, np.eye(2))),
    "no_slices": lambda tf, D: D.from_tensor_slices(np.zeros([0, 2])).repeat(),
    "tensors": lambda tf, D: D.from_tensors(([1, 2], 3.0)).repeat(2),
    "falling_range": lambda tf, D: D.range(9, 0, -4),
    "zip": lambda tf, D: D.zip((D.range(3), {"b": D.range(5, 9)})),
    "concatenate": lambda tf, D: D.range(2).batch(2, True).concatenate(D.range(3).batch(3, True)),
    "take_skip_shard": lambda tf, D: D.range(20).skip(3).take(9).shard(4, 1).take(-1),
    "skip_all": lambda tf, D: D.range(3).skip(-1),
    "batch": lambda tf, D: D.range(5).repeat(2).batch(4).prefetch(1),
    "whole_batches": lambda tf, D: D.range(5).batch(2, drop_remainder=True),
    "padded": lambda tf, D: _ragged(tf, D).padded_batch(3, [None]),
    "padded_with": lambda tf, D: (
        _ragged(tf, D).map(lambda x: (x, tf.size(x))).padded_batch(4, ([5], []), (np.int64(-1), 0))
    ),
    "map": lambda tf, D: D.range(3).map(lambda n: [n, n * n]).map(lambda a, b: {"sum": a + b}),
    "map_with_loop": lambda tf, D: D.range(4).map(
        lambda n: tf.while_loop(lambda x: x < 10, lambda x: x * 2 + 1, [n])
    ),
    "py_func": lambda tf, D: D.range(3).map(lambda n: tf.py_func(lambda m: m * m, [n], tf.int64)),
    "filter": lambda tf, D: D.range(9).filter(lambda n: tf.equal(n % 3, 1)),
    "flat_map": lambda tf, D: D.range(4).flat_map(lambda n: D.range(n).map(lambda m: m + 10 * n)),
    "interleave": lambda tf, D: D.range(6).interleave(lambda n: D.from_tensors(n).repeat(n), 3, 2),
    "wide_interleave": lambda tf, D: D.range(1, 4).interleave(D.range, 8),
    "generator": lambda tf, D: D.from_generator(
        _pairs, ({"n": tf.int32, "text": tf.string}, tf.float32), args=[3]
    ).repeat(2),
    "shuffle": lambda tf, D: D.range(9).shuffle(4, seed=5),
    "shuffle_repeat": lambda tf, D: D.range(7).shuffle(4, seed=5).repeat(3),
    "shuffle_batch_repeat": lambda tf, D: D.range(7).shuffle(9, seed=0).batch(4).repeat(3),
    "same_shuffle": lambda tf, D: D.range(7).shuffle(4, 2, False).batch(7).repeat(2),
    "cached_shuffle": lambda tf, D: D.range(7).shuffle(4, 2).cache().repeat(2),
    "unbatch": lambda tf, D: _ragged(tf, D).apply(tf.data.experimental.unbatch()),
    "map_and_batch": lambda tf, D: D.range(5).apply(
        tf.data.experimental.map_and_batch(lambda n: -n, 2, drop_remainder=True)
    ),
    "ignore_errors": lambda tf, D: (
        D.from_tensor_slices([1.0, 0.0, 2.0])
        .map(lambda x: tf.check_numerics(1 / x, ""))
        .apply(tf.data.experimental.ignore_errors())
    ),
    "buckets": lambda tf, D: _ragged(tf, D).apply(
        tf.data.experimental.bucket_by_sequence_length(tf.size, [2, 4], [3, 2, 2])
    ),
}


@each(pipeline=list(_PIPELINES))
@case(nodes=False)
def elements(tf, pipeline):
    return _two_passes(tf, _PIPELINES[pipeline](tf, tf.data.Dataset))


@case(nodes=False)
def seeded_by_the_graph(tf):
    tf.set_random_seed(4)
    return _two_passes(tf, tf.data.Dataset.from_tensor_slices(np.arange(8)).shuffle(8).batch(8))


@case(nodes=False)
def seeds_follow_tensorflows_count_of_nodes(tf):
    tf.set_random_seed(4)
    names = tf.data.TextLineDataset("a").cache().flat_map(tf.data.Dataset.from_tensors)
    names.apply(tf.data.experimental.shuffle_and_repeat(2)).padded_batch(
        2, []
    ).make_one_shot_iterator()
    tf.data.Dataset.list_files("a").interleave(tf.data.TFRecordDataset, 2)
    tf.data.Dataset.from_generator(list, tf.int32).batch(2).apply(tf.data.experimental.unbatch())
    noisy = tf.data.Dataset.range(3).map(lambda n: tf.random_uniform([]), 2).prefetch(1)
    iterator = noisy.make_initializable_iterator()
    with tf.Session() as sess:
        sess.run(iterator.initializer)
        return _read(tf, sess, iterator.get_next()), tf.random_uniform([2])


@case(nodes=False)
def captures_fed_tensors_and_variables(tf):
    scale = tf.placeholder(tf.int64, [])
    offset = tf.Variable(np.int64(100), use_resource=True)
    iterator = (
        tf.data.Dataset.range(3).map(lambda n: n * scale + offset).make_initializable_iterator()
    )
    with tf.Session() as sess:
        sess.run(offset.initializer)
        sess.run(iterator.initializer, {scale: 7})
        return _read(tf, sess, iterator.get_next())


@case(nodes=False)
def switching_iterators(tf):
    first, second = tf.data.Dataset.range(3), tf.data.Dataset.range(10, 12)
    shared = tf.data.Iterator.from_structure(first.output_types, first.output_shapes)
    handle = tf.placeholder(tf.string, [])
    chosen = tf.data.Iterator.from_string_handle(handle, tf.int64).get_next()
    with tf.Session() as sess:
        handles = sess.run([first.make_one_shot_iterator().string_handle(), shared.string_handle()])
        sess.run(shared.make_initializer(second))
        results = [sess.run(chosen, {handle: handles[i % 2]}) for i in range(5)]
        sess.run(shared.make_initializer(first))
        return results, _read(tf, sess, shared.get_next())


@case(nodes=False)
def files(tf):
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in [("a.txt", b"one\r\n\ntwo"), ("b.txt", b"three\n")]:
            with open(os.path.join(folder, name), "wb") as file:
                file.write(contents)
        names = tf.data.Dataset.list_files(os.path.join(folder, "*.txt"), shuffle=False)
        fixed = tf.data.FixedLengthRecordDataset(os.path.join(folder, "a.txt"), 3, 1, 2)
        return _two_passes(tf, names.flat_map(tf.data.TextLineDataset).concatenate(fixed))


_MISTAKES = {
    "uneven_rows": lambda tf, D: D.from_tensor_slices(([1, 2], [1, 2, 3])),
    "scalar_rows": lambda tf, D: D.from_tensor_slices(1),
    "ragged_batch": lambda tf, D: _ragged(tf, D).batch(3),
    "too_long_to_pad": lambda tf, D: _ragged(tf, D).padded_batch(3, [2]),
    "padding_type": lambda tf, D: _ragged(tf, D).padded_batch(3, [None], "x"),
    "zero_batch": lambda tf, D: D.range(3).batch(0),
    "zero_buffer": lambda tf, D: D.range(3).shuffle(0),
    "zero_step": lambda tf, D: D.range(0, 3, 0),
    "predicate": lambda tf, D: D.range(3).filter(lambda n: n),
    "not_a_dataset": lambda tf, D: D.range(3).flat_map(lambda n: n),
    "mixed_types": lambda tf, D: D.range(3).concatenate(D.from_tensors(1.0)),
    "missing_file": lambda tf, D: tf.data.TextLineDataset("no such file"),
    "generated_shape": lambda tf, D: D.from_generator(lambda: [[1, 2]], tf.int32, [3]),
}


@each(mistake=list(_MISTAKES))
@case(raises=True)
def mistakes(tf, mistake):
    return _two_passes(tf, _MISTAKES[mistake](tf, tf.data.Dataset))


@case(raises=True)
def uninitialized(tf):
    return tf.data.Dataset.range(3).make_initializable_iterator().get_next()


@each(compression=["", "GZIP", "ZLIB"])
@case(nodes=False)
def records(tf, compression):
    def parse(batch):
        return tf.parse_example(batch, {"n": tf.VarLenFeature(tf.int64)})

    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, name) for name in ("a", "b", "text")]
        for first, path in enumerate(paths[:2]):
            with tf.python_io.TFRecordWriter(path, compression) as writer:
                for count in range(3):
                    example = tf.train.Example()
                    example.features.feature["n"].int64_list.value.extend([first] * (count + 1))
                    writer.write(example.SerializeToString())
        with open(paths[2], "wb") as file:
            file.write(
                {"": bytes, "GZIP": gzip.compress, "ZLIB": zlib.compress}[compression](b"x\ny")
            )
        parsed = (
            tf.data.TFRecordDataset(paths[:2], compression, num_parallel_reads=2)
            .batch(4)
            .map(parse)
        )
        parts = parsed.prefetch(1).map(lambda parsed: (parsed["n"].indices, parsed["n"].values))
        return _two_passes(tf, parts)[0], _two_passes(
            tf, tf.data.TextLineDataset(paths[2], compression)
        )
