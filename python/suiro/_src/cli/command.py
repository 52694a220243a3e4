"""The `suiro` command. It parses its own arguments, as argparse would slow every start."""

from __future__ import annotations

import builtins
import os
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType, TracebackType
from typing import NoReturn

from suiro._src import old_programs
from suiro._src.importing.finder import replace_tensorflow
from suiro._src.old_programs import python2, survey

_USAGE = """\
usage: suiro run [OPTION...] SCRIPT [ARG...]
       suiro run [OPTION...] -m MODULE [ARG...]
       suiro check PATH...
       suiro inspect | draw | predict | freeze MODEL [--help]
       suiro --version

`run` runs a Python program or a notebook with `import tensorflow` giving suiro. `check` lists the
TensorFlow names in files or folders that suiro lacks. Given a model's files, `inspect` lists what
is in them, `draw` draws the graph, `predict` runs it on data files, and `freeze` makes one file.

Options of `run`, as in `suiro run --profile train.py --epochs 1`:
  --profile[=FILE]      At the end, show time and memory by op and by source line, and write a
                        trace for Perfetto to FILE (suiro-trace.json).
  --json[=FILE]         Give that profile as JSON, in FILE or as the last line of the output.
  --find-nan[=harmful]  Stop at the first op that makes a NaN or an infinity; with =harmful, only
                        if that reaches a result or a variable.
  --plan                Print the compiled plan of each set of fetches.
  --python2, --python3  Say which Python the program is written in, where its files do not.
  --plain               Do not translate Python 2, or restore what Python, NumPy, SciPy,
                        scikit-learn and Matplotlib have dropped, such as np.float.
SUIRO_TRACEBACK=1 keeps suiro's own frames in the traceback of an error."""
_PYTHONS = {"--python2": 2, "--python3": 3, "--plain": None}


def main() -> None:
    words = sys.argv[1:]
    options = _take_run_options(words)
    match words:
        case ["-h" | "--help" | "help"] | ["run", "-h" | "--help"]:
            print(_USAGE)
        case ["--version"]:
            from suiro import _engine

            print("suiro", _engine.version)
        case ["check", path, *paths]:
            from suiro._src.cli.check import check

            sys.exit(check([path, *paths]))
        case ["inspect" | "draw" | "predict" | "freeze" as command, *arguments]:
            from suiro._src.cli.model_tools.arguments import run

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


def _fail(message: str) -> NoReturn:
    print(f"suiro: {message}", file=sys.stderr)
    sys.exit(2)


def _take_run_options(words: list[str]) -> dict[str, str | None]:
    """Removes the options that follow `run`, and gives what came after the `=` of each."""
    options = {}
    while words[:1] == ["run"] and len(words) > 1:
        name, equals, value = words[1].partition("=")
        if words[1] not in _PYTHONS and name not in ("--profile", "--json", "--find-nan", "--plan"):
            break
        options[name] = value if equals else None
        del words[1]
    return options


def _watch(options: dict[str, str | None], program: str) -> None:
    from suiro._src.cli.watch_options import watch

    try:
        watch(options, program)
    except ValueError as error:
        _fail(str(error))


def _run(
    program: str, arguments: list[str], is_module: bool, options: dict[str, str | None]
) -> None:
    """Sets the interpreter up as `python` would have, and runs the program in it."""
    revive = "--plain" not in options
    if len(chosen := [flag for flag in _PYTHONS if flag in options]) > 1:
        _fail(f"{' and '.join(chosen)} exclude each other")
    settled = chosen[0] if chosen else None
    replace_tensorflow()
    if revive:
        old_programs.install()
    # NumPy's idle BLAS threads spin for 2^28 cycles, at start-up and after every product, on the
    # cores that the engine needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    if options.keys() - _PYTHONS:
        _watch(options, program)
    main_module = ModuleType("__main__")
    vars(main_module).update(__builtins__=builtins, __annotations__={})
    sys.modules["__main__"] = main_module
    sys.argv[:] = ["-m" if is_module else program, *arguments]
    try:
        if is_module:
            _replace_first_path(os.getcwd())
            _choose_python(settled, [], program)
            _run_module(program, sets_argv=True)
        elif os.path.isdir(program):
            _replace_first_path(os.path.abspath(program))
            _choose_python(settled, [], "__main__")
            _run_module("__main__", sets_argv=False)
        else:
            _replace_first_path(os.path.dirname(os.path.realpath(program)))
            run = _run_notebook if program.lower().endswith(".ipynb") else _run_script
            run(os.path.join(os.getcwd(), program), main_module, settled)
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


def _choose_python(flag: str | None, start: list[survey.Source], module: str = "") -> None:
    python2.version = _PYTHONS[flag] if flag else survey.version_of(start, module)
    if python2.version == 2:
        from importlib.util import find_spec

        if find_spec("fissix") is None:
            _fail("the program is Python 2; install suiro[python2], or else give --python3")


def _contents(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        _fail(f"cannot open {path!r}: {error.strerror}")


def _run_script(path: str, main_module: ModuleType, flag: str | None) -> None:
    source, members = _contents(path), vars(main_module)
    members.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))

    def compiled() -> CodeType:
        return compile(source, path, "exec", dont_inherit=True)

    if flag == "--plain":
        exec(compiled(), members)
        return
    main = survey.Source(path, source, None)
    with suppress(SyntaxError):
        main.code = compiled()
    _choose_python(flag, [main])
    code = python2.Loader("__main__", path).chosen(lambda: main.code or compiled())
    members.update(python2.lost_builtins(code))
    exec(code, members)


def _run_notebook(path: str, main_module: ModuleType, flag: str | None) -> None:
    from suiro._src.cli.notebook import Notebook

    try:
        notebook = Notebook(path, _contents(path))
    except ValueError as error:
        _fail(f"cannot run {path!r}: {error}")
    os.chdir(os.path.dirname(path))  # As Jupyter does.
    _choose_python(flag or ("--python2" if notebook.had_python2 else None), notebook.sources)
    if python2.version == 2:
        print(f"suiro: {path} is Python 2; running a translation of it", file=sys.stderr)
    notebook.run(vars(main_module), revive=flag != "--plain")


def _omit_launcher_from_traceback() -> None:
    """Leaves the exception to the interpreter, so that exit statuses stay those of `python`."""
    report = sys.excepthook
    launcher = (__name__, python2.__name__, "suiro._src.cli.notebook", "runpy")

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
    folder = os.path.dirname(os.path.dirname(__file__)) + os.sep
    kept = []
    while trace:
        if not trace.tb_frame.f_code.co_filename.startswith(folder):
            kept.append(trace)
        trace = trace.tb_next
    for entry in reversed(kept):
        trace = TracebackType(trace, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return trace
