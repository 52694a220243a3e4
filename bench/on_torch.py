"""The standard workloads in eager PyTorch, with its fused layers and optimizer.

MobileNet is exported to ONNX Runtime.
"""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
import onnxruntime
import torch
import torch.nn.functional as F
from problems import MOBILENET_BLOCKS, Arrays, main
from timing import Step
from torch import Tensor


def tensor(array: np.ndarray) -> Tensor:
    """Convolution filters go from HWIO to OIHW."""
    value = torch.tensor(array)
    return (
        value.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)
        if value.ndim == 4
        else value
    )


def trained(model: Callable, make_optimizer: Callable, inputs: Arrays, weights: Arrays) -> Step:
    w = [tensor(a).requires_grad_() for a in weights]
    optimizer = make_optimizer(w)

    def step() -> float:
        optimizer.zero_grad()
        loss = model(*map(torch.from_numpy, inputs), w)
        loss.backward()
        optimizer.step()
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
    return classifier(x.permute(0, 2, 3, 1).reshape(-1, 3136), y, w[4:])


def lstm(x: Tensor, y: Tensor, w: list[Tensor]) -> Tensor:
    i, j, f, o = w[0].chunk(4, 1)
    b_i, b_j, b_f, b_o = w[1].chunk(4)
    kernel, bias = torch.cat([i, f, j, o], 1).T, torch.cat([b_i, b_f + 1, b_j, b_o])
    parameters = [kernel[:, :28].contiguous(), kernel[:, 28:].contiguous(), bias, torch.zeros(512)]
    zeros = torch.zeros(1, x.shape[1], 128)
    return classifier(
        torch.lstm(x, (zeros, zeros), parameters, True, 1, 0.0, True, False, False)[1][0], y, w[2:]
    )


def pinn(x: Tensor, t: Tensor, w: list[Tensor]) -> Tensor:
    u = dense(torch.cat([x.requires_grad_(), t.requires_grad_()], 1), w, torch.tanh)
    u_x, u_t = torch.autograd.grad(u.sum(), [x, t], create_graph=True)
    (u_xx,) = torch.autograd.grad(u_x.sum(), x, create_graph=True)
    return (u_t + u * u_x - 0.003 * u_xx).square().mean() + (u - x.sin()).square().mean()


def word2vec(centre: Tensor, context: Tensor, noise: Tensor, w: list[Tensor]) -> Tensor:
    e, true, false = [
        F.embedding(i, table, sparse=True)
        for i, table in ((centre, w[0]), (context, w[1]), (noise, w[1]))
    ]
    return (F.softplus(-(e * true).sum(1)) + F.softplus(e @ false.T).sum(1)).mean()


def transformer(x: Tensor, y: Tensor, w: list[Tensor]) -> Tensor:
    x = x.reshape(-1, 128)
    for i in (0, 8):
        parts = dense(F.layer_norm(x, [128]), w[i : i + 2]).chunk(3, 1)
        mixed = F.scaled_dot_product_attention(
            *[p.reshape(-1, 64, 4, 32).transpose(1, 2) for p in parts]
        )
        x = x + dense(mixed.transpose(1, 2).reshape(-1, 128), w[i + 2 : i + 4])
        x = x + dense(F.layer_norm(x, [128]), w[i + 4 : i + 8])
    return classifier(x.reshape(-1, 64, 128).mean(1), y, w[16:])


def mobilenet(inputs: Arrays, weights: Arrays) -> Step:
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


if __name__ == "__main__":
    sgd = partial(torch.optim.SGD, lr=0.01)
    adam = partial(torch.optim.Adam, lr=1e-5, fused=True)
    main(
        softmax=partial(trained, classifier, sgd),
        word2vec=partial(trained, word2vec, sgd),
        mlp=partial(trained, classifier, adam),
        pinn=partial(trained, pinn, adam),
        lstm=partial(trained, lstm, adam),
        transformer=partial(trained, transformer, adam),
        cnn=partial(trained, cnn, adam),
        mobilenet=mobilenet,
    )
