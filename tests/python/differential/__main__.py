"""Compares suiro with a live TensorFlow 1.15.5, or records that for test_differential.py."""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from . import records
from .draws import FLAVOURS
from .judge import differences
from .problems import PROBLEMS
from .trials import Trial


def ask(python, trials):
    answer = subprocess.run(
        [python, "-m", "differential.oracle"],
        input=json.dumps(trials),
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).resolve().parent.parent,
        check=True,
    )
    return dict(zip(trials, map(json.loads, answer.stdout.splitlines()), strict=True))


def main():
    parser = argparse.ArgumentParser("differential", description=__doc__)
    parser.add_argument("python", help="a Python that has TensorFlow 1.15.5")
    parser.add_argument("seeds", type=int, nargs="*", help="with none, seed 0 is recorded")
    parser.add_argument("--only", default="", help="a regular expression for the problems' names")
    options = parser.parse_args()
    names = [name for name in PROBLEMS if re.search(options.only, name)]
    trials = [Trial(n, f, seed) for n in names for f in FLAVOURS for seed in options.seeds or [0]]
    theirs = ask(options.python, trials)
    if not options.seeds:
        records.save({**records.load(), **theirs} if options.only else theirs)
    counts = Counter()
    found = [line for trial in trials for line in differences(trial, theirs[trial], counts)]
    print(*found, *(f"{count} {what}" for what, count in counts.items()), sep="\n")
    print(len(found), "differences")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
