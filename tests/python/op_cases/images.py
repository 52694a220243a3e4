"""Resizing, cropping, recolouring and coding images and sounds."""

import struct

import numpy as np

from op_cases.declare import op_case


def photograph(random, height, width):
    """Smooth colours with some grain, which compress about as a photograph does."""
    y, x = np.mgrid[:height, :width]
    waves = [np.sin(y / random.uniform(5, 40)) * np.cos(x / random.uniform(5, 40)) for _ in "rgb"]
    levels = 128 + 90 * np.stack(waves, -1) + random.normal(0, 8, (height, width, 1))
    return np.clip(levels, 0, 255).astype(np.uint8)


def picture(given):
    return photograph(given.random, *given.size((32, 32), (375, 500)))


def images(given, dtype="float32"):
    return given.uniform(given.size((2, 24, 24, 3), (8, 256, 320, 3)), 0, 255, dtype)


def feature_maps(given):
    return given.normal(given.size((2, 8, 8, 16), (4, 38, 50, 128)))


def boxes(given, count, largest=0.5):
    corners = given.random.uniform(0, 1 - largest, (count, 2))
    sizes = given.random.uniform(largest / 10, largest, (count, 2))
    return given.fed(np.concatenate([corners, corners + sizes], 1).astype("float32"))


def evaluated(tf, tensor):
    with tf.Session() as session:
        return session.run(tensor)


def resized(tf, method, x, factor):
    size = [int(length * factor) for length in x.shape.as_list()[1:3]]
    return getattr(tf.image, "resize_" + method)(x, size)


@op_case(
    gradient=True,
    method="bilinear bicubic nearest_neighbor",
    way={"shrink": 0.7, "grow": 1.6},
    of={"images": images, "features": feature_maps},
)
def resize(tf, given, method, way, of):
    return resized(tf, method, of(given), way)


@op_case(method="bilinear bicubic nearest_neighbor area")
def resize_bytes(tf, given, method):
    return resized(tf, method, images(given, "uint8"), 0.7)


@op_case(of={"images": images, "features": feature_maps})
def resize_area(tf, given, of):
    return resized(tf, "area", of(given), 0.4)


@op_case(gradient=True, method="bilinear nearest", of="images features")
def crop_and_resize(tf, given, method, of):
    x = images(given) if of == "images" else feature_maps(given)
    count = given.size(4, 32 if of == "images" else 128)
    side = given.size(7, 96 if of == "images" else 14)
    owners = given.integers([count], x.shape.as_list()[0])
    return tf.image.crop_and_resize(x, boxes(given, count), owners, [side, side], method)


@op_case(op="rgb_to_hsv hsv_to_rgb rgb_to_grayscale per_image_standardization flip_left_right")
def convert(tf, given, op):
    return getattr(tf.image, op)(given.uniform(given.size((32, 32, 3), (600, 800, 3))))


@op_case(op="hue saturation contrast brightness")
def adjust(tf, given, op):
    image = given.uniform(given.size((32, 32, 3), (600, 800, 3)))
    return getattr(tf.image, "adjust_" + op)(image, 0.3)


@op_case(to="float32 uint8")
def convert_dtype(tf, given, to):
    x = images(given, "uint8") if to == "float32" else images(given) / 255
    return tf.image.convert_image_dtype(x, to, saturate=True)


@op_case(gradient=True)
def local_response(tf, given):
    return tf.nn.lrn(given.normal(given.size((2, 6, 6, 16), (32, 24, 24, 64))), 4, 1, 1e-4, 0.75)


@op_case(version=["", "V2", "V3", "V4", "V5"])
def non_max_suppression(tf, given, version):
    count = given.size(50, 6000)
    inputs = {"boxes": boxes(given, count, 0.4), "scores": given.uniform([count])}
    inputs.update(max_output_size=given.size(10, 300), iou_threshold=0.5)
    if version >= "V3":
        inputs["score_threshold"] = 0.05
    if version == "V5":
        inputs["soft_nms_sigma"] = 0.5
    return getattr(tf.raw_ops, "NonMaxSuppression" + version)(**inputs)


@op_case()
def draw_boxes(tf, given):
    x = images(given)
    count = x.shape.as_list()[0]
    return tf.raw_ops.DrawBoundingBoxes(
        images=x, boxes=tf.reshape(boxes(given, 20 * count), [count, 20, 4])
    )


@op_case(tolerance=None)
def distorted_box(tf, given):
    objects = boxes(given, given.size(1, 100))[None]
    return tf.image.sample_distorted_bounding_box(
        [375, 500, 3], objects, seed=1, min_object_covered=0.5
    )


@op_case(tolerance=None, where={"inside": 0.2, "edges": 1.0})
def glimpse(tf, given, where):
    count, side = given.size((4, 28), (128, 100))
    offsets = given.uniform([count, 2], -where, where)
    x = given.uniform([count, side, side, 3])
    return tf.raw_ops.ExtractGlimpse(input=x, size=[side // 3] * 2, offsets=offsets)


@op_case(gradient=True, of="images features")
def patches(tf, given, of):
    shape = given.size((2, 12, 12, 3), (4, 96, 96, 3) if of == "images" else (4, 24, 24, 32))
    return tf.extract_image_patches(given.normal(shape), [1, 3, 3, 1], [1] * 4, [1] * 4, "SAME")


@op_case(interpolation="NEAREST BILINEAR")
def projective_transform(tf, given, interpolation):
    x = images(given)
    turn = given.fed(np.float32([[0.96, -0.28, 9, 0.28, 0.96, -7, 0, 0]]))
    return tf.raw_ops.ImageProjectiveTransformV2(
        images=x, transforms=turn, output_shape=x.shape.as_list()[1:3], interpolation=interpolation
    )


@op_case(tolerance=0.05, kind="jpeg png")
def encode(tf, given, kind):
    return getattr(tf.image, "encode_" + kind)(given.fed(picture(given)))


def bmp_file(pixels):
    height, width, _ = pixels.shape
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + pixels.size, 54, 40, width, height, 1, 24)
    return header + pixels[::-1, :, ::-1].tobytes()


def gif_file(pixels):
    """Grey, with codes of one byte each, and a fresh table before they would need more."""
    height, width, _ = pixels.shape
    levels = (pixels[..., 0] // 2).tobytes()
    runs = [b"\x80" + levels[at : at + 120] for at in range(0, len(levels), 120)] + [b"\x81"]
    palette = np.arange(0, 256, 2, np.uint8).repeat(3).tobytes()
    screen = struct.pack("<6sHHB2x", b"GIF89a", width, height, 0xF6) + palette
    frame = struct.pack("<c4xHHxB", b",", width, height, 7)
    return screen + frame + b"".join(bytes([len(run)]) + run for run in runs) + b"\0;"


def file_of(tf, given, kind):
    pixels = picture(given)
    if kind in ("bmp", "gif"):
        contents = bmp_file(pixels) if kind == "bmp" else gif_file(pixels)
    else:
        contents = evaluated(tf, getattr(tf.image, "encode_" + kind)(pixels))
    return given.fed(np.array(contents, object))


@op_case(kind="jpeg png bmp gif")
def decode(tf, given, kind):
    return getattr(tf.image, "decode_" + kind)(file_of(tf, given, kind))


@op_case()
def decode_and_crop(tf, given):
    contents = file_of(tf, given, "jpeg")
    window = given.size([4, 4, 20, 20], [70, 90, 224, 224])
    return tf.image.decode_and_crop_jpeg(contents, window), tf.image.extract_jpeg_shape(contents)


@op_case(way="encode decode")
def wav(tf, given, way):
    samples = given.random.uniform(-1, 1, given.size((800, 1), (441000, 2))).astype("float32")
    if way == "encode":
        return tf.audio.encode_wav(given.fed(samples), 44100)
    contents = evaluated(tf, tf.audio.encode_wav(samples, 44100))
    return tf.audio.decode_wav(given.fed(np.array(contents, object)))
