"""Feature columns, and the sparse ops under them."""

import tempfile

import numpy as np
from harness import case, each, sample


def _sparse(tf, rows, dtype):
    places = [[i, j] for i, row in enumerate(rows) for j in range(len(row))]
    values = tf.constant([value for row in rows for value in row], dtype)
    return tf.SparseTensor(places, values, [len(rows), max(map(len, rows))])


def _features(tf):
    return {
        "age": tf.placeholder_with_default([18.0, 30.0, np.nan, -4.0], [None]),
        "size": tf.constant([[1, 5], [2, 2], [0, 9], [3, 3]]),
        "city": tf.constant(["york", "", "bath", "hull"]),
        "tags": _sparse(tf, [["a", "b", "a"], [], ["z"], ["b"]], tf.string),
        "shares": _sparse(tf, [[0.5, 2, 1], [], [3], [-1]], tf.float32),
        "ids": tf.constant([[0, 2], [-1, -1], [7, 1], [1, -1]], tf.int64),
    }


def _table(shape, dtype=None, partition_info=None):
    return sample(shape)


def _categorical(fc):
    tags = fc.categorical_column_with_vocabulary_list("tags", ["a", "b"], num_oov_buckets=3)
    city = fc.categorical_column_with_vocabulary_list("city", ["bath", "york"])
    buckets = fc.bucketized_column(fc.numeric_column("size", 2), [2, 5])
    return {
        "hashed": fc.categorical_column_with_hash_bucket("city", 7),
        "hashed_ints": fc.categorical_column_with_hash_bucket("ids", 5, dtype=_int64(fc)),
        "identity": fc.categorical_column_with_identity("ids", 3, default_value=2),
        "unknown_dropped": city,
        "unknown_hashed": tags,
        "listed_ints": fc.categorical_column_with_vocabulary_list("ids", [7, 0], default_value=1),
        "weighted": fc.weighted_categorical_column(tags, "shares"),
        "buckets": buckets,
        "crossed": fc.crossed_column(["tags", city, fc.crossed_column([buckets, "ids"], 9)], 11),
    }


def _int64(fc):
    return fc.categorical_column_with_identity("ids", 1).parse_example_spec["ids"].dtype


def _run(tf, fetches):
    with tf.Session() as session:
        session.run([tf.global_variables_initializer(), tf.tables_initializer()])
        return session.run(fetches)


_KINDS = "hashed hashed_ints identity unknown_dropped unknown_hashed listed_ints"


@case(nodes=False)
@each(kind=[*_KINDS.split(), "weighted", "buckets", "crossed"])
def categorical(tf, kind):
    fc = tf.feature_column
    column = _categorical(fc)[kind]
    dense = [fc.indicator_column(column), fc.embedding_column(column, 2, "sqrtn", _table)]
    layer = fc.input_layer(_features(tf), dense)
    linear = fc.linear_model(_features(tf), [column], 2)
    weights = tf.trainable_variables()
    gradients = tf.gradients(tf.reduce_sum(layer**2) + tf.reduce_sum(linear), weights)
    values = _run(tf, [layer, linear, [tf.convert_to_tensor(each) for each in gradients]])
    return values, layer.shape[1:], [each.name for each in tf.model_variables()], column.name


@case(nodes=False)
def numeric_and_shared(tf):
    fc = tf.feature_column
    age = fc.numeric_column("age", normalizer_fn=lambda x: x / 2)
    lists = [fc.categorical_column_with_hash_bucket(key, 4) for key in ("tags", "city")]
    shared = fc.shared_embedding_columns(lists, 2, initializer=_table, max_norm=1.0)
    columns = [fc.numeric_column("size", [2]), age, fc.bucketized_column(age, [0, 9]), *shared]
    owned, outputs = {}, {}
    layer = fc.input_layer(_features(tf), columns, None, True, owned, outputs)
    names = {column.name: [each.name for each in owned[column]] for column in columns}
    return _run(tf, [layer, outputs[age]]), names


@case(nodes=False)
def parsed_and_from_a_file(tf):
    fc = tf.feature_column
    example = tf.train.Example()
    example.features.feature["word"].bytes_list.value.extend([b"b", b"q"])
    with tempfile.NamedTemporaryFile("w") as file:
        print("a\nb", file=file, flush=True)
        word = fc.categorical_column_with_vocabulary_file("word", file.name, num_oov_buckets=1)
        columns = [fc.indicator_column(word), fc.numeric_column("x", (2,), 1.5)]
        records = tf.data.Dataset.from_tensor_slices([example.SerializeToString(), b"", b""])
        spec = fc.make_parse_example_spec(columns)
        batches = records.map(lambda record: tf.parse_single_example(record, spec)).batch(2)
        return _run(tf, fc.input_layer(batches.make_one_shot_iterator().get_next(), columns))


@case(raises=True)
@each(
    make={
        "ids_as_numbers": lambda fc: fc.categorical_column_with_hash_bucket("city", 3),
        "absent": lambda fc: fc.numeric_column("height"),
        "sparse_numbers": lambda fc: fc.numeric_column("shares"),
        "twice": lambda fc: [fc.numeric_column("age"), fc.numeric_column("age", 2)],
        "none": lambda fc: [],
        "wrong_type": lambda fc: fc.indicator_column(
            fc.categorical_column_with_identity("city", 3)
        ),
        "out_of_range": lambda fc: fc.indicator_column(
            fc.categorical_column_with_identity("ids", 3)
        ),
        "falling": lambda fc: fc.bucketized_column(fc.numeric_column("age"), [2, 1]),
        "repeated_word": lambda fc: fc.categorical_column_with_vocabulary_list("city", ["a", "a"]),
        "one_key": lambda fc: fc.crossed_column(["city"], 3),
        "bad_default": lambda fc: fc.numeric_column("age", 2, [1.0]),
    }
)
def mistakes(tf, make):
    return _run(tf, tf.feature_column.input_layer(_features(tf), make(tf.feature_column)))


def _parts(sparse):
    return sparse.indices, sparse.values, sparse.dense_shape


@case(nodes=False, shapes=False)
def crosses(tf):
    given = _features(tf)
    columns = [given["size"], given["tags"], tf.expand_dims(given["city"], 1)]
    crossed = [
        tf.sparse.cross(columns),
        tf.sparse.cross_hashed(columns),
        tf.sparse.cross(columns[:1]),
    ]
    return list(map(_parts, [*crossed, tf.sparse.cross_hashed(columns, 10, 3)]))


@case(nodes=False, shapes=False)
def rearranged(tf):
    ids = _sparse(tf, [[3, 0, 1], [], [2]], tf.int64)
    values = _sparse(tf, [[1, 2, 3], [], [4]], tf.float32)
    results = [
        tf.sparse_merge(ids, values, 5),
        tf.sparse_reset_shape(values, [4, 3]),
        tf.sparse_reset_shape(tf.sparse_slice(values, [1, 0], [2, 3])),
        *tf.sparse_split(sp_input=values, num_split=2, axis=1),
        tf.sparse.expand_dims(values, 1),
        tf.sparse.expand_dims(values),
        tf.sparse.eye(2, 3),
    ]
    return list(map(_parts, results))


@case(nodes=False, shapes=False)
@each(combiner=["sum", "mean"], default_id=[None, 2])
def safe_lookup(tf, combiner, default_id):
    ids = _sparse(tf, [[3, -1, 1], [], [2], [-1]], tf.int64)
    weights = _sparse(tf, [[1, 2, 3], [], [-4], [1]], tf.float32)
    shards = [tf.constant(sample([3, 2])), tf.constant(sample([2, 2], seed=1))]
    return tf.nn.safe_embedding_lookup_sparse(shards, ids, weights, combiner, default_id)


@case(nodes=False, shapes=False, runs=2)
def sparse_datasets(tf):
    rows = tf.data.Dataset.from_tensor_slices((_features(tf)["tags"], {"n": [1, 2, 3, 4]}))
    tags, numbers = rows.batch(3).make_one_shot_iterator().get_next()
    again = rows.batch(3).apply(tf.data.experimental.unbatch()).make_one_shot_iterator()
    return _parts(tags), numbers, _parts(again.get_next()[0])


@case(nodes=False)
def csv_files(tf):
    with tempfile.NamedTemporaryFile("w") as file:
        print('n,x,big,word\n1,2.5,1,"a,b"\n,3,5000000000,\n4,,2,c', file=file, flush=True)
        make = tf.data.experimental.make_csv_dataset
        datasets = [
            make(file.name, 2, label_name="n", shuffle=False, num_epochs=1),
            make(
                file.name,
                4,
                column_defaults=[[9], ["?"]],
                select_columns=["word", "n"],
                shuffle=False,
            ),
            tf.data.experimental.CsvDataset(file.name, [tf.float32], header=True, select_cols=[2]),
        ]
        return _run(tf, [each.make_one_shot_iterator().get_next() for each in datasets])
