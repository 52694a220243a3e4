"""Fetches files into Keras's cache."""

from __future__ import annotations

import hashlib
import os
import tarfile
import tempfile
import zipfile
from typing import Any

from suiro._src.keras.backend.config import keras_folder
from suiro._src.keras.utils.progress import Progbar

_BLOCK = 1 << 20


def _hash_file(fpath: Any, algorithm: str = "sha256", chunk_size: int = _BLOCK) -> str:
    digest = hashlib.new(algorithm)
    with open(fpath, "rb") as file:
        while block := file.read(chunk_size):
            digest.update(block)
    return digest.hexdigest()


def validate_file(
    fpath: Any, file_hash: str, algorithm: str = "auto", chunk_size: int = _BLOCK
) -> bool:
    """Whether a file has this "sha256" or "md5" hash. With "auto", the hash's length decides."""
    if algorithm == "auto":
        algorithm = "sha256" if len(file_hash) == 64 else "md5"
    return _hash_file(fpath, algorithm, chunk_size) == str(file_hash).lower()


def _download(origin: str, path: str) -> None:
    """Replaces `path` only with a whole file."""
    from urllib.request import urlretrieve

    print("Downloading data from", origin)
    bar = Progbar(None, unit_name="byte")

    def show(blocks: int, block_size: int, total: int) -> None:
        bar.target = total if total > 0 else None
        bar.update(min(blocks * block_size, total) if total > 0 else blocks * block_size)

    partial = f"{path}.{os.getpid()}.partial"
    try:
        urlretrieve(origin, partial, show)
        os.replace(partial, path)
    except OSError as error:
        raise OSError(
            f"URL fetch failure on {origin}: {error}. With no network, put the file at {path}"
        ) from error
    finally:
        if os.path.exists(partial):
            os.remove(partial)


def _extract(path: str, folder: str, formats: Any) -> None:
    """Writes nothing outside `folder`."""
    formats = ("tar", "zip") if formats == "auto" else formats or ()
    if "tar" in formats and tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            tar.extractall(folder, filter="data")
    elif "zip" in formats and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)


def get_file(
    fname: Any,
    origin: str,
    untar: bool = False,
    md5_hash: str | None = None,
    file_hash: str | None = None,
    cache_subdir: str = "datasets",
    hash_algorithm: str = "auto",
    extract: bool = False,
    archive_format: Any = "auto",
    cache_dir: Any = None,
) -> str:
    """The path of a file in the cache, which is downloaded unless it is there with this hash.

    With `untar`, the file is `fname` + ".tar.gz", and the result is what it unpacks to.
    """
    cache = os.path.expanduser(cache_dir or keras_folder())
    try:
        os.makedirs(folder := os.path.join(cache, cache_subdir), exist_ok=True)
    except OSError:
        os.makedirs(
            folder := os.path.join(tempfile.gettempdir(), ".keras", cache_subdir), exist_ok=True
        )
    result = os.path.join(folder, fname)
    path = result + ".tar.gz" * bool(untar)
    check = (file_hash, hash_algorithm) if file_hash else (md5_hash, "md5") if md5_hash else None
    if not os.path.exists(path):
        _download(origin, path)
    elif check and not validate_file(path, *check):
        print(f"{path} does not have the hash {check[0]}, so it is downloaded again.")
        _download(origin, path)
    if untar and not os.path.exists(result):
        _extract(path, folder, "tar")
    elif extract and not untar:
        _extract(path, folder, archive_format)
    return result
