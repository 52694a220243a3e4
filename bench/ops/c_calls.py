"""Runs bench/c_api.cc, one binary, on suiro's library and on the one in TensorFlow 2's package."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from report import SUIRO, Rows
from worker import TF2

FIND_PACKAGE = "import importlib.util; print(importlib.util.find_spec('tensorflow').origin)"


def times_of(program: str, library_path: str = "") -> dict[str, float]:
    environment = os.environ | {"LD_LIBRARY_PATH": library_path}
    done = subprocess.run([program], env=environment, capture_output=True, text=True, check=True)
    return {call: float(us) for call, us in re.findall(r"(\w+) +([\d.]+) us", done.stdout)}


def time_c_calls(program: str, tf2_python: str) -> Rows:
    package = Path(subprocess.check_output([tf2_python, "-c", FIND_PACKAGE], text=True)).parent
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "libtensorflow.so.2").symlink_to(package / "libtensorflow_cc.so.2")
        times = {SUIRO: times_of(program), TF2: times_of(program, f"{folder}:{package}")}
    return {
        f"c_api.{call}:small": {engine: {"us": times[engine][call]} for engine in times}
        for call in times[SUIRO]
    }
