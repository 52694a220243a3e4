"""GIF and BMP files, which are written here byte by byte."""

import struct

import numpy as np
from harness import case, each

GREYS = b"".join(bytes([level] * 3 + [0]) for level in range(256))


def _bmp(width, height, bits):
    palette = GREYS if bits == 8 else b""
    pixels = bytes(range(1, (width * bits + 31) // 32 * 4 * abs(height) + 1))
    start = 54 + len(palette)
    sizes = struct.pack("<4I2i2H", start + len(pixels), 0, start, 40, width, height, 1, bits)
    return b"BM" + sizes + bytes(24) + palette + pixels


def _frame(indices, top=0, left=0, interlaced=False):
    """With 7 bits a pixel, each code is a byte as long as the table is cleared often."""
    height, width = indices.shape
    passes = [(0, 8), (4, 8), (2, 4), (1, 2)] if interlaced else [(0, 1)]
    rows = np.concatenate([indices[first::step] for first, step in passes])
    codes = b"\x80" + rows.astype("uint8").tobytes() + b"\x81"
    place = struct.pack("<4HB", left, top, width, height, 0x40 * interlaced)
    return b"," + place + bytes([7, len(codes)]) + codes + b"\0"


def _gif(height, width, *frames):
    palette = bytes(level % 251 for level in range(3 * 128))
    screen = struct.pack("<2H3B", width, height, 0x86, 0, 0)
    return b"GIF89a" + screen + palette + b"".join(frames) + b";"


RAMP = np.arange(33).reshape(11, 3)
STILL = _gif(11, 3, _frame(RAMP))
MOVIE = _gif(11, 3, _frame(RAMP), _frame(RAMP[:2, :2] + 50, 4, 1), _frame(RAMP + 9, 0, 0, True))


@each(bits=[8, 24, 32], height=[3, -3], width=[1, 4, 5])
def bitmaps(tf, bits, height, width):
    contents = _bmp(width, height, bits)
    return tf.image.decode_bmp(contents), tf.image.decode_bmp(contents, bits // 8)


def animations(tf):
    png = tf.image.encode_png(np.arange(12, dtype="uint8").reshape(2, 2, 3))
    return [tf.image.decode_gif(each) for each in (STILL, MOVIE, png)], tf.image.decode_png(STILL)


@case(nodes=False, shapes=False)
@each(dtype=["uint8", "float32"], expand=[True, False], channels=[None, 3])
def any_format(tf, dtype, expand, channels):
    png = tf.image.encode_png(np.arange(12, dtype="uint8").reshape(2, 2, 3))
    return [
        tf.image.decode_image(each, channels, tf.as_dtype(dtype), expand_animations=expand)
        for each in (STILL, MOVIE, _bmp(2, 3, 24), png)
    ]


@case(raises=True)
@each(
    fault={
        "frames": lambda image: image.decode_jpeg(MOVIE),
        "gif_channels": lambda image: image.decode_png(STILL, 1),
        "any_gif_channels": lambda image: image.decode_image(STILL, 4),
        "cut_gif": lambda image: image.decode_gif(MOVIE[:-20]),
        "no_frame": lambda image: image.decode_gif(_gif(1, 1)),
        "cut_bmp": lambda image: image.decode_bmp(_bmp(4, 3, 24)[:-1]),
        "bmp_header": lambda image: image.decode_bmp(b"BM" + bytes(9)),
        "bmp_bits": lambda image: image.decode_bmp(_bmp(2, 2, 16)),
        "bmp_channels": lambda image: image.decode_bmp(_bmp(2, 2, 24), 1),
        "no_image": lambda image: image.decode_image(b"some text"),
        "channels": lambda image: image.decode_image(STILL, 2),
    }
)
def faults(tf, fault):
    return fault(tf.image)
