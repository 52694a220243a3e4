"""Ops on images."""

from suiro._src.importing.registry import export

export(
    "image.boxes",
    "draw_bounding_boxes extract_glimpse sample_distorted_bounding_box",
    to="tf.image tf.python.ops.image_ops",
)

export(
    "image.color",
    "adjust_brightness adjust_contrast adjust_gamma adjust_hue adjust_saturation "
    "convert_image_dtype grayscale_to_rgb hsv_to_rgb psnr random_brightness "
    "random_contrast random_hue random_saturation rgb_to_grayscale rgb_to_hsv rgb_to_yiq "
    "rgb_to_yuv total_variation yiq_to_rgb yuv_to_rgb",
    to="tf.image tf.python.ops.image_ops",
)
export(
    "image.color",
    "per_image_standardization",
    to="tf.image tf.python.ops.image_ops",
    alias="tf.image.per_image_whitening",
)

export(
    "image.files",
    "decode_and_crop_jpeg decode_bmp decode_gif decode_image decode_jpeg decode_png "
    "encode_jpeg extract_jpeg_shape is_jpeg",
    to="tf.image tf.io tf.python.ops.image_ops",
)
export("image.files", "encode_png", to="tf.image tf.python.ops.image_ops")

export(
    "image.geometry",
    "ResizeMethod central_crop crop_and_resize crop_to_bounding_box flip_left_right "
    "flip_up_down non_max_suppression non_max_suppression_padded pad_to_bounding_box "
    "random_flip_left_right random_flip_up_down resize_area resize_bicubic "
    "resize_bilinear resize_nearest_neighbor rot90",
    to="tf.image tf.python.ops.image_ops",
)
export("image.geometry", "resize_image_with_pad", to="tf.image")
export(
    "image.geometry",
    "resize_image_with_crop_or_pad",
    to="tf.image tf.python.ops.image_ops",
    alias="tf.image.resize_with_crop_or_pad",
)
export(
    "image.geometry",
    "resize_images",
    to="tf.image tf.python.ops.image_ops",
    alias="tf.image.resize",
)
export(
    "image.geometry",
    "transpose_image",
    to="tf.image",
    alias="tf.image.transpose tf.python.ops.image_ops.transpose",
)

export(
    "image.quality",
    "image_gradients sobel_edges ssim ssim_multiscale",
    to="tf.image tf.python.ops.image_ops",
)

export("image.geometry", "non_max_suppression_with_scores", to="tf.image")
export("ops.space_to_batch_ops", "extract_patches", to="tf.image")
