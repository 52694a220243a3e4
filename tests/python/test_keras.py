"""Keras 2.2.4 on suiro, by itself and as tf.keras. The programs are in keras_programs/."""

import json
import subprocess
import sys
import tarfile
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


def test_standalone_keras_is_mended_for_itself_alone(tmp_path):
    command = [sys.executable, PROGRAMS / "standalone_libraries.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def assert_same_predictions(found, expected):
    assert found.keys() == expected.keys()
    for model, results in expected.items():
        for step, values in results.items():
            np.testing.assert_allclose(found[model][step], values, atol=1e-4, err_msg=model + step)


def test_what_tensorflows_keras_saved_opens_and_resumes_training(tmp_path):
    with tarfile.open(PROGRAMS / "saved.tar.xz") as archive:
        for member in archive:
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    expected = json.loads((tmp_path / "expected.json").read_text())
    assert_same_predictions(output_of("model_files.py", "load", tmp_path), expected)


def test_what_tf_keras_saves_opens_and_resumes_training(tmp_path):
    saved = output_of("model_files.py", "save", tmp_path)
    assert_same_predictions(output_of("model_files.py", "load", tmp_path), saved)


def test_check_knows_the_names_of_tf_keras(tmp_path):
    (tmp_path / "a.py").write_text("import tensorflow as tf\ntf.keras.layers.Dense, tf.keras.none")
    command = [sys.executable, "-m", "suiro", "check", "a.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "a.py:2: tf.keras.none\nfiles checked: 1; unsupported names: 1\n"


@pytest.fixture(scope="module")
def idioms():
    return output_of("idioms.py")


@pytest.mark.parametrize("name", RECORDED)
def test_tf_keras_gives_tensorflows_numbers(idioms, name):
    np.testing.assert_allclose(idioms[name], RECORDED[name], rtol=1e-4, atol=1e-5)
