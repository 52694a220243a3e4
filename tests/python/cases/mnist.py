"""The MNIST reader's arrays and its order of batches, on small files made here."""

import gzip
import importlib
import os
import struct
import tempfile

import numpy as np
from harness import case, each, sample


def write_files(folder):
    for part, count in (("train", 9), ("t10k", 2)):
        images = sample([count, 2, 2], "uint8", 0, 256)
        labels = sample([count], "uint8", 0, 10)
        for kind, array in (("images", images), ("labels", labels)):
            header = struct.pack(f">{array.ndim + 1}I", 0x800 + array.ndim, *array.shape)
            with gzip.open(
                os.path.join(folder, f"{part}-{kind}-idx{array.ndim}-ubyte.gz"), "w"
            ) as f:
                f.write(header + array.tobytes())


def _read(tf, **options):
    reader = importlib.import_module(tf.__name__ + ".examples.tutorials.mnist.input_data")
    with tempfile.TemporaryDirectory() as folder:
        write_files(folder)
        return reader.read_data_sets(folder, **{"validation_size": 2, **options})


@case(tolerance=0)
@each(options={"plain": {}, "raw": {"one_hot": True, "dtype": "uint8", "reshape": False}})
def arrays(tf, options):
    return [[part.images, part.labels, part.num_examples] for part in _read(tf, **options)]


@case(tolerance=0)
@each(seeds=[(5, None), (None, 6), (5, 6)], shuffle=[True, False])
def batches(tf, seeds, shuffle):
    tf.set_random_seed(seeds[0])
    train = _read(tf, seed=seeds[1]).train
    seen = [
        [train.next_batch(size, shuffle=shuffle), train.epochs_completed]
        for size in (3, 4, 2, 6, 9)
    ]
    return [seen, train.labels, np.random.randint(1000)]


@each(one_hot=[False, True])
def fake_data(tf, one_hot):
    train = _read(tf, fake_data=True, one_hot=one_hot).train
    return [np.array(part) for part in train.next_batch(2, fake_data=True)], train.num_examples


@case(raises=True)
@each(options={"dtype": {"dtype": "float64"}, "validation_size": {"validation_size": 10}})
def misuse(tf, options):
    _read(tf, **options)
