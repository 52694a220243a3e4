"""The examples run, and learn."""

import runpy
import subprocess
import sys
from pathlib import Path

import suiro as tf

ROOT = Path(__file__).resolve().parents[2]


def test_concepts(capsys):
    with tf.Graph().as_default():
        runpy.run_path(str(ROOT / "examples/concepts.py"))
    assert capsys.readouterr().out.endswith("counts: 1 2 3 4 5\n")


def test_char_lstm_learns_a_repeated_phrase(tmp_path):
    phrase = "water finds its level "
    (tmp_path / "text").write_text(phrase * 20)
    script = [ROOT / "examples/char_lstm.py", "--text", tmp_path / "text", "--steps", "60"]
    output = subprocess.check_output([sys.executable, "-m", "suiro", "run", *script], text=True)
    assert output.startswith(phrase * 3)
