"""The files and values that `suiro predict` takes as inputs."""

from __future__ import annotations

import base64
import json
import os
import re
import sys
import zipfile
import zlib
from argparse import Namespace
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from suiro._src.cli.model_tools import requests
from suiro._src.cli.model_tools.model import Files
from suiro._src.cli.model_tools.tables import Table
from suiro._src.cli.model_tools.text import Mistake, form_text, is_text, note, sizes_of
from suiro._src.framework import Graph, Tensor, raw
from suiro._src.framework.errors import OpError
from suiro._src.framework.session import Session

_SIGNATURES = {b"\x93NUMPY": "numpy", b"PK\3\4": "numpy", b"\x89PNG": "image", b"\xff\xd8": "image"}
_ENDINGS = {".json": "json", ".jsonl": "json", ".csv": "csv", ".tsv": "csv"}
_REQUEST = re.compile(rb'\s*\{\s*"(signature_name|instances|inputs|examples|context)"\s*:')


@cache
def _read_once(source: str) -> bytes:
    """A pipe gives its bytes only to the first reader."""
    return sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()


forget_files = _read_once.cache_clear


def _contents(source: str) -> tuple[str, bytes]:
    """The kind and the bytes of a file, of the standard input, or of a value given in place."""
    if os.path.isdir(source):
        raise Mistake(f"'{source}' is a folder; give a file")
    if source == "-" or os.path.exists(source):
        contents = _read_once(source)
    else:
        value = {"True": "true", "False": "false"}.get(source, source)
        try:
            json.loads(value)
        except (ValueError, RecursionError):
            raise Mistake(
                f"'{source}' is neither a file nor a JSON value, such as 0.5, [1,2] or '\"text\"'"
            ) from None
        return "json", os.fsencode(value)
    for signature, kind in _SIGNATURES.items():
        if contents.startswith(signature):
            return kind, contents
    if source == "-" and _REQUEST.match(contents):
        return "json", contents
    return _ENDINGS.get(os.path.splitext(source)[1].lower(), ""), contents


def _text_kind(source: str) -> str:
    kind, contents = _contents(source)
    start = contents[:256].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    return kind or ("json" if start.startswith((b"[", b"{")) else "csv")


def read(source: str, tensor: Tensor, name: str, options: Namespace) -> np.ndarray:
    """The data for one input. A file of several arrays must have one with its name."""
    kind, contents = _contents(source)
    if is_text(tensor) and kind in ("", "image"):
        return _strings(source, contents)
    if kind == "image":
        return _image(source, contents, tensor, name, options)
    if _text_kind(source) == "csv":
        return Table(source, contents, options, {name: tensor}).for_input(name, tensor)
    data = _numpy(source, contents) if kind == "numpy" else _json(source, contents)
    if not isinstance(data, dict):
        return data
    if name not in data and len(data) != 1:
        raise Mistake(f"'{source}' has no '{name}'; it has {', '.join(data) or 'nothing'}")
    return data[name] if name in data else data.popitem()[1]


def read_named(source: str, inputs: Mapping[str, Tensor], options: Namespace) -> dict[str, Any]:
    """The arrays or columns that the file has names for, if any."""
    kind, contents = _contents(source)
    if not kind and not all(map(is_text, inputs.values())):
        kind = _text_kind(source)
    if kind == "csv" and len(inputs) > 1:
        return Table(source, contents, options, inputs).named_columns(inputs)
    if kind not in ("numpy", "json"):
        return {}
    data = _numpy(source, contents) if kind == "numpy" else _json(source, contents)
    return data if isinstance(data, dict) else {}


def signature_name(source: str) -> str:
    """The signature that a TensorFlow Serving request names. It is empty for other inputs."""
    contents = _contents(source)[1]
    if _text_kind(source) == "json" and b'"signature_name"' in contents.replace(b"\0", b""):
        return _request(source, contents)[0]
    return ""


def _strings(source: str, contents: bytes) -> np.ndarray:
    """The records of a TFRecord file, or else the whole file as one string."""
    try:
        files = Files.find(source)
    except OpError:
        return np.array(contents, object)
    return np.array(list(files.records()) if files.kind == "records" else contents, object)


def _numpy(source: str, contents: bytes) -> Any:
    try:
        loaded = np.load(BytesIO(contents), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return loaded
        arrays = {key: loaded[key] for key in loaded.files}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        cause = "it holds pickled objects" if "pickle" in str(error) else error
        raise Mistake(f"cannot read '{source}' as NumPy arrays: {cause}") from None
    if not all(isinstance(array, np.ndarray) for array in arrays.values()):
        raise Mistake(f"'{source}' is a zip archive, but no .npz file; save a spreadsheet as CSV")
    return arrays


def _image(source: str, contents: bytes, tensor: Tensor, name: str, options: Namespace) -> Any:
    sizes = ([None] * 3 + (sizes_of(tensor.shape) or []))[-3:]
    is_planar = sizes[0] in (1, 3) and sizes[2] not in (1, 3, 4) and tensor.shape.ndims == 4
    has_channels = is_planar or sizes[2] is None or sizes[2] <= 4
    if is_planar:
        sizes = [*sizes[1:], sizes[0]]
    elif not has_channels:
        sizes = [*sizes[1:], 1] if tensor.shape.ndims != 2 or sizes[1] else [None, None, 1]
    with Graph().as_default(), Session() as session:
        try:
            image = session.run(raw.DecodePng(contents, channels=sizes[2] or 0))
        except (OpError, ValueError) as error:
            raise Mistake(f"cannot read '{source}': {str(error).partition(': ')[2]}") from None
        height, width = sizes[0] or image.shape[0], sizes[1] or image.shape[1]
        if (height, width) != image.shape[:2]:
            if not options.resize:
                raise Mistake(
                    f"the model expects '{name}' to be {form_text(tensor)}, but '{source}' is "
                    f"{image.shape[0]} high and {image.shape[1]} wide; --resize stretches it"
                )
            resized = raw.ResizeBilinear(image[None], [height, width], half_pixel_centers=True)
            image = session.run(resized)[0]
    if options.pixels:
        black, white = options.pixels
        image = image * ((white - black) / 255) + black
    elif tensor.dtype.is_floating:
        note(f"'{name}' gets pixels from 0 to 255; --pixels sets another range")
    if not tensor.dtype.is_floating:
        image = np.rint(image)
    if has_channels:
        return image.transpose(2, 0, 1) if is_planar else image
    return image[..., 0] if sizes[1] else image.reshape(1, -1)


def _object(pairs: list[tuple[str, Any]]) -> Any:
    members = dict(pairs)
    if len(members) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key '{next(k for k in keys if keys.count(k) > 1)}' comes twice")
    is_bytes = members.keys() == {"b64"} and isinstance(members["b64"], str)
    if not is_bytes:
        return members
    text = members["b64"].strip()
    return base64.b64decode(text + "=" * (-len(text) % 4), "-_", validate=True)


def _request(source: str, contents: bytes) -> tuple[str, Any]:
    """The signature that the JSON names, if any, and its data."""
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    try:
        text = contents.decode(json.detect_encoding(contents)).rstrip("\x1a")
        try:
            value = decoder.decode(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data" or error.colno > 1:
                raise
            value = [decoder.decode(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError) as error:
        raise Mistake(f"'{source}' is not valid JSON: {error}") from None
    return requests.opened(value, source)


def _json(source: str, contents: bytes) -> Any:
    """An array, or a dict of them from an object or from a list of objects."""
    value = _request(source, contents)[1]
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        for number, row in enumerate(value):
            if odd := sorted(row.keys() ^ value[0].keys()):
                raise Mistake(f"only one of objects 0 and {number} in '{source}' has '{odd[0]}'")
        value = {key: [row[key] for row in value] for key in value[0]}
    if isinstance(value, dict):
        return {key: _array(item, f"'{key}' in '{source}'") for key, item in value.items()}
    return _array(value, f"'{source}'")


def _array(value: Any, what: str) -> np.ndarray:
    """Of Python's own objects, so that large integers stay exact."""
    try:
        array = np.array(value, object)
    except ValueError:
        array = None
    if array is None or array.ndim > 32 or any(isinstance(item, list) for item in array.flat):
        raise Mistake(f"the lists of {what} differ in length or depth, so they form no array")
    return array
