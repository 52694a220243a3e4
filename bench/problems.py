"""The data and starting weights of the standard workloads, which every engine runs."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
import timing
from timing import Step

Arrays = list[np.ndarray]
Build = Callable[[Arrays, Arrays], Step]

# (output channels, stride) of MobileNet v1's thirteen blocks at width 0.5.
MOBILENET_BLOCKS = [(32, 1), (64, 2), (64, 1), (128, 2), (128, 1), (256, 2)]
MOBILENET_BLOCKS += [(256, 1)] * 5 + [(512, 2), (512, 1)]
TRANSFORMER_HEADS, BERT_HEADS = 4, 12
# "gpu" gives resnet50 and bert larger batches. "small" keeps each model's structure for tests.
SIZES = ("cpu", "gpu", "small")

T = TypeVar("T")


def problem(name: str, size: str = "cpu") -> tuple[Arrays, Arrays]:
    """Returns (inputs, weights), the same for every engine. A model takes its sizes from them."""
    if size not in SIZES:
        raise ValueError(f"the size is {size!r}, but must be one of {', '.join(SIZES)}")
    rng = np.random.RandomState(0)

    def sized(full: T, small: T) -> T:
        return small if size == "small" else full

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

    def ids(count: int, *shape: int) -> np.ndarray:
        return rng.randint(count, size=shape).astype(np.int32)

    def norm(width: int, gain: float = 1) -> Arrays:
        return [np.full(width, gain, np.float32), uniform(width) * 0.1]

    def normed(side: int, inner: int, outer: int, gain: float = 1) -> Arrays:
        return [weight(side, side, inner, outer), *norm(outer, gain)]

    if name == "softmax":
        batch, width = sized((100, 784), (12, 49))
        return [uniform(batch, width), labels(batch)], stack(width, 10)
    if name == "mlp":
        batch, width, hidden = sized((128, 784, 256), (16, 49, 32))
        return [uniform(batch, width), labels(batch)], stack(width, hidden, hidden, 10)
    if name == "cnn":
        batch, side, first, second, hidden = sized((50, 28, 32, 64, 1024), (4, 8, 4, 8, 16))
        inputs = [uniform(batch, side, side, 1), labels(batch)]
        filters = layer(5, 5, 1, first) + layer(5, 5, first, second)
        return inputs, filters + stack((side // 4) ** 2 * second, hidden, 10)
    if name == "lstm":
        steps, batch, width, units = sized((28, 32, 28, 128), (5, 4, 7, 8))
        inputs = [uniform(steps, batch, width), labels(batch)]
        return inputs, layer(width + units, 4 * units) + layer(units, 10)
    if name == "pinn":
        points, width, depth = sized((2000, 20, 8), (50, 10, 3))
        return [uniform(points, 1), uniform(points, 1)], stack(2, *[width] * depth, 1)
    if name == "word2vec":
        words, width, batch = sized((50000, 128, 128), (100, 16, 16))
        inputs = [ids(words, count) for count in (batch, batch, batch // 2)]
        return inputs, [weight(words, width, fan_in=width) for _ in range(2)]
    if name == "transformer":
        batch, length, width = sized((16, 64, 128), (3, 8, 16))
        weights: Arrays = []
        for _ in range(2):
            weights += layer(width, 3 * width) + layer(width, width)
            weights += stack(width, 4 * width, width)
        return [uniform(batch, length, width), labels(batch)], weights + layer(width, 10)
    if name == "ptb":
        words, units, batch, steps = sized((10000, 650, 20, 35), (50, 8, 3, 4))
        inputs = [ids(words, batch, steps) for _ in range(2)]
        weights = [weight(words, units, fan_in=units)]
        for _ in range(2):
            weights += layer(2 * units, 4 * units)
        return inputs, weights + layer(units, words)
    if name == "resnet50":
        batch, side, channels = sized((64 if size == "gpu" else 8, 224, 64), (3, 16, 4))
        weights = normed(7, 3, channels)
        stages = sized([64] * 3 + [128] * 4 + [256] * 6 + [512] * 3, [4, 4, 8])
        for width in stages:
            weights += normed(1, channels, width) + normed(3, width, width)
            weights += normed(1, width, 4 * width, 0.1)
            if channels != 4 * width:
                weights += normed(1, channels, 4 * width)
            channels = 4 * width
        return [uniform(batch, side, side, 3), labels(batch)], weights + layer(channels, 10)
    if name == "bert":
        words, width, depth = sized((30522, 768, 12), (50, 24, 2))
        batch, length = sized((32 if size == "gpu" else 4, 128), (2, 6))
        weights = [weight(words, width, fan_in=width), weight(length, width, fan_in=width)]
        for _ in range(depth):
            weights += [a for _ in range(4) for a in layer(width, width)] + norm(width)
            weights += stack(width, 4 * width, width) + norm(width)
        return [ids(words, batch, length), labels(batch)], weights + layer(width, 10)
    if name == "stencil":
        side = sized(512, 32)
        return [], [uniform(side, side), uniform(side, side)]
    if name == "mobilenet":
        weights, channels = layer(3, 3, 3, 16), 16
        for out, _ in MOBILENET_BLOCKS:
            weights += [weight(3, 3, channels, 1, fan_in=9), uniform(channels) * 0.1] + layer(
                1, 1, channels, out
            )
            channels = out
        side = sized(160, 32)
        return [uniform(1, side, side, 3)], weights + layer(512, 1000)
    return [], []


def bottlenecks(w: Sequence[Any]) -> Iterator[tuple[Sequence[Any], int]]:
    """The weights and the stride of each of resnet50's blocks.

    Each convolution has a filter, a gain and a bias. A block that widens has a fourth convolution,
    on its shortcut.
    """
    start, channels = 3, w[1].shape[0]
    while start < len(w) - 2:
        out = w[start + 7].shape[0]
        end = start + (9 if out == channels else 12)
        yield w[start:end], 2 if out != channels and start > 3 else 1
        start, channels = end, out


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


def main(builds: Mapping[str, Build]) -> None:
    def prepare(name: str) -> Callable[[], Step]:
        return partial(builds[name], *problem(name, os.environ.get("BENCH_SIZE", "cpu")))

    timing.main({name: partial(prepare, name) for name in builds})
