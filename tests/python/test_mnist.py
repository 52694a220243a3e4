"""Where the MNIST reader finds its files, and what it says when it cannot."""

import gzip

import numpy as np
import pytest
from cases.mnist import write_files

from suiro.examples.tutorials.mnist import input_data

IMAGES = "train-images-idx3-ubyte.gz"


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path)
    return tmp_path


def read(folder, source=None):
    source_url = (source or folder / "nowhere").as_uri() + "/"
    return input_data.read_data_sets(str(folder), validation_size=1, source_url=source_url)


@pytest.mark.parametrize("name", [IMAGES, "train-images-idx3-ubyte", "train-images.idx3-ubyte"])
def test_unpacked_files_are_read(folder, name):
    expected = read(folder).train.images
    content = gzip.decompress((folder / IMAGES).read_bytes())
    (folder / IMAGES).unlink()
    (folder / name).write_bytes(content)
    np.testing.assert_array_equal(read(folder).train.images, expected)


def test_absent_files_are_fetched_once(folder):
    target = folder / "new" / "folder"
    np.testing.assert_array_equal(read(target, folder).test.images, read(folder).test.images)
    assert len(list(target.iterdir())) == 4
    assert read(target).train.num_examples == 8


def test_a_failed_fetch_says_which_files_go_where(folder):
    (folder / IMAGES).unlink()
    with pytest.raises(FileNotFoundError) as caught:
        read(folder)
    assert str(caught.value).endswith(f"in {folder}: {IMAGES}")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda packed: packed[:-12], "is damaged"),
        (lambda packed: gzip.decompress(packed)[:-1], "35 of 36 values"),
        (lambda packed: b"<html>Not found</html>", "not an IDX file of images"),
        (lambda packed: b"", "not an IDX file of images"),
    ],
)
def test_a_damaged_file_is_named(folder, damage, message):
    (folder / IMAGES).write_bytes(damage((folder / IMAGES).read_bytes()))
    with pytest.raises(ValueError, match=f"{IMAGES} .*{message}"):
        read(folder)
