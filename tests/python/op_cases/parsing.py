"""Examples, CSV, raw bytes and serialized tensors."""

import numpy as np

from op_cases.declare import op_case
from op_cases.images import evaluated
from op_cases.strings import texts, word_list


def feature(tf, values):
    if isinstance(values[0], bytes):
        return tf.train.Feature(bytes_list=tf.train.BytesList(value=values))
    if isinstance(values[0], float):
        return tf.train.Feature(float_list=tf.train.FloatList(value=values))
    return tf.train.Feature(int64_list=tf.train.Int64List(value=values))


def features_of(tf, row):
    return tf.train.Features(feature={key: feature(tf, values) for key, values in row.items()})


def example(tf, row):
    return tf.train.Example(features=features_of(tf, row)).SerializeToString()


def examples(tf, random, count, kind):
    """Serialized Examples, and the features to read from them."""
    fixed, varied = tf.io.FixedLenFeature, tf.io.VarLenFeature
    if kind == "columns":
        spec = {f"number_{i}": fixed([], tf.float32) for i in range(13)}
        spec.update({f"category_{i}": fixed([], tf.string) for i in range(13)})
    elif kind == "vectors":
        spec = {"pixels": fixed([784], tf.float32), "raw": fixed([], tf.string)}
    else:
        spec = {"ids": varied(tf.int64), "words": varied(tf.string)}
        spec["weights"] = tf.io.FixedLenSequenceFeature([], tf.float32, allow_missing=True)
    spec["label"] = fixed([], tf.int64)
    words = word_list(random, 1000, 1000)

    def values(key, wanted):
        size = int(np.prod(wanted.shape)) if isinstance(wanted, fixed) else random.integers(5, 60)
        if wanted.dtype == tf.float32:
            return random.normal(size=size).tolist()
        numbers = random.integers(0, 30000, size).tolist()
        if wanted.dtype == tf.int64:
            return numbers
        return [random.bytes(3072)] if key == "raw" else [words[i % 1000] for i in numbers]

    different = [
        example(tf, {key: values(key, spec[key]) for key in spec}) for _ in range(min(count, 128))
    ]
    return [different[i % len(different)] for i in range(count)], spec


@op_case(kind="columns vectors lists")
def parse_example(tf, given, kind):
    records, spec = examples(tf, given.random, given.size(8, 1024), kind)
    return tf.io.parse_example(given.fed(texts(records)), spec)


@op_case(version=["", "V2"])
def parse_example_op(tf, given, version):
    records = given.fed(texts(examples(tf, given.random, given.size(8, 1024), "lists")[0]))
    shared = {"serialized": records, "names": tf.constant([], tf.string), "sparse_keys": ["ids"]}
    shared.update(dense_keys=["label"], dense_defaults=[tf.constant(0, tf.int64)])
    shared.update(sparse_types=[tf.int64], dense_shapes=[[]])
    if version:
        shared.update(num_sparse=1, ragged_keys=["weights"], ragged_value_types=[tf.float32])
        shared.update(ragged_split_types=[tf.int64])
    return list(getattr(tf.raw_ops, "ParseExample" + version)(**shared))


@op_case()
def parse_single_example(tf, given):
    size = given.size(10, 100000)
    row = {"x": given.random.normal(size=size).tolist(), "ids": list(range(size))}
    spec = {"x": tf.io.FixedLenFeature([size], tf.float32), "ids": tf.io.VarLenFeature(tf.int64)}
    return tf.io.parse_single_example(given.fed(np.array(example(tf, row), object)), spec)


@op_case(of="one batch")
def parse_sequence_example(tf, given, of):
    steps = given.size(5, 2000 if of == "one" else 50)
    lists = {
        "frames": [feature(tf, given.random.normal(size=40).tolist()) for _ in range(steps)],
        "labels": [feature(tf, [step, 1]) for step in range(steps)],
    }
    record = tf.train.SequenceExample(
        context=features_of(tf, {"length": [steps]}),
        feature_lists=tf.train.FeatureLists(
            feature_list={key: tf.train.FeatureList(feature=each) for key, each in lists.items()}
        ),
    ).SerializeToString()
    context = {"length": tf.io.FixedLenFeature([], tf.int64)}
    spec = {"frames": tf.io.FixedLenSequenceFeature([40], tf.float32)}
    spec["labels"] = tf.io.VarLenFeature(tf.int64)
    if of == "one":
        fed = given.fed(np.array(record, object))
        return tf.io.parse_single_sequence_example(fed, context, spec)
    fed = given.fed(texts([record] * given.size(4, 128)))
    return tf.io.parse_sequence_example(fed, context, spec)


CSV_DEFAULTS = [[0.0]] * 8 + [[0]] * 4 + [[""]] * 3


def csv_lines(random, count):
    words = [word.decode() for word in word_list(random, 3 * count, 1000)]
    return [
        ",".join(
            [f"{x:.4f}" for x in random.normal(size=8)]
            + [str(n) for n in random.integers(0, 9999, 4)]
            + [words[row], words[count + row], f'"{words[-row]}, ""x"""']
        )
        for row in range(count)
    ]


@op_case()
def decode_csv(tf, given):
    lines = csv_lines(given.random, given.size(8, 4096))
    return tf.io.decode_csv(given.fed(texts(lines)), CSV_DEFAULTS)


@op_case(dtype="uint8 int32", order="little big")
def decode_raw(tf, given, dtype, order):
    blobs = [given.random.bytes(given.size(784, 12288)) for _ in range(given.size(4, 256))]
    return tf.io.decode_raw(given.fed(texts(blobs)), dtype, little_endian=order == "little")


@op_case(way="serialize parse", dtype="float32 string")
def tensor(tf, given, way, dtype):
    if dtype == "string":
        value = texts(word_list(given.random, given.size(64, 50000)))
    else:
        value = given.random.normal(size=given.size((30, 50), (1000, 1003))).astype(dtype)
    if way == "serialize":
        return tf.io.serialize_tensor(given.fed(value))
    serialized = evaluated(tf, tf.io.serialize_tensor(value))
    return tf.io.parse_tensor(given.fed(np.array(serialized, object)), dtype)


@op_case(way="read write list")
def file(tf, given, way):
    folder, contents = given.folder(), given.random.bytes(given.size(1000, 4000000))
    for i in range(given.size(3, 300) if way == "list" else 1):
        with open(f"{folder}/{i}.bin", "wb") as stream:
            stream.write(contents if way == "read" else b"")
    if way == "list":
        return tf.size(tf.io.matching_files(given.fed(folder + "/*.bin")))
    path = given.fed(folder + "/0.bin")
    if way == "read":
        return tf.io.read_file(path)
    return tf.io.write_file(path, given.fed(np.array(contents, object)))
