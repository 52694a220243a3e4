"""The options of `suiro run` that watch a program's runs."""

from __future__ import annotations

import atexit
import os
import sys
from contextlib import ExitStack

from suiro._src.profiler.instruments import Profiler, find_nan, print_plans

_DEFAULT_TRACE = "suiro-trace.json"


def watch(options: dict[str, str | None], program: str) -> None:
    """Starts what `options` ask for, until the process exits. Raises ValueError for a bad one."""
    if "--json" in options and "--profile" not in options:
        raise ValueError("--json goes with --profile")
    if options.get("--find-nan") not in (None, "harmful"):
        raise ValueError(f"--find-nan takes only =harmful, not ={options['--find-nan']}")
    if options.get("--plan") is not None:
        raise ValueError("--plan takes no value")

    scopes = ExitStack()
    if "--profile" in options:
        trace, data = options["--profile"], options.get("--json")
        trace = _writable(_DEFAULT_TRACE if trace is None else trace, program)
        data = None if data is None else _writable(data, program)
        if trace == data:
            raise ValueError("--profile and --json must name different files")
        profiler = Profiler()
        scopes.callback(_report, profiler, trace, "--json" in options, data, os.getpid())
        scopes.enter_context(profiler)
    if "--plan" in options:
        scopes.enter_context(print_plans())
    if "--find-nan" in options:
        scopes.enter_context(find_nan(harmful_only=options["--find-nan"] is not None))
    # The first handler runs last, after the program's own and after its threads have ended.
    atexit.register(scopes.close)


def _writable(name: str, program: str) -> str:
    """Checked now, as the program may run for hours, and absolute, as it may change folder."""
    path = os.path.abspath(name)
    if os.path.exists(path) and os.path.exists(program) and os.path.samefile(path, program):
        raise ValueError(f"{name!r} is the program itself; name another file to write")
    existing = path if os.path.exists(path) else os.path.dirname(path)
    if os.path.isdir(existing) == (existing == path) or not os.access(existing, os.W_OK):
        raise ValueError(f"cannot write the file {name!r}")
    return path


def _report(profiler: Profiler, trace: str, as_json: bool, data: str | None, process: int) -> None:
    if os.getpid() != process:  # A forked child has its parent's exit handlers.
        return
    if not as_json or data is not None:
        print(f"\n{profiler}", file=sys.stderr)
    try:
        if data is not None:
            with open(data, "w", encoding="utf-8") as file:
                print(profiler.to_json(), file=file)
        elif as_json:
            print(profiler.to_json(), flush=True)
        profiler.save_trace(trace)
    except OSError as error:
        print(f"suiro: cannot save the profile: {error}", file=sys.stderr)
    else:
        print(f"Open {trace} in Perfetto to see each step.", file=sys.stderr)
