"""Times ops and tasks on suiro and TensorFlow in turn, and prints the worst first.

Exits with 1 if a case fails, differs from a peer or falls short, or the mean does.
"""

import argparse
import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import IO

from c_calls import time_c_calls
from report import SUIRO, Report, Rows
from worker import CASES, ONE_CORE, TF1, TF2, TF2_EAGER

CLOSE_SPEED_UP = 1.5
WORKER = Path(__file__).with_name("worker.py")


class Engine:
    """A worker process, started when first needed, and again if a case ends it."""

    def __init__(self, name: str, launcher: list[str], log: IO[str]) -> None:
        self._command = [*launcher, str(WORKER), name]
        self._log = log
        self._process: subprocess.Popen | None = None

    def measure(self, case: str) -> dict:
        self._process = self._process or subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        assert self._process.stdin and self._process.stdout
        print(case, file=self._process.stdin, flush=True)
        if answer := self._process.stdout.readline():
            return json.loads(answer)
        status, self._process = self._process.wait(), None
        return {"error": f"the process ended with status {status}; see {self._log.name}"}

    def close(self) -> None:
        if self._process:
            self._process.communicate()


def is_close_run(name: str, engines: dict[str, dict]) -> bool:
    """Whether noise could decide the case, so that later passes time it again on every engine."""
    return any(c.speed_up < CLOSE_SPEED_UP for c in Report({name: engines}).compared)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="time only cases that match it")
    parser.add_argument("--tf2", metavar="PYTHON", help="an interpreter that has TensorFlow 2")
    parser.add_argument("--tf1", metavar="PYTHON", help="one that has TensorFlow 1.15")
    parser.add_argument("--c-api", metavar="PROGRAM", help="bench/c_api.cc, compiled")
    parser.add_argument("--passes", type=int, default=3, help="for close cases; the best counts")
    parser.add_argument("--show", type=int, default=40, help="how many of the worst to print")
    parser.add_argument("--out", type=Path, default=Path("build/bench"), help="where results go")
    parser.add_argument(
        "--recall", action="store_true", help="reuse the peers' times from earlier runs, for tuning"
    )
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    names = [name for name in CASES if re.search(args.pattern, name)]
    if not names:
        sys.exit(f"No case matches {args.pattern}. Their names are like {next(iter(CASES))}.")
    ours = [sys.executable, "-m", "suiro", "run"]
    peers = {TF2: args.tf2, TF2_EAGER: args.tf2, TF1: args.tf1}
    launchers = {SUIRO: ours, ONE_CORE: ours} | {
        k: [python] for k, python in peers.items() if python
    }
    args.out.mkdir(parents=True, exist_ok=True)
    store = args.out / "ops.json"
    earlier: Rows = json.loads(store.read_text()) if store.exists() else {}
    recalled = {
        name: {e: row for e, row in earlier.get(name, {}).items() if e in peers and "us" in row}
        for name in (names if args.recall else ())
    }
    rows: Rows = {name: dict(recalled.get(name, {})) for name in names}
    with contextlib.ExitStack() as stack:
        stack.callback(
            lambda: store.write_text(json.dumps(earlier | {k: v for k, v in rows.items() if v}))
        )
        log = stack.enter_context((args.out / "ops.log").open("w"))
        engines = {name: Engine(name, launcher, log) for name, launcher in launchers.items()}
        for engine in engines.values():
            stack.callback(engine.close)
        for index, name in enumerate(names * args.passes):
            if index >= len(names) and not is_close_run(name, rows[name]):
                continue

            for who in (SUIRO, *CASES[name].peers):
                if who in engines and who not in recalled.get(name, ()):
                    row = engines[who].measure(name)
                    rows[name][who] = min(
                        rows[name].get(who, row), row, key=lambda r: r.get("us", 0)
                    )

    if args.c_api and args.tf2 and re.search(args.pattern, "c_api"):
        rows |= time_c_calls(args.c_api, args.tf2)

    report = Report(rows)

    (args.out / "ops.md").write_text(report.markdown(len(rows)))
    if args.recall:
        print("Some of the peers' times are from earlier runs.\n")
    print(report.markdown(args.show))
    return 0 if report.meets_targets() else 1


if __name__ == "__main__":
    sys.exit(main())
