"""Images, blocks of pixels, and windows in other than two dimensions."""

import numpy as np
from harness import Fed, case, each, sample

PIXELS = (np.arange(9 * 12 * 3).reshape(9, 12, 3) * 37 % 251).astype(np.uint8)
MODES = {"plain": {}, "aligned": {"align_corners": True}, "centred": {"half_pixel_centers": True}}


def _images(tf, *shape):
    return tf.constant(sample(list(shape or (2, 5, 6, 3)), "float32"))


def _with_gradients(tf, y, *xs):
    return [y, tf.gradients(tf.sin(y), list(xs))]


@each(method=["bilinear", "nearest_neighbor", "bicubic"], mode=MODES)
def resize(tf, method, mode):
    x = _images(tf)
    return _with_gradients(tf, getattr(tf.image, "resize_" + method)(x, [8, 4], **mode), x)


@each(method=[0, 1, 2, 3], size={"other": [4, 17], "same": [9, 12]})
def resize_images(tf, method, size):
    return tf.image.resize_images(PIXELS, size, method)


@case(nodes=False, shapes=False)
@each(known=[True, False])
def geometry(tf, known):
    x, image = tf.placeholder(tf.uint8, PIXELS.shape if known else [None, None, 3]), tf.image
    results = [
        image.resize_image_with_crop_or_pad(x, 4, 15),
        image.resize_image_with_pad(x, 7, 7),
        image.resize_images(x, [6, 6], preserve_aspect_ratio=True),
        image.central_crop(x, 0.5),
        image.flip_left_right(x),
        image.flip_up_down(x[None]),
        image.random_flip_left_right(x, seed=1),
        image.random_flip_up_down(tf.cast(tf.stack([x] * 3), tf.float32), seed=2),
        [image.rot90(x, k) for k in range(4)],
        image.rot90(x, tf.placeholder_with_default(-1, [])),
    ]
    return Fed(results, {x: PIXELS})


@case(nodes=False, tolerance=1e-4)
def colors(tf):
    image = tf.image
    x = image.convert_image_dtype(PIXELS, tf.float32)
    return [
        [image.convert_image_dtype(x, tf.uint8), image.convert_image_dtype(PIXELS, tf.uint16)],
        [image.rgb_to_hsv(x), image.hsv_to_rgb(x), image.rgb_to_grayscale(x)],
        [image.adjust_hue(x, -0.3), image.adjust_saturation(x, 1.4), image.adjust_gamma(x, 2.0)],
        [image.random_contrast(x, 0.2, 1.8, seed=1), image.random_brightness(PIXELS, 0.3, seed=2)],
        [image.per_image_standardization(PIXELS), image.grayscale_to_rgb(x[..., :1])],
        [image.total_variation(x), image.psnr(x, x * x, 1.0)],
    ]


@case(shapes=False, nodes=False)
def files(tf):
    jpeg, png = tf.image.encode_jpeg(PIXELS), tf.image.encode_png(PIXELS)
    return [
        tf.image.decode_jpeg(jpeg, dct_method="INTEGER_ACCURATE"),
        tf.image.decode_jpeg(jpeg, channels=1, ratio=2),
        tf.image.decode_png(png),
        tf.image.decode_jpeg(png),
        tf.image.decode_image(png, dtype=tf.float32),
    ]


@case(raises=True)
@each(length=[0, 3, 200, 700])
def cut_jpeg(tf, length):
    return tf.image.decode_jpeg(tf.substr(tf.image.encode_jpeg(PIXELS), 0, length))


@each(method=["bilinear", "nearest"])
def crop_and_resize(tf, method):
    x, boxes = _images(tf), tf.constant([[0.1, 0.23, 0.8, 0.9], [0.9, -0.2, 0.15, 1.1]])
    y = tf.image.crop_and_resize(x, boxes, [1, 0], [3, 4], method, 7.0)
    return _with_gradients(tf, y, x, boxes)


@case(nodes=False)
def non_max_suppression(tf):
    boxes, scores = sample([40, 4], "float32"), sample([40], "float32", seed=1)
    padded = tf.image.non_max_suppression_padded(boxes, scores, 30, 0.1, 0.0, True)
    return [tf.image.non_max_suppression(boxes, scores, 9, 0.2), list(padded)]


def batch_blocks(tf):
    x = _images(tf)
    blocks = tf.space_to_batch_nd(x, [2, 3], [[3, 0], [1, 2]])
    return [blocks, _with_gradients(tf, tf.batch_to_space_nd(blocks, [3, 2], [[1, 4], [0, 1]]), x)]


def depth_blocks(tf):
    x = _images(tf, 2, 6, 12, 3)
    deep = tf.space_to_depth(x, 6)
    return [deep, _with_gradients(tf, tf.depth_to_space(deep, 2), x)]


@each(padding=["SAME", "VALID"])
def patches(tf, padding):
    x = _images(tf)
    y = tf.extract_image_patches(x, [1, 2, 3, 1], [1, 2, 1, 1], [1, 1, 2, 1], padding)
    return _with_gradients(tf, y, x)


@each(beta=[0.5, 0.75, 0.3])
def local_response(tf, beta):
    x = _images(tf, 2, 2, 3, 7)
    return _with_gradients(tf, tf.nn.lrn(x, 2, 1.5, 0.3, beta), x)


@each(padding=["SAME", "VALID"])
def conv3d(tf, padding):
    x, w = _images(tf, 2, 5, 4, 6, 2), _images(tf, 3, 2, 3, 2, 4)
    return _with_gradients(tf, tf.nn.conv3d(x, w, [1, 2, 1, 2, 1], padding), x, w)


@each(op=["max_pool3d", "avg_pool3d"], padding=["SAME", "VALID"])
def pool3d(tf, op, padding):
    x = _images(tf, 2, 5, 4, 6, 2)
    return _with_gradients(tf, getattr(tf.nn, op)(x, [1, 3, 2, 2, 1], [1, 2, 1, 2, 1], padding), x)


@case(nodes=False)
@each(rank=[1, 2, 3])
def any_rank(tf, rank):
    x, w = _images(tf, 2, *[6] * rank, 2), _images(tf, *[2] * rank, 2, 3)
    return [
        tf.nn.convolution(x, w, "SAME", dilation_rate=[2] * rank),
        tf.nn.convolution(x, w, "VALID", strides=[2] * rank),
        tf.nn.pool(x, [3] * rank, "AVG", "SAME", strides=[2] * rank),
    ]


@case(nodes="count")
def volume_layers(tf):
    tf.set_random_seed(1)
    y = tf.layers.conv3d(_images(tf, 2, 5, 5, 5, 2), 3, 2, activation=tf.tanh)
    return [tf.layers.max_pooling3d(y, 2, 2), tf.layers.average_pooling3d(y, 3, 1, "same")]
