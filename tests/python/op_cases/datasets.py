"""Whole passes over datasets. Each case runs one, in batches, and gives the last."""

import gzip

import numpy as np

from op_cases.declare import ONE_CORE, TF2, task
from op_cases.images import evaluated, photograph
from op_cases.parsing import CSV_DEFAULTS, csv_lines, examples
from op_cases.strings import line_list

AUTOTUNE = -1


def one_pass(tf, given, dataset):
    iterator = tf.data.make_initializable_iterator(dataset)
    element, session = iterator.get_next(), given.session()

    def step():
        session.run(iterator.initializer, given.feeds)
        last = None
        try:
            while True:
                last = session.run(element)
        except tf.errors.OutOfRangeError:
            return last

    return step


def record_files(tf, given, records, count=4, compression=""):
    folder = given.folder()
    paths = [f"{folder}/{i}.tfrecord" for i in range(count)]
    for i, path in enumerate(paths):
        with tf.io.TFRecordWriter(path, compression) as writer:
            for record in records[i::count]:
                writer.write(record)
    return paths


def plain_file(given, contents):
    path = given.folder() + "/data"
    with open(path, "wb") as file:
        file.write(contents)
    return path


def stages(tf, given):
    data, more = tf.data.Dataset, tf.data.experimental

    def lengths(numbers):
        return numbers.map(lambda i: tf.range(i % 40))

    return {
        "batch": lambda d: d,
        "map": lambda d: d.map(lambda i: i * 2 + 1),
        "parallel_map": lambda d: d.map(lambda i: i * 2 + 1, AUTOTUNE),
        "filter": lambda d: d.filter(lambda i: i % 3 > 0),
        "shuffle": lambda d: d.shuffle(1000, 1, False),
        "shuffle_and_repeat": lambda d: d.shuffle(1000, 1).repeat(2).map(lambda i: i * 0),
        "cut": lambda d: d.repeat(4).skip(9).shard(2, 0).take(10**9).concatenate(d),
        "zip": lambda d: data.zip((d, d)),
        "cache": lambda d: d.cache().repeat(2),
        "file_cache": lambda d: d.cache(given.folder() + "/cache"),
        "prefetch": lambda d: d.prefetch(256),
        "unbatch": lambda d: d.batch(50).apply(more.unbatch()),
        "ignore_errors": lambda d: d.apply(more.ignore_errors()),
        "flat_map": lambda d: d.batch(20).flat_map(data.from_tensor_slices),
        "interleave": lambda d: d.batch(20).interleave(data.from_tensor_slices, 4),
        "parallel_interleave": lambda d: d.batch(20).interleave(data.from_tensor_slices, 4, 1, 4),
        "window": lambda d: d.window(8, 4, 1, True).flat_map(lambda window: window.batch(8)),
        "scan": lambda d: d.apply(more.scan(np.int64(0), lambda total, i: (total + i, total))),
        "take_while": lambda d: d.apply(more.take_while(lambda i: i >= 0)),
        "sample": lambda d: more.sample_from_datasets([d, d], seed=1).map(lambda i: i * 0),
        "padded_batch": lambda d: lengths(d).padded_batch(32, [40], drop_remainder=True),
        "bucket": lambda d: lengths(d).apply(
            more.bucket_by_sequence_length(tf.size, [10, 20], [16] * 3, [40], drop_remainder=True)
        ),
    }


@task(
    stage="batch map parallel_map filter shuffle shuffle_and_repeat cut zip cache file_cache "
    "prefetch unbatch ignore_errors flat_map interleave parallel_interleave window scan take_while "
    "sample padded_batch bucket"
)
def numbers(tf, given, stage):
    source = tf.data.Dataset.range(given.size(130, 1500))
    return one_pass(tf, given, stages(tf, given)[stage](source).batch(128))


@task()
def arrays(tf, given):
    rows = given.size(100, 4000)
    source = given.normal([rows, 784]), given.integers([rows], 10)
    dataset = tf.data.Dataset.from_tensor_slices(source).shuffle(rows, 1, False)
    return one_pass(tf, given, dataset.batch(64))


@task()
def whole(tf, given):
    source = tf.data.Dataset.range(given.size(100, 4000))
    only = tf.data.experimental.get_single_element(tf.data.Dataset.from_tensors(1))
    results, session = [source.reduce(np.int64(0), tf.add), only], given.session()
    return lambda: session.run(results)


@task()
def generator(tf, given):
    rows = np.ones([given.size(10, 200), 100], np.float32)
    dataset = tf.data.Dataset.from_generator(lambda: iter(rows), tf.float32, [100])
    return one_pass(tf, given, dataset.batch(32))


@task(compression=["", "GZIP"], reads=[None, 4])
def records(tf, given, compression, reads):
    found = examples(tf, given.random, given.size(40, 2000), "vectors")[0]
    paths = record_files(tf, given, found, compression=compression)
    dataset = tf.data.TFRecordDataset(paths, compression, num_parallel_reads=reads)
    return one_pass(tf, given, dataset.batch(128).map(tf.strings.length))


@task(parse="each batches", calls=[None, AUTOTUNE])
def examples_(tf, given, parse, calls):
    found, spec = examples(tf, given.random, given.size(40, 2000), "columns")
    dataset = tf.data.TFRecordDataset(record_files(tf, given, found))
    if parse == "each":
        dataset = dataset.map(lambda x: tf.io.parse_single_example(x, spec), calls).batch(128)
    else:
        dataset = dataset.batch(128).map(lambda x: tf.io.parse_example(x, spec), calls)
    return one_pass(tf, given, dataset)


@task(compression=["", "GZIP"])
def lines(tf, given, compression):
    text = b"\n".join(line_list(given.random, given.size(100, 10000)))
    path = plain_file(given, gzip.compress(text) if compression else text)
    return one_pass(tf, given, tf.data.TextLineDataset(path, compression).batch(128))


@task(by="dataset decode_csv")
def csv(tf, given, by):
    path = plain_file(given, "\n".join(csv_lines(given.random, given.size(50, 2000))).encode())
    if by == "dataset":
        rows = tf.data.experimental.CsvDataset(path, CSV_DEFAULTS)
    else:
        rows = tf.data.TextLineDataset(path).map(lambda x: tf.io.decode_csv(x, CSV_DEFAULTS))
    return one_pass(tf, given, rows.batch(128))


@task(tolerance=0.05, calls=[None, AUTOTUNE])
def small_images(tf, given, calls):
    def augmented(record):
        image = tf.transpose(tf.reshape(tf.io.decode_raw(record, tf.uint8)[1:], [3, 32, 32]))
        padded = tf.image.resize_with_crop_or_pad(tf.cast(image, tf.float32), 40, 40)
        flipped = tf.image.random_flip_left_right(tf.image.random_crop(padded, [32, 32, 3]))
        return tf.image.per_image_standardization(flipped)

    path = plain_file(given, given.random.bytes(3073 * given.size(8, 512)))
    dataset = tf.data.FixedLengthRecordDataset(path, 3073)
    return one_pass(tf, given, dataset.map(augmented, calls).batch(128))


@task(tolerance=0.2, peers=(TF2, ONE_CORE), draws="seeded unseeded")
def jpegs(tf, given, draws):
    def augmented(contents):
        image = tf.image.decode_jpeg(contents, 3)
        begin, size, _ = tf.image.sample_distorted_bounding_box(
            tf.shape(image), tf.zeros([1, 0, 4]), use_image_if_no_bounding_boxes=True
        )
        crop = tf.image.convert_image_dtype(tf.slice(image, begin, size), tf.float32)
        crop.set_shape([None, None, 3])
        image = tf.image.random_flip_left_right(tf.image.resize(crop, [side, side]))
        image = tf.image.random_saturation(tf.image.random_brightness(image, 0.125), 0.5, 1.5)
        return tf.clip_by_value(image, 0, 1)

    tf.set_random_seed(1 if draws == "seeded" else None)
    side, least = given.size((24, 30), (224, 300))
    sizes = given.random.integers(least, least * 5 // 3, (8, 2))
    photographs = [photograph(given.random, *size) for size in sizes]
    files = evaluated(tf, [tf.image.encode_jpeg(each, quality=90) for each in photographs])
    dataset = tf.data.TFRecordDataset(record_files(tf, given, files * given.size(1, 8)))
    return one_pass(tf, given, dataset.map(augmented, AUTOTUNE).batch(16).prefetch(1))
