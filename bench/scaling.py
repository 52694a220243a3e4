"""Times the cnn workload on one and two ranks of one thread, and projects it to many hosts.

Each rank has a batch of its own, so two ranks do twice the work in a step. Linux only.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import Step, seconds_each

TARGET = 0.85
STEPS_A_ROUND = 5

ONE_HOST = ["mpirun", "--allow-run-as-root", "--mca", "oob_tcp_if_include", "lo"]
TWO_HOSTS = [str(Path(__file__).resolve().parents[1] / "tools/two_hosts"), "--host", "one,two"]

# Each job's launcher, environment and exchanges.
JOBS: dict[str, tuple[list[str], dict[str, str], list[str]]] = {
    "One host": (ONE_HOST, {}, ["float32", "nothing"]),
    "TCP": (TWO_HOSTS, {}, ["float32", "float16"]),
    "TCP at 5 Gb/s": (TWO_HOSTS, {"RATE": "5gbit"}, ["float32"]),
    "TCP at 5 Gb/s, no overlap": (TWO_HOSTS, {"RATE": "5gbit", "SUIRO_OVERLAP": "0"}, ["float32"]),
}

HOSTS = 64
# Assumed. A bucket takes three messages to each other host.
SECONDS_A_MESSAGE = 10e-6

Row = dict[str, float]


def bytes_written() -> int:
    return int(re.findall(r"wchar: (\d+)", Path("/proc/self/io").read_text())[0])


def training_step(exchange: str) -> tuple[Step, int]:
    """The step, and how many buckets it sends."""
    import horovod.tensorflow as hvd
    from on_tf1 import adam, cnn, tf
    from problems import problem

    inputs, weights = problem("cnn")
    with tf.Graph().as_default() as graph:
        holders = [tf.placeholder(a.dtype, (None, *a.shape[1:])) for a in inputs]
        loss = cnn(holders[0], holders[1], [tf.Variable(w) for w in weights])
        optimizer = adam()
        if exchange != "nothing":
            compression = hvd.Compression.fp16 if exchange == "float16" else hvd.Compression.none
            optimizer = hvd.DistributedOptimizer(optimizer, compression=compression)
        train = optimizer.minimize(loss)
        session = tf.Session(config=tf.ConfigProto(intra_op_parallelism_threads=1))
        session.run(tf.global_variables_initializer())
    buckets = sum(op.type == "HorovodGroupedAllreduce" for op in graph.get_operations())
    return lambda: session.run([loss, train], dict(zip(holders, inputs)))[0], buckets


def be_a_rank(exchanges: list[str], rounds: int) -> None:
    """Rank 0 working alone takes turns with each exchange, so that all meet the same machine."""
    import horovod.tensorflow as hvd
    import numpy as np

    hvd.init()
    alone, _ = training_step("nothing")
    steps = {exchange: training_step(exchange) for exchange in exchanges}
    # The ranks have equal batches, so their average gradient is one rank's.
    expected = np.array([alone() for _ in range(4)])
    for exchange, (step, _) in steps.items():
        losses = np.array([step() for _ in expected])
        np.testing.assert_allclose(losses, expected, 1e-2 if exchange == "float16" else 0)

    def timed(step: Step) -> float:
        step()  # Its weights are not in the cache.
        return seconds_each(step, STEPS_A_ROUND)

    times: dict[str, list[float]] = {name: [] for name in ["alone", *exchanges]}
    sent = {}
    estimate = timed(alone)
    for _ in range(rounds):
        if hvd.rank() > 0:
            time.sleep(estimate * (STEPS_A_ROUND + 1))
        times["alone"].append(hvd.broadcast_object(timed(alone) if hvd.rank() == 0 else None))
        for exchange, (step, _) in steps.items():
            before = bytes_written()
            seconds = timed(step)
            sent[exchange] = (bytes_written() - before) / (STEPS_A_ROUND + 1)
            times[exchange].append(max(hvd.allgather_object(seconds)))
    medians = {name: statistics.median(each) for name, each in times.items()}
    rows = {
        name: {"alone": medians["alone"], "step": medians[name], "sent": sent[name], "buckets": n}
        for name, (_, n) in steps.items()
    }
    if hvd.rank() == 0:
        print(json.dumps(rows))


def run_job(name: str, rounds: int) -> dict[str, Row]:
    launcher, environment, exchanges = JOBS[name]
    command = [*launcher, "-np", "2", sys.executable, "-m", "suiro", "run", __file__]
    command += ["--rounds", str(rounds), "--as-rank", *exchanges]
    return json.loads(subprocess.check_output(command, env={**os.environ, **environment}))


def print_results(jobs: dict[str, dict[str, Row]]) -> None:
    print("| Route | Exchanging | One rank | Two ranks | Of twice the throughput | Sent by TCP |")
    print("|---|---|--:|--:|--:|--:|")
    for name, rows in jobs.items():
        for exchange, row in rows.items():
            print(
                f"| {name} | {exchange} | {row['alone'] * 1e3:.1f} ms | {row['step'] * 1e3:.1f} ms "
                f"| {row['alone'] / row['step']:.0%} | {row['sent'] / 1e6:.1f} MB |"
            )


def print_projection(rows: dict[str, Row], apart: float) -> None:
    """`apart` is a step with no exchange. Ranges run from hiding all the wire's time to none."""
    growth = 2 * (HOSTS - 1) / HOSTS
    print(f"\n| Projected: {HOSTS} hosts at | Exchanging | Step | Throughput over one rank's |")
    print("|---|---|--:|--:|")
    for gigabits in (10, 25, 100):
        for exchange, row in rows.items():
            messages = row["buckets"] * 3 * (HOSTS - 1) * SECONDS_A_MESSAGE
            work = apart + (row["step"] - apart) * growth + messages
            wire = row["sent"] * growth * 8 / (gigabits * 1e9)
            best, worst = max(work, wire), work + wire
            print(
                f"| {gigabits} Gb/s | {exchange} | {best * 1e3:.0f} to {worst * 1e3:.0f} ms "
                f"| {HOSTS * row['alone'] / best:.0f}x to {HOSTS * row['alone'] / worst:.0f}x |"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=13, help="the median round counts")
    parser.add_argument("--one-host", action="store_true", help="make no network namespaces")
    parser.add_argument("--as-rank", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.as_rank:
        return be_a_rank(args.as_rank, args.rounds)

    jobs = {name: run_job(name, args.rounds) for name in (["One host"] if args.one_host else JOBS)}
    print_results(jobs)
    if not args.one_host:
        print_projection(jobs["TCP"], jobs["One host"]["nothing"]["step"])
    row = jobs["One host"]["float32"]
    if row["alone"] / row["step"] < TARGET:
        sys.exit(f"Two ranks on one host missed the target of {TARGET:.0%}")


if __name__ == "__main__":
    main()
