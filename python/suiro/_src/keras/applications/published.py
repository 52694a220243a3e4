"""Where the authors of the applications publish their ImageNet weights."""

from __future__ import annotations

from suiro._src.keras.utils.downloads import get_file

_CHOLLET = "fchollet/deep-learning-models/releases/download"
_KERAS = "keras-team/keras-applications/releases/download"
# By the start of a model's name. The first that matches counts.
_RELEASES = {
    "vgg": f"{_CHOLLET}/v0.1",
    "xception": f"{_CHOLLET}/v0.4",
    "inception_v3": f"{_CHOLLET}/v0.5",
    "mobilenet_v2": "JonathanCMitchell/mobilenet_v2_keras/releases/download/v1.1",
    "mobilenet": f"{_CHOLLET}/v0.6",
    "inception_resnet_v2": f"{_CHOLLET}/v0.7",
    "densenet": f"{_KERAS}/densenet",
    "resnet": f"{_KERAS}/resnet",
    "nasnet": "titu1994/Keras-NASNet/releases/download/v1.2",
}
# The MD5 of each model's file with its top, and without.
_HASHES = {
    "densenet121": ("9d60b8095a5708f2dcce2bca79d332c7", "30ee3e1110167f948a6b9946edeeb738"),
    "densenet169": ("d699b8f76981ab1b30698df4c175e90b", "b8c4d4c20dd625c148057b9ff1c1176b"),
    "densenet201": ("1ceb130c1ea1b78c3bf6114dbdfd8807", "c13680b51ded0fb44dff2d8f86ac8bb1"),
    "inception_resnet_v2": ("e693bd0210a403b3192acc6073ad2e96", "d19885ff4a710c122648d3b5c3b684e4"),
    "inception_v3": ("9a0d58056eeedaa3f26cb7ebd46da564", "bcbd6486424b2319ff4ef7d526e38f63"),
    "nasnet_large": ("11577c9a518f0070763c2b964a382f17", "d81d89dc07e6e56530c4e77faddd61b5"),
    "nasnet_mobile": ("020fb642bf7360b370c678b08e0adf61", "1ed92395b5b598bdda52abe5c0dbfd63"),
    "resnet50": ("2cb95161c43110f7111970584f804107", "4d473c1dd8becc155b73f8504c6f6626"),
    "resnet101": ("f1aeb4b969a6efcfb50fad2f0c20cfc5", "88cf7a10940856eca736dc7b7e228a21"),
    "resnet152": ("100835be76be38e30d865e96f2aaae62", "ee4c566cf9a93f14d82f913c2dc6dd0c"),
    "resnet50v2": ("3ef43a0b657b3be2300d5770ece849e0", "fac2f116257151a9d068a22e544a4917"),
    "resnet101v2": ("6343647c601c52e1368623803854d971", "c0ed64b8031c3730f411d2eb4eea35b5"),
    "resnet152v2": ("a49b44d1979771252814e80f8ec446f9", "ed17cf2e0169df9d443503ef94b23b33"),
    "vgg16": ("64373286793e3c8b2b4e3219cbf3544b", "6d6bbae143d832006294945121d1f1fc"),
    "vgg19": ("cbe5617147190e668d6c5d5026f83318", "253f8cb515780f3b799900260a226db6"),
    "xception": ("0a58e3b7378bc2990ea3b43d5981f1f6", "b0042744bf5b25fce3cb969f33bebb97"),
}


def fetch(name: str, has_top: bool) -> str:
    """The path of a model's weights in Keras's cache. A MobileNet's `name` is its file's stem."""
    if name.startswith(("mobilenet", "nasnet")):
        file = f"{name}{'' if has_top else '_no_top'}.h5"
    else:
        file = f"{name}_weights_tf_dim_ordering_tf_kernels{'' if has_top else '_notop'}.h5"
    remote = file.replace("nasnet", "NASNet").replace("_", "-") if "nasnet" in name else file
    release = next(place for start, place in _RELEASES.items() if name.startswith(start))
    digest = _HASHES[name][not has_top] if name in _HASHES else None
    return get_file(
        file, f"https://github.com/{release}/{remote}", cache_subdir="models", file_hash=digest
    )
