"""Record files, parsing, and plain files."""

import hashlib
import os
import tempfile
from pathlib import Path

import numpy as np
from harness import Fed, case, each


def _feature(tf, values):
    if values is None:
        return tf.train.Feature()
    kind = {int: "int64_list", float: "float_list", bytes: "bytes_list"}[type(values[0])]
    return tf.train.Feature(**{kind: {"value": values}})


def _features(tf, **features):
    return tf.train.Features(feature={key: _feature(tf, v) for key, v in features.items()})


def _example(tf, **features):
    return tf.train.Example(features=_features(tf, **features)).SerializeToString()


def _sequence(tf, **lists):
    lists = {
        key: tf.train.FeatureList(feature=[_feature(tf, s) for s in steps])
        for key, steps in lists.items()
    }
    example = tf.train.SequenceExample(
        context=_features(tf, n=[7], tags=[b"a", b"b"]),
        feature_lists=tf.train.FeatureLists(feature_list=lists),
    )
    return example.SerializeToString()


def _parts(parsed):
    return {
        f"{place} {key}": [v.indices, v.values, v.dense_shape] if hasattr(v, "indices") else v
        for place, (key, v) in enumerate(parsed.items())
    }


@each(batch=[None, 3])
def examples(tf, batch):
    serialized = [
        _example(tf, f=[1.0, 2.0], v=[5, -6], q=[1, 2, 3, 4], extra=[b"?"]),
        _example(tf, f=[3.0, 4.0], g=[b"given"], v=None),
        _example(tf, f=[5.0, 6.0], v=[2**40], q=[8, 9], s=[b"", b"\0"]),
    ]
    features = {
        "v": tf.VarLenFeature(tf.int64),
        "s": tf.VarLenFeature(tf.string),
        "f": tf.FixedLenFeature([2, 1], tf.float32),
        "g": tf.FixedLenFeature([], tf.string, "usual"),
        "h:0": tf.FixedLenFeature([2], tf.float32, [1, 2]),
        "q": tf.FixedLenSequenceFeature([2], tf.int64, True, -1),
    }
    fed = tf.placeholder(tf.string)
    if batch is None:
        return Fed(_parts(tf.parse_single_example(fed, features)), {fed: serialized[0]})
    return Fed(_parts(tf.parse_example(fed, features)), {fed: serialized[:batch]})


def only_dense_features(tf):
    features = {"x": tf.FixedLenFeature([], tf.int64)}
    return tf.parse_example([_example(tf, x=[1])] * 2, features, name="parse")


@case(nodes=False, shapes=False)
@each(is_batch=[False, True])
def sequences(tf, is_batch):
    first = _sequence(tf, x=[[1.0, 2.0], [3.0, 4.0]], w=[[1], None, [2, 3]])
    second = _sequence(tf, x=[[5.0, 6.0]], w=[[4]])
    context = {"n": tf.FixedLenFeature([], tf.int64), "tags": tf.VarLenFeature(tf.string)}
    lists = {
        "x": tf.FixedLenSequenceFeature([2], tf.float32),
        "absent": tf.FixedLenSequenceFeature([], tf.string, allow_missing=True),
        "w": tf.VarLenFeature(tf.int64),
    }
    if is_batch:
        return list(map(_parts, tf.io.parse_sequence_example([first, second], context, lists)))
    return list(map(_parts, tf.parse_single_sequence_example(first, context, lists)))


@case(raises=True)
@each(
    feature={
        "missing": lambda tf: {"y": tf.FixedLenFeature([], tf.int64)},
        "count": lambda tf: {"x": tf.FixedLenFeature([2], tf.int64)},
        "type": lambda tf: {"x": tf.VarLenFeature(tf.float32)},
        "items": lambda tf: {"x": tf.FixedLenSequenceFeature([2], tf.int64, True)},
        "unknown_shape": lambda tf: {"x": tf.FixedLenFeature([None], tf.int64)},
        "int32": lambda tf: {"x": tf.FixedLenFeature([3], tf.int32)},
        "required_sequence": lambda tf: {"x": tf.FixedLenSequenceFeature([], tf.int64)},
        "none": lambda tf: {},
        "no_feature": lambda tf: {"x": tf.int64},
    }
)
def mistaken_features(tf, feature):
    return _parts(tf.parse_example([_example(tf, x=[1, 2, 3])], feature(tf)))


@case(raises=True)
@each(
    build={
        "example": lambda tf: tf.parse_example([b"\nz"], {"x": tf.FixedLenFeature([], tf.int64)}),
        "unequal": lambda tf: tf.decode_raw([b"ab", b"a"], tf.uint8),
        "partial": lambda tf: tf.decode_raw(b"abc", tf.int16),
        "tensor": lambda tf: tf.parse_tensor(tf.serialize_tensor([1]), tf.float32),
        "file": lambda tf: tf.read_file("no such file"),
    }
)
def bad_bytes(tf, build):
    return build(tf)


@each(dtype=["uint8", "int16", "float32", "int64"], little=[True, False])
def decode_raw(tf, dtype, little):
    return tf.decode_raw([[bytes(range(16))], [bytes(range(40, 56))]], dtype, little)


def serialized_tensor(tf):
    return tf.parse_tensor(tf.serialize_tensor(np.eye(2)), tf.float64)


@each(compression=["", "ZLIB", "GZIP"])
def record_files(tf, compression):
    records = [b"", b"one", bytes(range(256)) * 3000]
    with tempfile.TemporaryDirectory() as folder:
        with tf.python_io.TFRecordWriter(folder + "/r", compression) as writer:
            for record in records:
                writer.write(record)
                writer.flush()
        options = tf.python_io.TFRecordOptions(compression)
        read = list(tf.python_io.tf_record_iterator(folder + "/r", options))
        return read == records, compression or hashlib.sha1(Path(folder, "r").read_bytes()).digest()


@case(nodes=False)
def file_ops(tf):
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        for name in ("b.txt", ".a.txt", "c.bin"):
            session.run(tf.write_file(f"{folder}/new/{name}", b"\0" + name.encode()))
        paths = session.run(tf.matching_files(folder + "/*/*.txt"))
        return [session.run(tf.read_file(path)) for path in paths]


def gfile(tf):
    with tempfile.TemporaryDirectory() as root:
        tf.gfile.MakeDirs(root + "/a/b")
        tf.gfile.MkDir(root + "/a")
        with tf.gfile.GFile(root + "/a/t", "w") as file:
            file.write("caf\u00e9\r\n")
            file.write(b"two")
        tf.gfile.Copy(root + "/a/t", root + "/a/u")
        tf.gfile.Rename(root + "/a/u", root + "/a/b/v")
        with tf.gfile.Open(root + "/a/b/v", "rb") as file:
            seen = [file.read(2), file.tell(), file.size(), file.read()]
        seen += [list(tf.gfile.GFile(root + "/a/t")), tf.gfile.Stat(root + "/a/t").length]
        seen += [[os.path.relpath(p, root) for p in sorted(tf.gfile.Glob(root + "/a/*"))]]
        seen += [[files for _, _, files in tf.gfile.Walk(root)]]
        tf.gfile.DeleteRecursively(root + "/a/b")
        return seen, tf.gfile.ListDirectory(root + "/a"), tf.gfile.Exists(root + "/a/b")


@case(raises=True)
@each(
    mistake={
        "read": lambda tf: tf.gfile.GFile("no such file").read(),
        "write": lambda tf: tf.gfile.GFile(__file__).write("x"),
        "list": lambda tf: tf.gfile.ListDirectory("no such folder"),
        "remove": lambda tf: tf.gfile.Remove("no such file"),
        "replace": lambda tf: tf.gfile.Copy("no such file", os.devnull),
        "records": lambda tf: list(tf.python_io.tf_record_iterator(__file__)),
        "compression": lambda tf: tf.python_io.TFRecordOptions("LZMA"),
    }
)
def mistaken_files(tf, mistake):
    mistake(tf)
