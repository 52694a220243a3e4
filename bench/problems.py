"""The data and starting weights of the standard workloads, which every engine runs."""

from collections.abc import Callable
from functools import partial

import numpy as np
import timing
from timing import Step

Arrays = list[np.ndarray]
Build = Callable[[Arrays, Arrays], Step]

# (output channels, stride) of MobileNet v1's thirteen blocks at width 0.5.
MOBILENET_BLOCKS = [(32, 1), (64, 2), (64, 1), (128, 2), (128, 1), (256, 2)]
MOBILENET_BLOCKS += [(256, 1)] * 5 + [(512, 2), (512, 1)]


def problem(name: str) -> tuple[Arrays, Arrays]:
    """Returns (inputs, weights), the same for every engine."""
    rng = np.random.RandomState(0)

    def uniform(*shape: int) -> np.ndarray:
        return rng.rand(*shape).astype(np.float32)

    def weight(*shape: int, fan_in: int = 0) -> np.ndarray:
        return (rng.randn(*shape) / np.sqrt(fan_in or np.prod(shape[:-1]))).astype(np.float32)

    def layer(*shape: int) -> Arrays:
        return [weight(*shape), uniform(shape[-1]) * 0.1]

    def stack(*widths: int) -> Arrays:
        return [a for n, m in zip(widths, widths[1:]) for a in layer(n, m)]

    def labels(batch: int) -> np.ndarray:
        return np.eye(10, dtype=np.float32)[rng.randint(10, size=batch)]

    if name == "softmax":
        return [uniform(100, 784), labels(100)], stack(784, 10)
    if name == "mlp":
        return [uniform(128, 784), labels(128)], stack(784, 256, 256, 10)
    if name == "cnn":
        return [uniform(50, 28, 28, 1), labels(50)], layer(5, 5, 1, 32) + layer(
            5, 5, 32, 64
        ) + stack(3136, 1024, 10)
    if name == "lstm":
        return [uniform(28, 32, 28), labels(32)], layer(28 + 128, 512) + layer(128, 10)
    if name == "pinn":
        return [uniform(2000, 1), uniform(2000, 1)], stack(2, *[20] * 8, 1)
    if name == "word2vec":
        ids = [rng.randint(50000, size=n).astype(np.int32) for n in (128, 128, 64)]
        return ids, [weight(50000, 128, fan_in=128), weight(50000, 128, fan_in=128)]
    if name == "transformer":
        blocks = [
            a for _ in range(2) for a in layer(128, 384) + layer(128, 128) + stack(128, 512, 128)
        ]
        return [uniform(16, 64, 128), labels(16)], blocks + layer(128, 10)
    if name == "stencil":
        return [], [uniform(512, 512), uniform(512, 512)]
    if name == "mobilenet":
        weights, channels = layer(3, 3, 3, 16), 16
        for out, _ in MOBILENET_BLOCKS:
            weights += [weight(3, 3, channels, 1, fan_in=9), uniform(channels) * 0.1] + layer(
                1, 1, channels, out
            )
            channels = out
        return [uniform(1, 160, 160, 3)], weights + layer(512, 1000)
    return [], []


def multiply_adds() -> dict[str, int]:
    """Those of a step's matrix products and direct convolutions, where these are its main work.

    Training repeats each product twice for its gradients, or once if it reads the input.
    """

    def training(first: int, *others: int) -> int:
        return 2 * first + 3 * sum(others)

    mobilenet, side, channels = 80 * 80 * 27 * 16 + 512 * 1000, 80, 16
    for out, stride in MOBILENET_BLOCKS:
        side //= stride
        mobilenet += side * side * channels * (9 + out)
        channels = out
    block = 64 * 128 * (384 + 128 + 2 * 512 + 2 * 64)
    return {
        "softmax": 100 * training(784 * 10),
        "mlp": 128 * training(784 * 256, 256 * 256, 256 * 10),
        "lstm": 32 * training(28 * 28 * 512, 28 * 128 * 512, 128 * 10),
        "transformer": 16 * training(64 * 128 * 384, 2 * block - 64 * 128 * 384, 128 * 10),
        "cnn": 50 * training(784 * 25 * 32, 196 * 25 * 32 * 64, 3136 * 1024, 1024 * 10),
        "mobilenet": mobilenet,
    }


def main(**builds: Build) -> None:
    def prepare(name: str) -> Callable[[], Step]:
        return partial(builds[name], *problem(name))

    timing.main({name: partial(prepare, name) for name in builds})
