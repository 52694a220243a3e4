"""The commands' arguments, help and exit statuses."""

from __future__ import annotations

import argparse
import importlib
import os
import sys

from suiro import _engine
from suiro._src.cli.model_tools.text import Mistake, printable
from suiro._src.framework.errors import OpError

_MODEL = """\
MODEL is a GraphDef, a MetaGraph, a checkpoint (its prefix, its folder or any of its files), a
SavedModel's folder, an event file or a Keras HDF5 file. Its kind is told from its contents.

The exit status is 0 on success, 1 if the model cannot be read or run, and 2 if the arguments or
the inputs do not suit it."""


def _parser(command: str, description: str, *examples: str) -> argparse.ArgumentParser:
    shown = "".join(f"  suiro {command} {example}\n" for example in examples)
    parser = argparse.ArgumentParser(
        prog=f"suiro {command}",
        usage="%(prog)s MODEL [OPTION...]",
        description=description,
        epilog=f"examples:\n{shown}\n{_MODEL}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("model", metavar="MODEL", help="the model's file or folder")
    parser.add_argument(
        "--tags", metavar="TAG,...", help="which graph of a SavedModel (default: serve)"
    )
    parser.add_argument(
        "--allow-code", action="store_true", help="run the Python in a Keras file's Lambda layers"
    )
    return parser


def _add_list(parser: argparse.ArgumentParser, flag: str, metavar: str, help: str) -> None:
    parser.add_argument(flag, metavar=metavar, action="extend", nargs="+", default=[], help=help)


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--signature", metavar="NAME", help="which signature of a SavedModel")
    _add_list(parser, "--fetch", "NAME", "outputs, by signature key, node name or tensor name")


def _add_checkpoint(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--checkpoint", metavar="PATH", help="where the variables' values are")


def _inspect() -> argparse.ArgumentParser:
    parser = _parser(
        "inspect",
        "Lists a model's inputs, outputs, signatures, variables and ops, a checkpoint's tensors\n"
        "with their statistics, or what an event or TFRecord file holds.",
        "frozen.pb",
        "run/model.ckpt-100 --json",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def _draw() -> argparse.ArgumentParser:
    parser = _parser(
        "draw",
        "Draws a model's graph with Graphviz. Scopes are folded until the picture is readable.",
        "frozen.pb -o graph.svg",
        "run/model.ckpt-100 --fetch logits --expand conv1 -o logits.png",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help=".svg, .png, .pdf or .dot (default: print DOT)"
    )
    _add_run_options(parser)
    _add_list(parser, "--feed", "NAME", "tensors that the run is given, where the picture starts")
    _add_list(parser, "--expand", "SCOPE", "scopes to open; PREFIX* parts a box with that title")
    parser.add_argument(
        "--boxes",
        metavar="N",
        type=int,
        default=_engine.default_boxes,
        help="about how many boxes to allow (default: %(default)s)",
    )
    parser.add_argument("--all", action="store_true", help="draw every node, and fold nothing")
    return parser


def _delimiter(word: str) -> str:
    character = "\t" if word in ("\\t", "tab") else word
    if len(character) != 1 or character in '"\r\n':
        raise argparse.ArgumentTypeError(f"{word!r} is not one character that can part cells")
    return character


def _predict() -> argparse.ArgumentParser:
    parser = _parser(
        "predict",
        "Runs a model once, and prints or saves its outputs.",
        "export/ --input x=rows.csv",
        "frozen.pb --input image=cat.jpg keep_prob=1.0 --resize --fetch scores -o scores.npy",
    )
    _add_list(
        parser,
        "--input",
        "[NAME=]FILE",
        ".npy, .npz, .json, .csv, .png, .jpg, or a JSON value in place of a file; with no NAME, "
        "the only input, or those that the file names",
    )
    _add_run_options(parser)
    _add_checkpoint(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="save as .npy, .npz, .json or .csv")
    parser.add_argument("--json", action="store_true", help="print every value, as JSON")
    images = parser.add_argument_group("images")
    images.add_argument("--resize", action="store_true", help="stretch to the model's size")
    images.add_argument(
        "--pixels",
        nargs=2,
        type=float,
        metavar=("BLACK", "WHITE"),
        help="the range that the model takes, such as 0 1 or -1 1 (default: as stored)",
    )
    tables = parser.add_argument_group("CSV files")
    tables.add_argument("--columns", metavar="NAME,...", help="which to use, and in what order")
    tables.add_argument(
        "--delimiter",
        type=_delimiter,
        metavar="CHARACTER",
        help=r"what parts the cells; '\t' is a tab (default: from the header or the file's ending)",
    )
    tables.add_argument(
        "--quotes", action=argparse.BooleanOptionalAction, help="whether quotes enclose cells"
    )
    tables.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether there is a row of names"
    )
    tables.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    return parser


def _freeze() -> argparse.ArgumentParser:
    parser = _parser(
        "freeze",
        "Writes one GraphDef with just what the outputs need, and constants for the variables.",
        "export/ -o frozen.pb",
        "run/model.ckpt-100 --fetch logits -o frozen.pb",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", required=True, help="text if it ends in .pbtxt"
    )
    _add_run_options(parser)
    _add_checkpoint(parser)
    parser.add_argument("--json", action="store_true", help="print what was written as JSON")
    return parser


_COMMANDS = {
    "inspect": (_inspect, "inspecting"),
    "draw": (_draw, "drawing"),
    "predict": (_predict, "predicting"),
    "freeze": (_freeze, "freezing"),
}


def run(command: str, words: list[str]) -> int:
    """Runs a command, and gives its exit status."""
    make_parser, module = _COMMANDS[command]
    options = make_parser().parse_args(words)
    # Names and strings from a file may be more than the terminal can encode.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        importlib.import_module(f"{__package__}.{module}").main(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Mistake, OpError, OSError, ValueError, TypeError, LookupError, RuntimeError) as error:
        if os.environ.get("SUIRO_TRACEBACK") == "1":
            raise
        message = error.args[0] if isinstance(error, KeyError) else error
        lines = map(printable, str(message).split("\n"))
        print(f"suiro {command}:", "\n".join(lines), file=sys.stderr)
        return 2 if isinstance(error, Mistake) else 1
    return 0
