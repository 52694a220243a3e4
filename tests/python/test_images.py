"""GIF and BMP files as Pillow writes and reads them, where TensorFlow 1.14 fails or is wrong."""

import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

import suiro as tf

NOISE = np.random.default_rng(0).integers(0, 256, [37, 23, 4], np.uint8)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def decoded(decode, *arguments):
    with tf.Graph().as_default(), tf.Session() as session:
        return session.run(decode(*arguments))


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("wanted", ["RGB", "RGBA"])
def test_a_bitmap_has_its_palette_applied_and_the_channels_asked_for(mode, wanted):
    image = Image.fromarray(NOISE)
    image = image if mode == "RGBA" else image.convert("RGB").convert(mode)
    for decode in (tf.image.decode_bmp, tf.image.decode_image, tf.image.decode_jpeg):
        pixels = decoded(decode, saved(image, "BMP"), len(wanted))
        np.testing.assert_array_equal(pixels, image.convert(wanted))


def test_an_optimised_animation_is_drawn_frame_over_frame():
    frames = [NOISE[..., :3] // 64 * 64]
    for step in range(3):
        frames.append(frames[-1].copy())
        frames[-1][step :: 7 + step, 5:20:3] = 64 * step
    first, *rest = map(Image.fromarray, frames)
    contents = saved(first, "GIF", save_all=True, append_images=rest, optimize=True)
    expected = [
        each.convert("RGB") for each in ImageSequence.Iterator(Image.open(io.BytesIO(contents)))
    ]
    np.testing.assert_array_equal(decoded(tf.image.decode_gif, contents), np.stack(expected))


@pytest.mark.parametrize("kind", ["GIF", "BMP"])
def test_a_file_that_is_cut_anywhere_is_refused(kind):
    contents = saved(Image.fromarray(NOISE[:4, :4, :3]), kind)
    with tf.Graph().as_default(), tf.Session() as session:
        given = tf.placeholder(tf.string, [])
        image = tf.image.decode_image(given)
        for length in range(len(contents)):
            with pytest.raises(tf.errors.InvalidArgumentError, match=kind):
                session.run(image, {given: contents[:length]})


def test_a_jpeg_in_inks_has_four_channels_and_decodes_to_three():
    contents = saved(Image.fromarray(NOISE[..., :3]).convert("CMYK"), "JPEG")
    assert decoded(tf.image.extract_jpeg_shape, contents).tolist() == [37, 23, 4]
    window = decoded(tf.image.decode_and_crop_jpeg, contents, [3, 9, 20, 5])
    np.testing.assert_array_equal(window, decoded(tf.image.decode_jpeg, contents)[3:23, 9:14])


def test_a_window_is_also_cut_from_another_format():
    contents = saved(Image.fromarray(NOISE), "PNG")
    window = decoded(tf.image.decode_and_crop_jpeg, contents, [3, 9, 20, 5])
    np.testing.assert_array_equal(window, NOISE[3:23, 9:14])
