"""Image, text, table and parsing kernels against naive code, at sizes that use every path."""

import base64
import colorsys
import gzip
import io
import itertools
import struct
import zlib

import numpy as np
import pytest

import suiro as tf

CHANNELS = pytest.mark.parametrize("channels", [1, 2, 3, 4, 5, 8, 19])


@pytest.fixture
def run():
    config = tf.ConfigProto(intra_op_parallelism_threads=3)
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        yield session.run


@pytest.fixture
def random():
    return np.random.default_rng(0)


def interpolated(image, ys, xs):
    top, left = np.floor(ys).astype(int), np.floor(xs).astype(int)
    bottom, right = (np.minimum(at + 1, n - 1) for at, n in zip((top, left), image.shape))
    rows = image[:, left] + (image[:, right] - image[:, left]) * (xs - left)[:, None]
    return rows[top] + (rows[bottom] - rows[top]) * (ys - top)[:, None, None]


@CHANNELS
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("size", [(1, 1), (8, 4), (128, 64)])
def test_resizing(run, random, channels, dtype, size):
    image = random.integers(0, 256, (37, 21, channels)).astype(dtype)
    ys, xs = (np.arange(new) * old / new for new, old in zip(size, image.shape))
    smooth = run(tf.image.resize_bilinear([image, image], size))
    np.testing.assert_allclose(smooth[1], interpolated(image.astype(float), ys, xs), atol=1e-4)
    nearest = run(tf.image.resize_nearest_neighbor([image, image], size))
    np.testing.assert_equal(nearest[1], image[ys.astype(int)][:, xs.astype(int)])


@CHANNELS
@pytest.mark.parametrize("method", ["bicubic", "area"])
def test_each_channel_is_resized_as_if_alone(run, random, channels, method):
    resize, images = getattr(tf.image, "resize_" + method), random.random((1, 23, 41, channels))
    together, apart = run([resize(images, [31, 13]), resize(images.swapaxes(0, 3), [31, 13])])
    np.testing.assert_equal(together, apart.swapaxes(0, 3))


@CHANNELS
@pytest.mark.parametrize("op", ["bilinear", "bicubic", "nearest_neighbor", "crop", "nearest crop"])
def test_an_images_gradient_is_the_transpose(run, random, channels, op):
    x = tf.constant(random.random((3, 30, 17, channels), np.float32))
    if op.endswith("crop"):
        boxes, owners = random.uniform(-0.2, 1.2, (20, 4)), random.integers(0, 3, 20)
        method = "bilinear" if op == "crop" else "nearest"
        y = tf.image.crop_and_resize(x, boxes, owners, [22, 25], method)
    else:
        y = getattr(tf.image, "resize_" + op)(x, [11, 40])
    weights = random.random(y.shape.as_list(), np.float32)
    x, y, (gradient,) = run([x, y, tf.gradients(y, x, weights)])
    assert np.sum(gradient * x, dtype=float) == pytest.approx(np.sum(y * weights, dtype=float))


@CHANNELS
def test_crops_of_flipped_boxes_that_leave_the_image(run, random, channels):
    image = random.random((9, 17, channels), np.float32)
    crop = run(tf.image.crop_and_resize([image], [[-0.25, 1, 1, 0]], [0], [11, 33], "bilinear", 7))
    expected = interpolated(image, np.linspace(0, 8, 9), np.linspace(16, 0, 33))
    np.testing.assert_allclose(crop[0, 2:], expected, atol=1e-6)
    assert (crop[0, :2] == 7).all()


def test_a_nearest_crop_keeps_infinities(run):
    image = np.full([1, 2, 2, 1], np.inf, np.float32)
    assert run(tf.image.crop_and_resize(image, [[0, 0, 1, 1]], [0], [3, 3], "nearest")).min() > 0


def test_colors(run, random):
    rgb = (random.integers(0, 9, (61, 67, 3)) / 8).astype(np.float32)
    hsv = np.apply_along_axis(lambda pixel: colorsys.rgb_to_hsv(*pixel.tolist()), 2, rgb)

    def changed(turn, factor):
        def pixel(hsv):
            return colorsys.hsv_to_rgb((hsv[0] + turn) % 1, min(hsv[1] * factor, 1), hsv[2])

        return np.apply_along_axis(pixel, 2, hsv)

    for tensor, expected in [
        (tf.image.rgb_to_hsv(rgb), hsv),
        (tf.image.hsv_to_rgb(hsv), rgb),
        (tf.image.adjust_hue(rgb, -0.3), changed(-0.3, 1)),
        (tf.image.adjust_saturation(rgb, 1.4), changed(0, 1.4)),
    ]:
        np.testing.assert_allclose(run(tensor), expected, atol=2e-6)


@CHANNELS
def test_contrast(run, random, channels):
    images = random.random((2, 41, 37, channels), np.float32)
    mean = images.mean((1, 2), float, keepdims=True)
    expected = (images - mean) * 1.5 + mean
    np.testing.assert_allclose(run(tf.image.adjust_contrast(images, 1.5)), expected, atol=1e-6)


def test_suppression_among_many_boxes(run, random):
    corners = random.integers(0, 64, (400, 2))
    boxes = np.hstack([corners, corners + random.integers(0, 24, (400, 2))]).astype(np.float32)
    scores, kept = random.permutation(400).astype(np.float32), []

    def overlaps(a, b):
        shared = np.prod(np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0))
        return 4 * shared > np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - shared

    for i in np.argsort(-scores):
        if len(kept) < 100 and not any(overlaps(boxes[i], boxes[k]) for k in kept):
            kept.append(i)
    assert run(tf.image.non_max_suppression(boxes, scores, 100, 0.25)).tolist() == kept


@pytest.mark.parametrize(
    ("options", "template"),
    [
        ({}, "%f"),
        ({"precision": 0}, "%.0f"),
        ({"precision": 80}, "%.80f"),
        ({"scientific": True, "width": 15}, "%15e"),
        ({"shortest": True, "precision": 3}, "%.3g"),
        ({"width": 12, "fill": "0"}, "%012f"),
    ],
)
def test_numbers_are_printed_as_printf_does(run, random, options, template):
    values = np.append(random.normal(size=500) * 10.0 ** random.integers(-9, 70, 500), [2.5, -0.0])
    assert run(tf.as_string(values, **options)).tolist() == [
        (template % x).encode() for x in values
    ]


def test_text_ops_on_many_lines(run, random):
    lines = ["".join(random.choice(list("aZé€  "), n)) for n in random.integers(1, 50, 300)]
    tokens = run(tf.strings.split(lines))
    expected = [(i, k, w.encode()) for i, s in enumerate(lines) for k, w in enumerate(s.split())]
    assert list(zip(*tokens.indices.T, tokens.values)) == expected
    assert run(tf.strings.length(lines, unit="UTF8_CHAR")).tolist() == list(map(len, lines))
    parts = run(tf.strings.substr(lines, 1, 9, unit="UTF8_CHAR"))
    assert parts.tolist() == [line[1:10].encode() for line in lines]
    assert run(tf.strings.upper(lines)).tolist() == [line.encode().upper() for line in lines]


def test_base64_of_every_short_length(run, random):
    blobs = [random.bytes(n) for n in range(40)]
    padded = list(map(base64.urlsafe_b64encode, blobs))
    bare = [text.rstrip(b"=") for text in padded]
    given = tf.constant(np.array(blobs, object))
    assert run(tf.encode_base64(given, pad=True)).tolist() == padded
    assert run(tf.encode_base64(given)).tolist() == bare
    assert run(tf.decode_base64(padded + bare)).tolist() == blobs * 2


def test_the_first_bad_string_is_the_one_reported(run):
    with pytest.raises(tf.errors.InvalidArgumentError, match="'early'"):
        run(tf.strings.to_number(["1"] * 3000 + ["early"] + ["late"] * 7000))


@pytest.mark.parametrize("dtype", ["int64", "string"])
def test_a_table_follows_a_dict(run, random, dtype):
    table, held = tf.contrib.lookup.MutableHashTable(dtype, tf.int64, -1), {}
    every = (np.arange(300) << 33).astype("S20" if dtype == "string" else dtype)
    keys, values = tf.placeholder(dtype), tf.placeholder(tf.int64)
    insert, remove, found = table.insert(keys, values), table.remove(keys), table.lookup(every)
    for _ in range(40):
        added, removed = random.choice(every, 50), random.choice(every, 70)
        numbers = random.integers(0, 1000, 50)
        run(insert, {keys: added, values: numbers})
        run(remove, {keys: removed})
        held = {k: v for k, v in [*held.items(), *zip(added, numbers)] if k not in removed}
        assert run(found).tolist() == [held.get(key, -1) for key in every]
    assert run(table.size()) == len(held)


@pytest.mark.parametrize("count", [0, 1, 2, 7, 64])
def test_searching(run, random, count):
    bounds, values = np.sort(random.integers(0, 30, (5, count))), random.integers(-1, 31, (5, 501))
    for side in ("left", "right"):
        expected = [np.searchsorted(*pair, side) for pair in zip(bounds, values)]
        np.testing.assert_equal(run(tf.searchsorted(bounds, values, side)), expected)


def test_crosses_vary_the_last_column_fastest(run):
    columns = [["a", "b"], ["c"], ["d", "e", "f"], ["g", "h"]]
    crosses = run(tf.sparse.cross([tf.constant([column]) for column in columns])).values
    assert crosses.tolist() == ["_X_".join(each).encode() for each in itertools.product(*columns)]


def field(number, payload):
    return bytes([number << 3 | 2, len(payload)]) + payload


def entry(key, feature):
    return field(1, field(1, field(1, key) + field(2, feature)))


def test_examples_are_read_as_protobuf_reads_them(run):
    one_by_one = b"\x0d" + struct.pack("<f", 1.5)
    record = b"".join(
        [
            entry(b"x", field(3, b"\x08\x09")),
            b"\x78\x01",
            entry(b"x", field(1, field(1, b"gone")) + field(2, one_by_one) + field(2, one_by_one)),
            entry(b"n", field(3, b"\x08\x07" + field(1, b"\x81\x01\x02") + b"\x10\x05")),
        ]
    )
    spec = {"x": tf.FixedLenFeature([2], tf.float32), "n": tf.FixedLenFeature([3], tf.int64)}
    parsed = run(tf.parse_single_example(record, spec))
    assert (parsed["x"].tolist(), parsed["n"].tolist()) == ([1.5, 1.5], [7, 129, 2])
    for damaged in (record[:-1], entry(b"n", field(3, field(1, b"\x01\x01\x81")))):
        with pytest.raises(tf.errors.InvalidArgumentError, match="Could not parse"):
            run(tf.parse_single_example(damaged, spec))


def test_integers_of_every_length_are_parsed(run):
    values = [sign * (2**bits - less) for bits in range(63) for less in (0, 1) for sign in (1, -1)]
    feature = tf.train.Feature(int64_list=tf.train.Int64List(value=values))
    record = tf.train.Example(features=tf.train.Features(feature={"n": feature}))
    parsed = tf.parse_example([record.SerializeToString()] * 99, {"n": tf.VarLenFeature(tf.int64)})
    assert run(parsed)["n"].values.tolist() == values * 99


def named_gzip(contents):
    packed = io.BytesIO()
    with gzip.GzipFile("a name of some length.txt", "wb", fileobj=packed) as file:
        file.write(contents)
    return packed.getvalue()


@pytest.mark.parametrize(("kind", "pack"), [("GZIP", named_gzip), ("ZLIB", zlib.compress)])
def test_compressed_files_that_were_joined(run, random, tmp_path, kind, pack):
    lines = [random.bytes(n).hex().encode() for n in [*random.integers(0, 40, 9000), 300_000, 1]]
    packed = b"".join(pack(line + b"\n") for line in lines)
    path = tmp_path / "lines"
    every = tf.data.TextLineDataset(str(path), kind).batch(10**5)
    path.write_bytes(packed)
    assert run(every.make_one_shot_iterator().get_next()).tolist() == lines
    for damaged in (packed[:-1], packed[:-30_000], packed[:-1] + b"?", packed + b"trailing" * 3):
        path.write_bytes(damaged)
        with pytest.raises(tf.errors.DataLossError, match="truncated or corrupt"):
            run(every.make_one_shot_iterator().get_next())
