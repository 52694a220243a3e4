"""Damaged record files, event files that must lose nothing, and parsing that TF 1.14 lacks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import suiro as tf

RECORDS = [b"first", b"", b"third" * 9]


@pytest.fixture(autouse=True)
def fresh(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tf.Graph().as_default():
        yield


def write(compression):
    with tf.io.TFRecordWriter("data", compression) as writer:
        for record in RECORDS:
            writer.write(record)
    return Path("data").read_bytes()


def read(compression):
    return list(tf.io.tf_record_iterator("data", compression))


def steps(folder):
    files = sorted(Path(folder).iterdir())
    return [[e.step for e in tf.train.summary_iterator(f) if e.summary.value] for f in files]


@pytest.mark.parametrize("compression", ["", "ZLIB", "GZIP"])
def test_damage_anywhere_is_reported_or_harmless(compression):
    whole = write(compression)
    for at in range(1, len(whole)):
        flipped = whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :]
        # A plain file that is cut between two records is a shorter file.
        before_cut = None if compression else {21: RECORDS[:1], 37: RECORDS[:2]}.get(at)
        for damaged, expected in ((flipped, RECORDS), (whole[:at], before_cut)):
            Path("data").write_bytes(damaged)
            try:
                assert read(compression) == expected
            except tf.errors.DataLossError as error:
                assert "'data'" in error.message


@pytest.mark.parametrize("compression", ["ZLIB", "GZIP"])
def test_compressed_files_may_be_joined_and_say_what_they_are(compression):
    Path("data").write_bytes(write(compression) * 2)
    assert read(compression) == RECORDS * 2
    with pytest.raises(tf.errors.DataLossError, match=f"compression type '{compression}'"):
        read(None)


def test_writers_that_are_never_closed_lose_nothing():
    program = """
import suiro as tf
records, events = tf.io.TFRecordWriter("data", "GZIP"), tf.summary.FileWriter("log")
records.write(b"kept")
events.add_summary(tf.Session().run(tf.summary.scalar("s", 1)), 7)
"""
    environment = {**os.environ, "PYTHONPATH": str(Path(tf.__file__).parents[1])}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert (read("GZIP"), steps("log")) == ([b"kept"], [[7]])


def test_writers_of_one_folder_have_a_file_each_and_outlive_its_removal():
    summary = tf.Session().run(tf.scalar_summary(["a b", "c"], [1.0, 2.0]))
    writers = [tf.train.SummaryWriter("log") for _ in range(2)]
    for step, writer in enumerate(writers):
        writer.add_summary(summary, step)
    assert steps("log") == [[0], [1]]
    shutil.rmtree("log")
    writers[0].add_summary(summary, 2)
    assert steps("log") == [[2]]
    assert [value.tag for value in tf.Summary.FromString(summary).value] == ["a b", "c"]


def test_a_graph_is_written_with_its_shapes():
    x = tf.placeholder(tf.float32, [None, 3], "x")
    tf.summary.FileWriter("log", x.graph).close()
    _, event = tf.train.summary_iterator(next(Path("log").iterdir()))
    assert tf.GraphDef.FromString(event.graph_def) == x.graph.as_graph_def(add_shapes=True)


def test_a_summary_must_be_run_before_it_is_added():
    with pytest.raises(TypeError, match="Session's run"):
        tf.summary.FileWriter("log").add_summary(tf.summary.scalar("s", 1))


def test_an_empty_batch_of_examples():
    features = {"f": tf.FixedLenFeature([2], tf.int64), "v": tf.VarLenFeature(tf.string)}
    parsed = tf.Session().run(tf.parse_example(tf.zeros([0], tf.string), features))
    assert (parsed["f"].shape, parsed["v"].dense_shape.tolist()) == ((0, 2), [0, 0])


def test_parse_example_v2_gives_ragged_features():
    examples = [
        tf.train.Example(features={"feature": {"r": {"int64_list": {"value": values}}}})
        for values in ([1, 2], [], [3])
    ]
    none = tf.zeros([0], tf.string)
    parsed = tf.raw_ops.ParseExampleV2(
        [example.SerializeToString() for example in examples],
        *(none, none, none, ["r"], []),
        num_sparse=0,
        sparse_types=[],
        dense_shapes=[],
        ragged_value_types=[tf.int64],
        ragged_split_types=[tf.int32],
    )
    values, splits = tf.Session().run([parsed.ragged_values[0], parsed.ragged_row_splits[0]])
    assert (values.tolist(), splits.tolist()) == ([1, 2, 3], [0, 2, 2, 3])


def test_a_summary_of_countless_empty_sounds_is_refused():
    sounds = tf.zeros(tf.constant([2**40, 0], tf.int64))
    with pytest.raises(tf.errors.InvalidArgumentError, match="lower max_outputs"):
        tf.Session().run(tf.summary.audio("a", sounds, 8000, max_outputs=2**31 - 1))
