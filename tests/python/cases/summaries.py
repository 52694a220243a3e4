"""Summary ops and event files."""

import glob
import hashlib
import tempfile

import numpy as np
from harness import case, each, sample


def _described(tf, summary):
    """What a summary holds, with images and sounds as digests."""
    with tf.Session() as session:
        message = tf.Summary.FromString(session.run(summary))
    described = {}
    for value in message.value:
        kind = value.WhichOneof("value")
        if kind == "histo":
            histo = value.histo
            totals = [histo.min, histo.max, histo.num, histo.sum, histo.sum_squares]
            content = totals, np.array(histo.bucket_limit), np.array(histo.bucket)
        elif kind == "tensor":
            content = value.metadata.SerializeToString(), list(value.tensor.string_val)
        elif kind == "simple_value":
            content = value.simple_value
        else:
            content = hashlib.sha1(getattr(value, kind).SerializeToString()).hexdigest()
        described[f"{len(described)} {kind} {value.tag}"] = content
    return described


def names_and_collections(tf):
    x = tf.constant(1.5)
    with tf.name_scope("outer"):
        tf.summary.scalar("loss (train)", x)
        tf.summary.scalar("/w:0", 2, family="my family")
        tf.summary.scalar("loss (train)", x, collections=["other"])
    tf.summary.histogram("h", x)
    tf.summary.text("note", tf.constant(["a", "*b*"]))
    merged = [tf.summary.merge_all(), tf.summary.merge_all("other", name="few")]
    return [_described(tf, one) for one in merged], tf.summary.merge_all("none")


@each(
    values={
        "normal": sample([500]),
        "double": sample([40], "float64") ** 25,
        "integers": np.arange(-3, 9),
        "limits": [1e-12, -1e-12, 1e-12 * 1.1, -1e-12 * 1.1, 0.0, -0.0, 1e-30, -1e30, 1e21],
        "empty": np.zeros([0]),
    }
)
def histogram(tf, values):
    return _described(tf, tf.summary.histogram("h", np.array(values)))


@each(
    images={
        "bytes": sample([4, 5, 6, 3], "uint8", 0, 255),
        "positive": sample([1, 5, 6, 1], low=0),
        "signed": sample([2, 5, 6, 4]),
        "flat": np.zeros([1, 2, 2, 1], "float32"),
        "bad": np.array([[[[1, 2, np.nan], [1, 2, 3]]]], "float32"),
    },
    most=[1, 3],
)
def image(tf, images, most):
    return _described(tf, tf.summary.image("i", images, most))


@each(shape=[[2, 50], [1, 20, 2]])
def audio(tf, shape):
    return _described(tf, tf.summary.audio("a", sample(shape), 8000))


@case(raises=True)
@each(
    summary={
        "vector": lambda tf: tf.summary.scalar("s", [1.0, 2.0]),
        "nan": lambda tf: tf.summary.histogram("h", [1.0, np.nan]),
        "infinity": lambda tf: tf.summary.histogram("h", [np.inf]),
        "channels": lambda tf: tf.summary.image("i", tf.zeros([1, 2, 2, 2])),
        "numbers": lambda tf: tf.summary.text("t", tf.constant(1)),
        "twice": lambda tf: tf.summary.merge([tf.summary.scalar("s", 1.0)] * 2),
        "garbage": lambda tf: tf.summary.merge([tf.constant(b"\xff")]),
    }
)
def mistakes(tf, summary):
    return summary(tf)


def event_file(tf):
    summary = tf.summary.scalar("loss", 0.25)
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        with tf.summary.FileWriter(folder + "/a/b", filename_suffix=".x") as writer:
            writer.add_summary(session.run(summary), np.int32(3))
            writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="t", simple_value=2)]))
            writer.add_run_metadata(tf.RunMetadata(), "first", 4.0)
            writer.add_session_log(tf.SessionLog(status=tf.SessionLog.START), 5)
        (path,) = glob.glob(folder + "/a/b/events.out.tfevents.*.x")
        events = list(tf.train.summary_iterator(path))
    for event in events:
        assert event.wall_time > 1e9
        event.wall_time = 0
    return [event.SerializeToString() for event in events]
