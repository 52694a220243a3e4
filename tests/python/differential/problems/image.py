import numpy as np

from .declare import problem


def _images(d, channels=None, low=-3, high=3):
    return d.x(
        [d.size(1, 2), d.number(1, 4), d.number(1, 4), channels or d.number(1, 2)], low, high
    )


def _colours(d):
    return d.fractions([d.size(1, 2), 2, d.number(1, 3), 3])


@problem("image.resize_bilinear image.resize_nearest_neighbor image.resize_bicubic")
def resize(tf, d, f):
    options = d.pick({}, {"align_corners": True}, {"half_pixel_centers": True})
    return f(_images(d), [d.number(1, 6), d.number(1, 6)], **options)


@problem(order=0)
def resize_area(tf, d):
    return tf.image.resize_area(_images(d), [d.number(1, 6), d.number(1, 6)], d.flag())


@problem()
def crop_and_resize(tf, d):
    count = d.size(1, 3)
    boxes = tf.cast(d.fractions([count, 4]) * d.pick(1, 1.5), "float32")
    options = {"method": d.pick("bilinear", "nearest"), "extrapolation_value": d.pick(0, 7)}
    ids, size = d.feed(d.integers([count], 0, 2)), [d.number(1, 3), d.number(1, 3)]
    return tf.image.crop_and_resize(d.x([2, 3, 5, 1]), boxes, ids, size, **options)


@problem(order=0)
def extract_glimpse(tf, d):
    images, offsets = (tf.cast(x, "float32") for x in (d.x([2, 4, 5, 1]), d.tame([2, 2], -1, 1)))
    options = {"centered": d.flag(), "normalized": d.flag(), "uniform_noise": False}
    return tf.raw_ops.ExtractGlimpse(
        input=images, size=[2, 3], offsets=offsets, noise="zero", **options
    )


@problem()
def extract_image_patches(tf, d):
    x = d.feed(d.values([d.size(1, 2), 4, 5, 1]), False)
    steps = [[1, d.number(1, 2), d.number(1, 2), 1] for _ in range(2)]
    return tf.extract_image_patches(x, [1, 2, 2, 1], *steps, d.pick("SAME", "VALID"))


@problem(
    "image.per_image_standardization image.total_variation image.image_gradients",
    "image.flip_left_right image.rot90 image.rgb_to_grayscale image.rgb_to_yuv image.yiq_to_rgb",
)
def of_image(tf, d, f):
    return f(_images(d, 3))


@problem()
def sobel_edges(tf, d):
    return tf.image.sobel_edges(d.x([d.size(1, 2), 3, 3, 1]))


@problem("image.rgb_to_hsv image.hsv_to_rgb", order=0)
def colour_space(tf, d, f):
    return f(_colours(d))


@problem("image.adjust_hue image.adjust_saturation image.adjust_contrast", order=0)
@problem("image.adjust_brightness image.adjust_gamma")
def adjust(tf, d, f):
    return f(_colours(d), d.pick(0.0, 0.3, 1.0))


@problem(order=0)
def convert_image_dtype(tf, d):
    whole = tf.image.convert_image_dtype(d.fractions(d.shape()), d.pick("uint8", "int16"), d.flag())
    return [whole, tf.image.convert_image_dtype(whole, d.pick("float32", "uint16", "uint8"))]


@problem()
def psnr(tf, d):
    shape = [d.size(1, 2), 2, 2, 1]
    a = d.fractions(shape)
    return tf.image.psnr(a, d.pick(a, d.fractions(shape)), 1.0)


@problem()
def ssim(tf, d):
    shape = [d.size(1, 1), 11, 12, 1]
    return tf.image.ssim(d.fractions(shape), d.fractions(shape), 1.0)


@problem(order=0)
def non_max_suppression(tf, d):
    """TensorFlow mishandles empty boxes, tied scores and overlaps at the threshold."""
    scores = np.unique(
        np.nan_to_num(d.values([d.size(1, 8)]), nan=0, posinf=np.inf, neginf=-np.inf)
    )
    corners = d.uniform([len(scores), 4], 0, 1) * [0.4, 0.4, 1, 1] + [0, 0, 0.5, 0.5]
    given = [tf.cast(d.feed(x), "float32") for x in (corners, scores[d.order(len(scores))])]
    return tf.image.non_max_suppression(*given, 5, d.pick(0.1, 0.3, 0.6))
