"""Keras 2.2.4 on suiro, by itself and as tf.keras. The programs are in keras_programs/."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

PROGRAMS = Path(__file__).with_name("keras_programs")
RECORDED = json.loads((PROGRAMS / "recorded.json").read_text())

pytestmark = pytest.mark.skipif(not find_spec("keras"), reason="needs the keras extra")


def output_of(program, *arguments):
    command = [sys.executable, "-m", "suiro", "run", PROGRAMS / program, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_standalone_keras_fits_saves_and_reloads_a_cnn_and_an_lstm(tmp_path):
    fitted, reloaded = (output_of("standalone.py", step, tmp_path) for step in ("fit", "reload"))
    for kind in ("cnn", "lstm"):
        assert fitted[kind]["accuracy"] > 0.9
        assert reloaded[kind] == fitted[kind]


@pytest.fixture(scope="module")
def idioms():
    return output_of("idioms.py")


@pytest.mark.parametrize("name", RECORDED)
def test_tf_keras_gives_tensorflows_numbers(idioms, name):
    np.testing.assert_allclose(idioms[name], RECORDED[name], rtol=1e-4, atol=1e-5)


def test_what_tf_keras_cannot_do_is_named():
    assert output_of("mistakes.py") == [
        "ValueError: give steps_per_epoch, since <Dataset ...> has no known end",
        "ValueError: fit cannot take batch_size when x gives whole batches",
        "ValueError: <Dataset ...> gives no batch",
        "NotImplementedError: suiro does not support compiling with the reduction 'sum'; "
        "use the default, which is the mean",
        "NotImplementedError: suiro does not support top_k in Precision",
        "AttributeError: suiro does not support tf.keras.estimator",
    ]
