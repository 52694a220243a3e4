"""Strings and lookup tables."""

import os
import tempfile

from harness import case, each

LINES = ["a b  c", "", " d,e ", "naïve"]


def joins(tf):
    grid = [["a", "b", "c"], ["d", "e", "f"]]
    axes = [None, 0, -1, [0, 1], [1, 0]]
    return [tf.string_join([grid, "x", grid], "-")] + [
        tf.reduce_join(grid, axis, separator=",") for axis in axes
    ]


def numbers_as_text(tf):
    reals = [1.5, -1e-7, 3e9]
    return [
        tf.as_string(reals),
        tf.as_string(reals, precision=2, scientific=True),
        tf.as_string(reals, shortest=True),
        tf.as_string([3, -40], width=4, fill="0"),
        tf.as_string([True, False]),
        tf.string_to_number([" 1.5", "-2e3 ", "inf"]),
        tf.string_to_number(["12", "-7"], tf.int64),
    ]


@case(raises=True)
@each(text=["", "1.5", "3000000000", "1x"])
def bad_integer(tf, text):
    return tf.string_to_number(text, tf.int32)


def hashes(tf):
    words = ["", "a", "eight ch", "somewhat longer than that", "x" * 100]
    return [tf.string_to_hash_bucket(words, 1000), tf.string_to_hash_bucket_fast(words, 2**40)]


@case(nodes=False, shapes=False)
@each(sep={"space": " ", "bytes": "", "two": ", "})
def splits(tf, sep):
    results = [tf.string_split(LINES, sep, skip) for skip in (True, False)]
    results += [tf.strings.split(LINES, sep, limit) for limit in (-1, 1)]
    return [[each.indices, each.values, each.dense_shape] for each in results]


def edits(tf):
    return [
        tf.string_strip(LINES),
        tf.strings.length(LINES),
        tf.strings.length(LINES, unit="UTF8_CHAR"),
        tf.strings.upper(["aZ1"]),
        tf.strings.lower(["aZ1"]),
        tf.substr(["hello", "world"], [1, -2], [3, 9]),
        tf.substr("naïve", 2, 2, unit="UTF8_CHAR"),
        tf.regex_replace(LINES, r"(\w) ", r"<\1>"),
        tf.regex_replace(LINES, tf.constant(" "), "_", replace_global=False),
        tf.strings.regex_full_match(LINES, ".*e"),
    ]


@case(raises=True)
def bad_pattern(tf):
    return tf.strings.regex_full_match(LINES, "(")


def _run_with_tables(tf, fetches):
    with tf.Session() as session:
        session.run(tf.tables_initializer())
        return session.run(fetches)


@case(nodes=False)
def static_tables(tf):
    pairs = tf.lookup.KeyValueTensorInitializer(["a", "b"], [0, 1], tf.string, tf.int64)
    plain, hashed = tf.lookup.StaticHashTable(pairs, -5), tf.lookup.StaticVocabularyTable(pairs, 7)
    keys = tf.constant([["b", "z"], ["a", "y"]])
    return _run_with_tables(
        tf, [plain.lookup(keys), plain.size(), hashed.lookup(keys), hashed.size()]
    )


@case(nodes=False)
def vocabulary_file(tf):
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "words")
        with open(path, "w") as file:
            file.write("one\ntwo\nthree\n")
        ids = tf.contrib.lookup.index_table_from_file(path, vocab_size=2)
        words = tf.contrib.lookup.index_to_string_table_from_file(path)
        found = ids.lookup(tf.constant(["two", "three"]))
        return _run_with_tables(tf, [found, words.lookup(found)])


@case(nodes=False)
def mutable_table(tf):
    table = tf.contrib.lookup.MutableHashTable(tf.string, tf.float32, [0.0, -1.0], checkpoint=False)
    with tf.Session() as session:
        session.run(table.insert(["a", "b", "c"], [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]))
        session.run(table.remove(tf.constant(["a", "z"])))
        session.run(table.insert(["b"], [[7.0, 8.0]]))
        return session.run([table.lookup(tf.constant(["a", "b", "c"])), table.size()])


@case(raises=True)
def table_not_initialized(tf):
    return tf.contrib.lookup.index_table_from_tensor(["a"]).lookup(tf.constant("a"))
