"""What TensorFlow's parsers accept, and how constants are written."""

import struct

import numpy as np
from harness import case, each

PIXELS = np.random.RandomState(0).randint(0, 256, (48, 56, 3)).astype("uint8")


def _value(tf, tensor):
    with tf.Session() as session:
        return session.run(tensor)


@each(dtype=["float32", "float64"])
def real_numbers(tf, dtype):
    texts = [" ", "+1", " 1 ", "\t1\n", "0x10", "-0x10", "1e999", "1e-999", "+inf", "1.", "+.5"]
    parsed = tf.decode_csv(texts[:3] + texts[4:], [tf.constant([9], dtype)])
    return tf.string_to_number(texts, tf.as_dtype(dtype)), parsed


@case(raises=True)
@each(text={"empty": "", "signs": "+-1", "comma": "1,5", "two": "1 2", "exponent": "1e"})
def no_number(tf, text):
    return tf.string_to_number(text)


@case(raises="maybe")
@each(
    line={
        "quote_after": '1,2,a 5" nail',
        "open_after": '1,2,"3',
        "quote_before": 'a"b,2,3',
        "blank": "1, ,3",
    }
)
def selected_columns(tf, line):
    return tf.decode_csv(line, [[0]], select_cols=[1])


@case(nodes=False)
def example_keys(tf):
    def record(**values):
        feature = {k: tf.train.Feature(int64_list={"value": [v]}) for k, v in values.items()}
        return tf.train.Example(features={"feature": feature}).SerializeToString()

    latin = record(z=5, cafe=2, a=1).replace(b"cafe", b"caf\xe9")
    wanted = {key: tf.FixedLenFeature([], tf.int64, -1) for key in "amz"}
    return tf.parse_example([latin, latin + record(a=7), b""], wanted)


@each(
    chunks={
        "unpadded": b"LIST\3\0\0\0abc" + b"data\2\0\0\0\0\x40",
        "cut_after_data": b"data\2\0\0\0\0\x40" + b"LIST\x30\0\0\0a",
        "odd_data": b"data\3\0\0\0\0\x40",
    }
)
def wav_chunks(tf, chunks):
    body = b"WAVEfmt " + struct.pack("<IHHIIHH", 16, 1, 1, 8000, 16000, 2, 16) + chunks
    return tf.audio.decode_wav(b"RIFF" + struct.pack("<I", len(body)) + body)[0]


@each(
    window={"block": [16, 16, 16, 16], "inner": [5, 19, 20, 13], "corner": [41, 47, 7, 9]},
    channels=[0, 1],
)
def jpeg_window(tf, window, channels):
    return tf.image.decode_and_crop_jpeg(tf.image.encode_jpeg(PIXELS), window, channels)


@case(raises=True)
@each(window={"empty": [0, 0, 0, 4], "before": [-1, 0, 4, 4], "beyond": [0, 53, 4, 4]})
def jpeg_window_outside(tf, window):
    return tf.image.decode_and_crop_jpeg(tf.image.encode_jpeg(PIXELS), window)


@case(raises="maybe")
@each(recover=[False, True], fraction=[0.5, 0.9, 1.0])
def cut_jpeg(tf, recover, fraction):
    cut = _value(tf, tf.image.encode_jpeg(PIXELS))[:-200]
    image = tf.image.decode_jpeg(cut, try_recover_truncated=recover, acceptable_fraction=fraction)
    # The missing blocks are noise in TensorFlow, and grey in suiro.
    return tf.shape(image), image[:, :30] if recover else image


def jpeg_metadata(tf):
    return _value(tf, tf.image.encode_jpeg(PIXELS, xmp_metadata="about"))[:60]


def stored_constants(tf):
    constants = tf.constant([8, 8]), tf.constant(8, shape=[2]), tf.constant([8]), tf.zeros([3])
    stored = [each.op.node_def.attr["value"].tensor.SerializeToString() for each in constants]
    return stored, [tf.serialize_tensor(each) for each in constants]
