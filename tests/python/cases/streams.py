"""Datasets that remember earlier elements or choose among inputs."""

from harness import case, each


def _read(tf, dataset):
    following, elements = dataset.make_one_shot_iterator().get_next(), []
    with tf.Session() as session:
        try:
            while True:
                elements.append(session.run(following))
        except tf.errors.OutOfRangeError:
            return elements, dataset.output_shapes


@case(nodes=False)
@each(form=[(3,), (3, 1), (2, 5), (3, 1, 2)], drops=[False, True])
def windows(tf, form, drops):
    windows = tf.data.Dataset.range(7).window(*form, drop_remainder=drops)
    return _read(tf, windows.flat_map(lambda window: window.batch(9)))


@case(nodes=False)
def windows_of_nests(tf):
    rows = tf.data.Dataset.from_tensor_slices(([1, 2, 3], {"a": [[1.0], [2.0], [3.0]]}))
    joined = rows.window(2, 1).flat_map(lambda x, y: tf.data.Dataset.zip((x, y["a"])).batch(2))
    sliding = rows.apply(tf.contrib.data.sliding_window_batch(2))
    return _read(tf, joined), _read(tf, sliding)


@case(nodes=False)
def scans(tf):
    scan, numbers = tf.data.experimental.scan, tf.data.Dataset.range(4)
    pairs = numbers.apply(scan((0, 1), lambda s, x: ((s[1], s[0] + s[1]), {"x": x, "s": s[1]})))
    start = tf.zeros([0], tf.int64)
    growing = numbers.apply(scan(start, lambda s, x: (tf.concat([s, [x]], 0), s)))
    return _read(tf, pairs), _read(tf, growing)


@case(raises=True)
def scan_that_changes_type(tf):
    return tf.data.Dataset.range(4).apply(tf.data.experimental.scan(0, lambda s, x: (x, x)))


@case(nodes=False)
@each(count=[0, 5])
def reduce(tf, count):
    scale = tf.constant(0.5)
    pairs = tf.data.Dataset.range(count).map(lambda x: (x, tf.to_float(x)))
    return pairs.reduce((0, 1.0), lambda s, x: (s[0] + 1, s[1] + scale * x[1]))


@case(nodes=False, raises="maybe")
@each(count=[0, 1, 2])
def single_element(tf, count):
    return tf.data.experimental.get_single_element(tf.data.Dataset.range(count).batch(1))


@case(nodes=False)
def take_while(tf):
    numbers = tf.data.Dataset.from_tensor_slices([1, 2, 5, 1])
    return _read(tf, numbers.apply(tf.data.experimental.take_while(lambda x: x < 3)))


def _sources(tf):
    return [tf.data.Dataset.range(10 * n, 10 * n + size) for n, size in enumerate([2, 6, 4])]


@case(nodes=False)
def choices(tf):
    order = tf.data.Dataset.range(3).repeat()
    return _read(tf, tf.data.experimental.choose_from_datasets(_sources(tf), order))


@case(nodes=False)
@each(weights=[None, [0.2, 0.7, 0.1]])
def samples(tf, weights):
    tf.set_random_seed(3)
    return _read(tf, tf.data.experimental.sample_from_datasets(_sources(tf), weights, seed=7))
