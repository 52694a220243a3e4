"""tf.keras.preprocessing's texts and sequences, and tf.keras.utils's arrays."""

import json
import random

import numpy as np
from harness import case, each

TEXTS = ["The cat sat on the mat.", "The dog sat; the DOG-house stood", "", "cat, dog & naïve bird"]


@case(nodes=False)
@each(
    options={
        "plain": {},
        "few": {"num_words": 5, "oov_token": "?"},
        "characters": {"char_level": True},
        "cut": {"num_words": 4, "lower": False},
    }
)
def tokenizer(tf, options):
    words = tf.keras.preprocessing.text.Tokenizer(**options)
    words.fit_on_texts(TEXTS[:2])
    words.fit_on_texts([TEXTS[3], ["Listed", "cat"]])
    numbers = words.texts_to_sequences([*TEXTS, "a new cat"])
    matrices = [words.texts_to_matrix(TEXTS, mode) for mode in ("binary", "count", "freq", "tfidf")]
    config = words.get_config()
    tables = [json.loads(config[name]) for name in ("word_counts", "word_docs", "index_docs")]
    texts = words.sequences_to_texts([*numbers, [99, 4]])
    return json.dumps([numbers, texts, words.word_index, tables], sort_keys=True), matrices


@case(nodes=False)
def hashed_words(tf):
    text = tf.keras.preprocessing.text
    return text.hashing_trick(TEXTS[1], 50, "md5"), text.text_to_word_sequence("a--b!c", split="--")


@case(nodes=False)
@each(padding=["pre", "post"], truncating=["pre", "post"])
def pad_sequences(tf, padding, truncating):
    pad = tf.keras.preprocessing.sequence.pad_sequences
    return [
        pad([[1], [], [1, 2, 3]], None, "int32", padding, truncating),
        pad([[], [[1, 2]], [[1, 2], [3, 4], [5, 6]]], 2, "float32", padding, truncating, -1),
    ]


@case(raises=True)
@each(sequences={"flat": [1, 2], "uneven": [[[1]], [[1, 2]]]})
def cannot_pad(tf, sequences):
    return tf.keras.preprocessing.sequence.pad_sequences(sequences)


@case(nodes=False)
def skipgrams(tf):
    sequence = tf.keras.preprocessing.sequence
    random.seed(1)
    table = sequence.make_sampling_table(9, 0.02)
    pairs, labels = sequence.skipgrams([3, 0, 8, 1, 5, 7], 9, 2, 1.5, True, True, table)
    return table, np.array(pairs), np.array(labels)


@case(nodes=False)
@each(
    options={
        "plain": {},
        "strided": {"sampling_rate": 2, "stride": 3, "reverse": True},
        "part": {"start_index": 2, "end_index": 11, "shuffle": True},
    }
)
def time_series(tf, options):
    np.random.seed(0)
    data = np.arange(30).reshape(15, 2)
    windows = tf.keras.preprocessing.sequence.TimeseriesGenerator(
        data, data[:, 0], 4, batch_size=3, **options
    )
    return list(windows), windows.get_config()


@case(nodes=False)
def arrays(tf):
    utils = tf.keras.utils
    vectors = [utils.to_categorical(y) for y in (2, [1, 0], [[2], [0]], [[0, 1], [1, 3]])]
    return vectors, utils.normalize(np.array([[3.0, 4.0], [0.0, 0.0]]))
