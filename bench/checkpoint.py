"""Times saving and restoring 1 GiB of variables, beside plain writes and reads of as many bytes.

Run it as `suiro run bench/checkpoint.py`, or with a Python that has TensorFlow 1. Linux only.
"""

import argparse
import os
import re
import tempfile
import time
from pathlib import Path
from typing import Callable  # noqa: UP035 (TensorFlow 1 needs Python 3.7)

import tensorflow as tf

TOTAL_BYTES = 1 << 30
CHUNK_BYTES = 1 << 20


def report(label: str, action: Callable[[], object]) -> None:
    os.sync()
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    start = time.perf_counter()
    action()
    seconds = time.perf_counter() - start
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(f"{label:<32} {seconds:5.2f} s {int(peak) >> 10:5} MiB", flush=True)


def write_plainly(path: Path) -> None:
    chunk = os.urandom(CHUNK_BYTES)
    with path.open("wb", buffering=0) as file:
        for _ in range(TOTAL_BYTES // CHUNK_BYTES):
            file.write(chunk)
        os.fsync(file.fileno())


def read_plainly(path: Path) -> None:
    chunk = bytearray(CHUNK_BYTES)
    with path.open("rb", buffering=0) as file:
        while file.readinto(chunk):
            pass


def evict(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variables", type=int, default=64)
    parser.add_argument("--folder", default=".", help="on the disk to measure")
    args = parser.parse_args()
    size = TOTAL_BYTES // 4 // args.variables
    variables = [tf.Variable(tf.random_uniform([size])) for _ in range(args.variables)]
    saver, session = tf.train.Saver(), tf.Session()
    for variable in variables:
        session.run(variable.initializer)

    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        prefix, data = f"{folder}/net", Path(folder, "net.data-00000-of-00001")
        report("plain write and fsync", lambda: write_plainly(data))
        evict(data)
        report("plain read from disk", lambda: read_plainly(data))
        data.unlink()
        for label in ("save", "save over the same name"):
            report(label, lambda: saver.save(session, prefix, write_meta_graph=False))
        report("restore from the page cache", lambda: saver.restore(session, prefix))
        evict(data)
        report("restore from disk", lambda: saver.restore(session, prefix))


if __name__ == "__main__":
    main()
