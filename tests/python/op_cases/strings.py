"""Converting, cutting, joining, matching and hashing text."""

import base64

import numpy as np

from op_cases.declare import op_case


def texts(values):
    return np.array([each if isinstance(each, bytes) else each.encode() for each in values], object)


def word_list(random, count, different=20000):
    letters = random.integers(97, 123, (different, 12), np.uint8)
    known = [row[:n].tobytes() for row, n in zip(letters, random.integers(2, 13, different))]
    return [known[i] for i in random.integers(0, different, count)]


def line_list(random, count):
    every = word_list(random, 20 * count)
    return [b" ".join(every[at : at + random.integers(5, 21)]) for at in range(0, len(every), 20)]


def words(given):
    return given.fed(texts(word_list(given.random, given.size(64, 50000))))


def lines(given):
    return given.fed(texts(line_list(given.random, given.size(8, 5000))))


@op_case(dtype="float32 float64 int32 int64 bool")
def as_string(tf, given, dtype):
    return tf.as_string(given.normal([given.size(64, 50000)], dtype))


@op_case(style={"scientific": {"scientific": True}, "padded": {"width": 9, "precision": 2}})
def as_styled_string(tf, given, style):
    return tf.as_string(given.normal([given.size(64, 50000)]), **style)


@op_case(dtype="float32 float64 int32 int64")
def to_number(tf, given, dtype):
    numbers = (given.random.normal(size=given.size(64, 50000)) * 1000).astype(dtype)
    return tf.strings.to_number(given.fed(texts(map(str, numbers))), dtype)


@op_case(op="to_hash_bucket to_hash_bucket_fast")
def hash_(tf, given, op):
    return getattr(tf.strings, op)(words(given), 100003)


@op_case(op="strip lower upper length")
def each_line(tf, given, op):
    return getattr(tf.strings, op)(lines(given))


@op_case(unit="BYTE UTF8_CHAR")
def substr(tf, given, unit):
    x = lines(given)
    return tf.strings.substr(x, 3, 12, unit=unit), tf.strings.length(x, unit=unit)


@op_case(by="characters separator spaces")
def split(tf, given, by):
    if by == "characters":
        return tf.raw_ops.StringSplit(input=lines(given), delimiter=" ,")
    return tf.raw_ops.StringSplitV2(input=lines(given), sep=" " if by == "separator" else "")


@op_case()
def join(tf, given):
    return tf.strings.join([words(given), words(given), "x"], "_")


@op_case(axis=[0, 1])
def reduce_join(tf, given, axis):
    return tf.strings.reduce_join(tf.reshape(words(given), [-1, 16]), axis, separator=" ")


@op_case()
def ngrams(tf, given):
    x = words(given)
    return tf.raw_ops.StringNGrams(
        data=x,
        data_splits=np.arange(0, x.shape.as_list()[0] + 1, 16),
        separator=" ",
        ngram_widths=[2, 3],
        left_pad="<",
        right_pad=">",
        pad_width=-1,
        preserve_short_sequences=False,
    )


@op_case(pattern="constant fed")
def regex_match(tf, given, pattern):
    text = r"[a-m]\w* .*[aeiou]{2}.*"
    return tf.strings.regex_full_match(lines(given), given.fed(text) if pattern == "fed" else text)


@op_case(pattern="constant fed")
def regex_replace(tf, given, pattern):
    text = r"([aeiou]) "
    pattern = given.fed(text) if pattern == "fed" else text
    return tf.strings.regex_replace(lines(given), pattern, r"\1, ")


@op_case(way="encode decode")
def base64_(tf, given, way):
    blobs = [given.random.bytes(given.size(60, 30000)) for _ in range(given.size(4, 64))]
    if way == "encode":
        return tf.io.encode_base64(given.fed(texts(blobs)))
    return tf.io.decode_base64(given.fed(texts(map(base64.urlsafe_b64encode, blobs))))


@op_case()
def format_(tf, given):
    return tf.strings.format("x = {}", given.normal(given.size((3, 4), (100, 100))), summarize=-1)
