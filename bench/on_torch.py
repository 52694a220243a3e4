"""The standard workloads in eager PyTorch, with its fused layers and optimizer.

MobileNet is exported to ONNX Runtime. BENCH_TORCH=cuda trains on a GPU, and BENCH_TORCH=graph
also replays the whole step as one CUDA graph.
"""

import io
import os
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from problems import (
    BERT_HEADS,
    MOBILENET_BLOCKS,
    TRANSFORMER_HEADS,
    Arrays,
    Build,
    bottlenecks,
    main,
)
from timing import Step
from torch import Tensor

MODE = os.environ.get("BENCH_TORCH")
DEVICE = "cuda" if MODE else "cpu"
# A CUDA graph cannot hold a sparse gradient.
SPARSE = MODE != "graph"
torch.backends.cudnn.benchmark = True
torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False


def tensor(array: np.ndarray) -> Tensor:
    """Convolution filters go from HWIO to OIHW."""
    value = torch.tensor(array, device=DEVICE)
    return (
        value.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)
        if value.ndim == 4
        else value
    )


def trained(model: Callable, make_optimizer: Callable, inputs: Arrays, weights: Arrays) -> Step:
    w = [tensor(a).requires_grad_() for a in weights]
    optimizer = make_optimizer(w)

    def update(data: list[Tensor]) -> Tensor:
        optimizer.zero_grad()
        loss = model(*data, w)
        loss.backward()
        optimizer.step()
        return loss.detach()

    return captured(update, inputs) if MODE == "graph" else lambda: update(fed(inputs)).item()


def fed(inputs: Arrays) -> list[Tensor]:
    return [torch.from_numpy(a).to(DEVICE) for a in inputs]


def captured(update: Callable[[list[Tensor]], Tensor], inputs: Arrays) -> Step:
    """The first step runs as it is, to warm up, and the later ones replay a CUDA graph."""
    graph, stream, slots = torch.cuda.CUDAGraph(), torch.cuda.Stream(), fed(inputs)
    loss = None

    def step() -> float:
        nonlocal loss
        if loss is None:
            with torch.cuda.stream(stream):
                first = update(fed(inputs)).item()
            with torch.cuda.graph(graph, stream=stream):
                loss = update([slot.detach() for slot in slots])
            return first
        for slot, array in zip(slots, inputs):
            slot.copy_(torch.from_numpy(array), non_blocking=True)
        graph.replay()
        return loss.item()

    return step


def dense(x: Tensor, w: list[Tensor], activation: Callable = F.relu) -> Tensor:
    for i in range(0, len(w) - 2, 2):
        x = activation(torch.addmm(w[i + 1], x, w[i]))
    return torch.addmm(w[-1], x, w[-2])


def classifier(x: Tensor, y: Tensor, w: list[Tensor]) -> Tensor:
    return F.cross_entropy(dense(x, w), y)


def cnn(x: Tensor, y: Tensor, w: list[Tensor]) -> Tensor:
    x = x.permute(0, 3, 1, 2)
    for i in (0, 2):
        x = F.max_pool2d(F.relu(F.conv2d(x, w[i], w[i + 1], padding=2)), 2)
    return classifier(x.permute(0, 2, 3, 1).flatten(1), y, w[4:])


def recur(x: Tensor, w: list[Tensor]) -> tuple[Tensor, Tensor]:
    """An LSTM layer's last output, and all its outputs with time first."""
    i, j, f, o = w[0].chunk(4, 1)
    b_i, b_j, b_f, b_o = w[1].chunk(4)
    kernel, bias = torch.cat([i, f, j, o], 1).T, torch.cat([b_i, b_f + 1, b_j, b_o])
    kernels = [part.contiguous() for part in kernel.tensor_split([x.shape[2]], 1)]
    parameters = [*kernels, bias, torch.zeros_like(bias)]
    zeros = x.new_zeros(1, x.shape[1], len(bias) // 4)
    outputs, last, _ = torch.lstm(x, (zeros, zeros), parameters, True, 1, 0.0, True, False, False)
    return last[0], outputs


def lstm(x: Tensor, y: Tensor, w: list[Tensor]) -> Tensor:
    return classifier(recur(x, w[:2])[0], y, w[2:])


def ptb(words: Tensor, following: Tensor, w: list[Tensor]) -> Tensor:
    x = recur(recur(F.embedding(words.T, w[0], sparse=SPARSE), w[1:3])[1], w[3:5])[1]
    return F.cross_entropy(dense(x.flatten(0, 1), w[5:]), following.T.flatten().long())


def pinn(x: Tensor, t: Tensor, w: list[Tensor]) -> Tensor:
    u = dense(torch.cat([x.requires_grad_(), t.requires_grad_()], 1), w, torch.tanh)
    u_x, u_t = torch.autograd.grad(u.sum(), [x, t], create_graph=True)
    (u_xx,) = torch.autograd.grad(u_x.sum(), x, create_graph=True)
    return (u_t + u * u_x - 0.003 * u_xx).square().mean() + (u - x.sin()).square().mean()


def word2vec(centre: Tensor, context: Tensor, noise: Tensor, w: list[Tensor]) -> Tensor:
    e, true, false = [
        F.embedding(i, table, sparse=SPARSE)
        for i, table in ((centre, w[0]), (context, w[1]), (noise, w[1]))
    ]
    return (F.softplus(-(e * true).sum(1)) + F.softplus(e @ false.T).sum(1)).mean()


def attend(parts: Sequence[Tensor], length: int, heads: int) -> Tensor:
    """Attention over queries, keys and values that have a row for each position."""
    width = parts[0].shape[1]
    q, k, v = [p.reshape(-1, length, heads, width // heads).transpose(1, 2) for p in parts]
    return F.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(-1, width)


def transformer(x: Tensor, y: Tensor, w: list[Tensor]) -> Tensor:
    _, length, width = x.shape
    x = x.reshape(-1, width)
    for i in (0, 8):
        parts = dense(F.layer_norm(x, [width]), w[i : i + 2]).chunk(3, 1)
        x = x + dense(attend(parts, length, TRANSFORMER_HEADS), w[i + 2 : i + 4])
        x = x + dense(F.layer_norm(x, [width]), w[i + 4 : i + 8])
    return classifier(x.reshape(-1, length, width).mean(1), y, w[16:])


def bert(words: Tensor, y: Tensor, w: list[Tensor]) -> Tensor:
    length, width = w[1].shape
    x = (F.embedding(words, w[0]) + w[1]).reshape(-1, width)
    for i in range(2, len(w) - 2, 16):
        mixed = attend([dense(x, w[j : j + 2]) for j in (i, i + 2, i + 4)], length, BERT_HEADS)
        x = F.layer_norm(x + dense(mixed, w[i + 6 : i + 8]), [width], w[i + 8], w[i + 9], 1e-12)
        x = x + dense(x, w[i + 10 : i + 14], partial(F.gelu, approximate="tanh"))
        x = F.layer_norm(x, [width], w[i + 14], w[i + 15], 1e-12)
    return classifier(x.reshape(-1, length, width)[:, 0], y, w[-2:])


def resnet50(x: Tensor, y: Tensor, w: list[Tensor]) -> Tensor:
    def normed(x: Tensor, w: Sequence[Tensor], stride: int = 1) -> Tensor:
        x = F.conv2d(x, w[0], stride=stride, padding=w[0].shape[2] // 2)
        return F.batch_norm(x, None, None, w[1], w[2], True, eps=1e-3)

    x = F.max_pool2d(F.relu(normed(x.permute(0, 3, 1, 2), w, 2)), 3, 2, ceil_mode=True)
    for block, stride in bottlenecks(w):
        branch = F.relu(normed(F.relu(normed(x, block)), block[3:], stride))
        shortcut = normed(x, block[9:], stride) if block[9:] else x
        x = F.relu(normed(branch, block[6:]) + shortcut)
    return classifier(x.mean((2, 3)), y, w[-2:])


def mobilenet(inputs: Arrays, weights: Arrays) -> Step:
    import onnxruntime

    w = [tensor(a) for a in weights]

    def conv(x: Tensor, kernel: Tensor, bias: Tensor, stride: int = 1, groups: int = 1) -> Tensor:
        if stride == 2:  # TensorFlow's SAME pads only after.
            return F.relu6(F.conv2d(F.pad(x, [0, 1, 0, 1]), kernel, bias, 2, groups=groups))
        return F.relu6(F.conv2d(x, kernel, bias, padding="same", groups=groups))

    class Net(torch.nn.Module):
        def forward(self, x: Tensor) -> Tensor:
            x = conv(x.permute(0, 3, 1, 2), w[0], w[1], 2)
            for i, (_, stride) in enumerate(MOBILENET_BLOCKS):
                depth, depth_bias, point, point_bias = w[2 + 4 * i : 6 + 4 * i]
                x = conv(
                    conv(x, depth.transpose(0, 1), depth_bias, stride, len(depth_bias)),
                    point,
                    point_bias,
                )
            return dense(F.adaptive_avg_pool2d(x, 1).flatten(1), w[-2:])

    model = io.BytesIO()
    torch.onnx.export(
        Net(), torch.from_numpy(inputs[0]), model, input_names=["image"], dynamo=False
    )
    session = onnxruntime.InferenceSession(model.getvalue(), providers=["CPUExecutionProvider"])
    return lambda: session.run(None, {"image": inputs[0]})[0]


sgd = partial(torch.optim.SGD, lr=0.01)
adam = partial(torch.optim.Adam, lr=1e-5, fused=True, capturable=MODE == "graph")
WORKLOADS: dict[str, Build] = {
    "softmax": partial(trained, classifier, sgd),
    "word2vec": partial(trained, word2vec, sgd),
    "mlp": partial(trained, classifier, adam),
    "pinn": partial(trained, pinn, adam),
    "lstm": partial(trained, lstm, adam),
    "transformer": partial(trained, transformer, adam),
    "cnn": partial(trained, cnn, adam),
    "mobilenet": mobilenet,
    "ptb": partial(trained, ptb, sgd),
    "resnet50": partial(trained, resnet50, adam),
    "bert": partial(trained, bert, adam),
}

if __name__ == "__main__":
    main(WORKLOADS)
