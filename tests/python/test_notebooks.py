"""`suiro run` on Jupyter notebooks."""

import json
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    def run_notebook(*cells, metadata=None, text=None):
        code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
        notebook = {"cells": [{"cell_type": "markdown", "source": "1 / 0"}, *code]}
        (tmp_path / "book").mkdir(exist_ok=True)
        contents = text or json.dumps({**notebook, "metadata": metadata or {}})
        (tmp_path / "book/a.ipynb").write_text(contents)
        command = [sys.executable, "-m", "suiro", "run", "book/a.ipynb"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    return run_notebook


def test_cells_share_their_names_and_show_their_last_value(run):
    cells = (
        "import tensorflow as tf\nx = tf.add(1, 2)",
        "int(tf.Session().run(x))",
        "4;",
        "__name__",
    )
    assert run(*cells) == (0, "3\n'__main__'\n", "")


def test_magics_and_shell_lines(run, tmp_path):
    status, output, errors = run(
        "%matplotlib inline\n!pip install -q tensorflow==1.15\n%env WORD=one\nprint?",
        "%%writefile helper.py\nvalue = 7",
        "%%time\nimport helper\nfor n in [helper.value]:\n    !echo {n} $n \\\n  $WORD",
        "lines = !echo a; echo b\n%time size = len(lines)\n!exit 3\nsize",
        "print(7\n% 4, 1\n!= 2, '''\n%unknown\n!ls''')",
    )
    assert (status, output) == (0, "7 7 one\n2\n3 True \n%unknown\n!ls\n")
    assert (tmp_path / "book/helper.py").read_text() == "value = 7\n"
    for told in ("skipped %matplotlib inline", "pip install -q", "`exit 3` ended with status 3"):
        assert told in errors


def test_an_error_names_its_cell_and_line(run):
    status, output, errors = run("print(1)", "%matplotlib inline\n\n1 / 0", "print(2)")
    assert (status, output) == (1, "1\n")
    assert 'code cell 2", line 3, in <module>\n    1 / 0' in errors


@pytest.mark.parametrize(
    "cells, metadata, output",
    [
        (["print(1 / 2)", "print 'old'"], None, "0\nold\n"),
        (["print(1 / 2)"], {"language_info": {"version": "2.7.12"}}, "0\n"),
        (["x = 1\nfrom __future__ import division", "print 1 / 2"], None, "0.5\n"),
    ],
)
def test_python_2(run, cells, metadata, output):
    assert run(*cells, metadata=metadata)[:2] == (0, output)


def test_what_cannot_run_is_refused_before_any_cell_does(run):
    refusals = {
        "`%%cython`, in code cell 2": run("print(1)", "%%cython\nx = 1"),
        "no code cells": run(),
        "written in R": run("1", metadata={"language_info": {"name": "R"}}),
        "no Jupyter notebook": run(text="[]"),
    }
    for message, (status, output, errors) in refusals.items():
        assert (status, output) == (2, "") and message in errors
