"""Lookup tables."""

import numpy as np

from op_cases.declare import op_case, task
from op_cases.strings import texts, word_list


def keys_of(given, dtype):
    count = given.size(200, 100000)
    if dtype == "string":
        return texts(sorted(set(word_list(given.random, count, count))))
    return np.unique(given.random.integers(0, 2**40, count))


def queries(given, keys):
    return given.fed(given.random.choice(keys, given.size(64, 100000)))


@op_case(dtype="string int64")
def find(tf, given, dtype):
    keys = keys_of(given, dtype)
    known = keys[: len(keys) * 9 // 10]
    pairs = tf.lookup.KeyValueTensorInitializer(known, np.arange(len(known)))
    table = tf.lookup.StaticHashTable(pairs, -1)
    return table.lookup(queries(given, keys)), table.size()


@op_case()
def find_words(tf, given):
    words = keys_of(given, "string")
    ids = np.arange(len(words))
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(ids, words), "?")
    return table.lookup(queries(given, ids))


@task(dtype="string int64", width=[0, 16])
def change(tf, given, dtype, width):
    raw, keys, shape = tf.raw_ops, keys_of(given, dtype), [width] if width else []
    types = {"key_dtype": dtype, "value_dtype": tf.float32, "use_node_name_sharing": True}
    if width:
        table = raw.MutableHashTableOfTensorsV2(value_shape=shape, **types)
    else:
        table = raw.MutableHashTableV2(**types)
    values = given.normal([len(keys), *shape])
    added = raw.LookupTableInsertV2(table_handle=table, keys=given.fed(keys), values=values)
    feeds = dict(given.feeds)
    some = given.fed(keys[::2])
    removed = raw.LookupTableRemoveV2(table_handle=table, keys=some)
    left = raw.LookupTableExportV2(table_handle=table, Tkeys=dtype, Tvalues=tf.float32)[1]
    session = given.session()
    steps = [(added, feeds), (removed, {some: given.feeds[some]}), (left, {})]
    return lambda: [session.run(*step) for step in steps]


@op_case()
def fill(tf, given):
    keys = keys_of(given, "string")
    table = tf.raw_ops.MutableHashTableV2(key_dtype=tf.string, value_dtype=tf.int64)
    values = given.fed(np.arange(len(keys)))
    return tf.raw_ops.LookupTableImportV2(table_handle=table, keys=given.fed(keys), values=values)


@task()
def read_vocabulary(tf, given):
    path = given.folder() + "/words.txt"
    with open(path, "wb") as file:
        file.write(b"\n".join(keys_of(given, "string")))
    lines = tf.lookup.TextFileInitializer(path, tf.string, -2, tf.int64, -1)
    table = tf.lookup.StaticHashTable(lines, -1)

    def step():
        with tf.Session() as session:
            session.run(table.initializer)

    return step
