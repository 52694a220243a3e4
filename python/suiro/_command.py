"""The `suiro` command. It parses its own arguments, as argparse would slow every start."""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType, TracebackType

import suiro
from suiro import _revive
from suiro._revive import python2

_USAGE = """\
usage: suiro run [OPTION...] SCRIPT [ARG...]
       suiro run [OPTION...] -m MODULE [ARG...]
       suiro check PATH...
       suiro inspect | draw | predict | freeze MODEL [--help]
       suiro --version

`run` runs a Python program with `import tensorflow` giving suiro. `check` lists the TensorFlow
names in files or folders that suiro lacks. Given a model's files, `inspect` lists what is in them,
`draw` draws the graph, `predict` runs it on data files, and `freeze` makes one file of them.

Options of `run`, as in `suiro run --profile train.py --epochs 1`:
  --profile[=FILE]      At the end, show time and memory by op and by source line, and write a
                        trace for Perfetto to FILE (suiro-trace.json).
  --json[=FILE]         Give that profile as JSON, in FILE or as the last line of the output.
  --find-nan[=harmful]  Stop at the first op that makes a NaN or an infinity; with =harmful, only
                        if that reaches a result or a variable.
  --plan                Print the compiled plan of each set of fetches.
  --plain               Do not translate Python 2, or restore what Python, NumPy, SciPy,
                        scikit-learn and Matplotlib have dropped, such as np.float.
SUIRO_TRACEBACK=1 keeps suiro's own frames in the traceback of an error."""


def main() -> None:
    words = sys.argv[1:]
    options = _take_run_options(words)
    match words:
        case ["-h" | "--help" | "help"] | ["run", "-h" | "--help"]:
            print(_USAGE)
        case ["--version"]:
            print("suiro", suiro.suiro_version)
        case ["check", path, *paths]:
            from suiro._check import check

            _revive.install()  # Keras cannot load without it.
            sys.exit(check([path, *paths]))
        case ["inspect" | "draw" | "predict" | "freeze" as command, *arguments]:
            from suiro._model_tools.arguments import run

            sys.exit(run(command, arguments))
        case ["check"]:
            _fail(f"name a file or folder to check\n{_USAGE}")
        case ["run", "-m", module, *arguments]:
            _run(module, arguments, is_module=True, options=options)
        case ["run", script, *arguments] if not script.startswith("-"):
            _run(script, arguments, is_module=False, options=options)
        case ["run"] | ["run", "-m"]:
            _fail(f"name a program to run\n{_USAGE}")
        case ["run", option, *_]:
            _fail(f"unknown option {option!r}; a program's options follow its name\n{_USAGE}")
        case [command, *_]:
            _fail(f"unknown command {command!r}\n{_USAGE}")
        case _:
            _fail(f"name a command\n{_USAGE}")


def _fail(message: str) -> None:
    print(f"suiro: {message}", file=sys.stderr)
    sys.exit(2)


def _take_run_options(words: list[str]) -> dict[str, str | None]:
    """Removes the options that follow `run`, and gives what came after the `=` of each."""
    options = {}
    while words[:1] == ["run"] and len(words) > 1:
        name, equals, value = words[1].partition("=")
        if words[1] != "--plain" and name not in ("--profile", "--json", "--find-nan", "--plan"):
            break
        options[name] = value if equals else None
        del words[1]
    return options


def _watch(options: dict[str, str | None], program: str) -> None:
    from suiro._diagnose.flags import watch

    try:
        watch(options, program)
    except ValueError as error:
        _fail(str(error))


def _run(
    program: str, arguments: list[str], is_module: bool, options: dict[str, str | None]
) -> None:
    """Sets the interpreter up as `python` would have, and runs the program in it."""
    revive = "--plain" not in options
    suiro.replace_tensorflow()
    if revive:
        _revive.install()
    # NumPy's idle BLAS threads spin for 2^28 cycles, at start-up and after every product, on the
    # cores that the engine needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    if options.keys() - {"--plain"}:
        _watch(options, program)
    main_module = ModuleType("__main__")
    vars(main_module).update(__builtins__=builtins, __annotations__={})
    sys.modules["__main__"] = main_module
    sys.argv[:] = ["-m" if is_module else program, *arguments]
    try:
        if is_module:
            _replace_first_path(os.getcwd())
            _run_module(program, sets_argv=True)
        elif os.path.isdir(program):
            _replace_first_path(os.path.abspath(program))
            _run_module("__main__", sets_argv=False)
        else:
            _replace_first_path(os.path.dirname(os.path.realpath(program)))
            _run_script(os.path.join(os.getcwd(), program), main_module, revive)
    except BaseException:
        _omit_launcher_from_traceback()
        raise


def _replace_first_path(folder: str) -> None:
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = folder


def _run_module(name: str, sets_argv: bool) -> None:
    import runpy

    # This is what `python -m` calls. The public run_module discards __main__ when it returns,
    # while the program's threads and exit handlers may still need it.
    runpy._run_module_as_main(name, sets_argv)  # type: ignore[attr-defined]


def _run_script(path: str, main_module: ModuleType, revive: bool) -> None:
    loader = SourceFileLoader("__main__", path)
    try:
        source = loader.get_data(path)
    except OSError as error:
        _fail(f"cannot open {path!r}: {error.strerror}")
    vars(main_module).update(__file__=path, __cached__=None, __loader__=loader)

    def compiled() -> CodeType:
        return compile(source, path, "exec", dont_inherit=True)

    if revive:
        python2.Loader("__main__", path).run(compiled, vars(main_module))
    else:
        exec(compiled(), vars(main_module))


def _omit_launcher_from_traceback() -> None:
    """Leaves the exception to the interpreter, so that exit statuses stay those of `python`."""
    report = sys.excepthook
    launcher = (__name__, python2.__name__, "runpy")

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        while trace and trace.tb_frame.f_code is not _run.__code__:
            trace = trace.tb_next
        while trace and trace.tb_frame.f_globals.get("__name__") in launcher:
            trace = trace.tb_next
        if os.environ.get("SUIRO_TRACEBACK") != "1":
            trace = _without_own_frames(trace)
        sys.excepthook = report
        report(kind, error.with_traceback(trace), trace)

    sys.excepthook = hook


def _without_own_frames(trace: TracebackType | None) -> TracebackType | None:
    folder = os.path.dirname(__file__) + os.sep
    kept = []
    while trace:
        if not trace.tb_frame.f_code.co_filename.startswith(folder):
            kept.append(trace)
        trace = trace.tb_next
    for entry in reversed(kept):
        trace = TracebackType(trace, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return trace
