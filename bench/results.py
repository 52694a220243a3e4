"""What one run of the benchmark measured, and what is asked of it."""

import math
from dataclasses import dataclass, field

SUIRO, TF2, JAX, TORCH = "suiro", "TensorFlow 2", "JAX", "PyTorch"

# For each standard workload, what it is and the speed-up wanted over its fastest peer.
STANDARD = {
    "counter": ("one `assign`", 4.0),
    "loop": ("10,000 scalar iterations", 1.0),
    "stencil": ("wave equation, 512 x 512", 1.2),
    "softmax": ("regression, SGD", 3.0),
    "word2vec": ("sparse SGD", 3.0),
    "mlp": ("three layers, Adam", 1.3),
    "pinn": ("second derivatives, Adam", 2.0),
    "lstm": ("in a loop, Adam", 1.3),
    "transformer": ("two blocks, Adam", 1.15),
    "cnn": ("two convolutions, Adam", 1.1),
    "mobilenet": ("inference, batch 1", 1.1),
    "ptb": ("two LSTMs of 650, SGD", 1.8),
    "resnet50": ("batch 8, Adam", 1.4),
    "bert": ("base, 4 x 128, Adam", 1.35),
}
# The speed-ups wanted on a GPU, and their geometric mean.
GPU_TARGETS = {
    "softmax": 1.5,
    "word2vec": 2.0,
    "mlp": 1.5,
    "pinn": 2.0,
    "lstm": 1.0,
    "transformer": 1.2,
    "cnn": 1.2,
    "ptb": 1.5,
    "resnet50": 1.2,
    "bert": 2.0,
}
GPU_MEAN_TARGET = 1.5
MODELS = {
    "autoencoder": "variational, dropout, float64 feeds",
    "unrolled_rnn": "35 steps, RMSProp",
    "dynamic_lstm": "embeddings, lengths, clipping",
    "resnet_training": "batch norm under `tf.cond`",
    "resnet_inference": "batch 3",
    "dcgan": "both updates",
    "gan_sampling": "the generator alone",
    "policy": "30 decisions and an update",
    "separable": "depthwise, training",
    "changing_batch": "ten steps, each of a new size",
}
# A model, and what is made ten times as large.
SCALED = ["autoencoder:batch", "resnet_training:batch", "unrolled_rnn:batch", "unrolled_rnn:graph"]
LEAST_MODEL_SPEED_UP = 1.5

Figures = dict[str, float]


@dataclass
class Results:
    machine: str
    versions: dict[str, str] = field(default_factory=dict)
    peak_gflops: float = 0
    # By workload, then by engine.
    steps: dict[str, dict[str, Figures]] = field(default_factory=dict)
    # The same, from processes that ran one workload alone.
    alone: dict[str, dict[str, Figures]] = field(default_factory=dict)
    # By engine.
    start_up: dict[str, Figures] = field(default_factory=dict)

    def compared(self, workloads: dict) -> list[str]:
        """Those of `workloads` that ran on suiro and on a peer."""
        return [name for name in workloads if len(self.steps.get(name, ())) > 1]

    def fastest_peer(self, workload: str) -> str:
        engines = self.steps[workload]
        return min(engines.keys() - {SUIRO}, key=lambda engine: engines[engine]["step_us"])

    def speed_up(self, workload: str) -> float:
        engines = self.steps[workload]
        return engines[self.fastest_peer(workload)]["step_us"] / engines[SUIRO]["step_us"]

    def agrees(self, workload: str) -> bool:
        engines = self.steps[workload]
        peer = engines[self.fastest_peer(workload)]
        return same_result(workload, engines[SUIRO], peer)


def same_result(workload: str, ours: Figures, theirs: Figures) -> bool:
    # On the large workloads, PyTorch itself is up to 9e-5 from the other engines.
    tolerance = 2e-4 if workload in ("ptb", "resnet50", "bert") else 1e-4
    return math.isclose(ours["check"], theirs["check"], rel_tol=tolerance)


def target(workload: str) -> float:
    return STANDARD[workload][1] if workload in STANDARD else LEAST_MODEL_SPEED_UP
