"""`suiro run` is `python`, but for what `import tensorflow` gives."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import suiro

RUN = ("-m", "suiro", "run")


@pytest.fixture
def python(tmp_path):
    """Runs Python in a folder of its own, where another `tensorflow` is installed."""
    write(tmp_path / "installed/tensorflow/__init__.py", "ORIGINAL = True")
    write(tmp_path / "installed/tensorflow/only_there.py", "")
    path = [tmp_path / "installed", Path(suiro.__file__).parent.parent]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path))}

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
        return done.returncode, done.stdout, done.stderr

    return run


def write(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source))


@pytest.mark.parametrize(
    "program", [["app/main.py"], ["./link.py"], ["app"], ["-m", "app.main"], ["-m", "app"]], ids=str
)
def test_a_program_sees_what_it_would_under_python(python, tmp_path, program):
    source = """
        import atexit, pickle, sys
        class Local: pass
        print(sys.argv, sys.path, __name__, __file__, __package__, __spec__ and __spec__.name)
        print(sorted(globals()), type(pickle.loads(pickle.dumps(Local()))))
        atexit.register(lambda: print(sys.modules["__main__"].Local))
    """
    write(tmp_path / "app/main.py", source)
    write(tmp_path / "app/__main__.py", source)
    (tmp_path / "link.py").symlink_to("app/main.py")
    arguments = [*program, "--help", "-m", "two words"]
    expected = python(*arguments)
    assert expected[0] == 0
    assert python(*RUN, *arguments) == expected


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("def f():\n    1 / 0\nf()", 1),
        ("def f(:", 1),
        ("raise SystemExit(7)", 7),
        ("raise SystemExit('message')", 1),
        ("raise KeyboardInterrupt", -signal.SIGINT),
        ("import sys\nsys.excepthook = lambda k, e, t: print(t.tb_lineno)\n1 / 0", 1),
    ],
)
def test_a_program_fails_as_it_would_under_python(python, tmp_path, source, status):
    write(tmp_path / "main.py", source)
    expected = python("main.py")
    assert expected[0] == status
    assert python(*RUN, "main.py") == expected


def test_a_traceback_shows_only_the_programs_frames(python, tmp_path):
    source = """
        import tensorflow as tf
        def body(i):
            return tf.layers.conv2d(tf.zeros([1, 2, 2, 1]), 4, 5)
        tf.while_loop(lambda i: i < 3, body, [0])
    """
    write(tmp_path / "main.py", source)
    lines = python(*RUN, "main.py")[2].splitlines()
    frames = [line.split(", in ")[1] for line in lines if line.startswith("  File")]
    assert frames == ["<module>", "body"]
    assert len(lines) <= 10 and "'while/conv2d/Conv2D' (main.py:4)" in lines[-1]


def test_every_spelling_of_an_import_gives_the_same_module(python, tmp_path):
    source = """
        import importlib
        import tensorflow, tensorflow.compat.v1 as v1, tensorflow.train
        from tensorflow.compat.v1.nest import flatten
        from tensorflow.examples.tutorials.mnist import input_data
        from tensorflow.contrib.learn.python.learn.datasets.mnist import read_data_sets
        import suiro, sys
        assert tensorflow is suiro and suiro.__spec__.name == "suiro"
        assert v1.Session is suiro.Session and flatten is suiro.nest.flatten
        assert importlib.import_module("tensorflow.train") is suiro.train
        assert input_data.read_data_sets is read_data_sets
        assert sys.modules["tensorflow.examples.tutorials.mnist.input_data"] is input_data
        assert importlib.import_module("tensorflow.compat.v1.nn") is suiro.nn
        import tensorflow.only_there
    """
    write(tmp_path / "main.py", source)
    error = python(*RUN, "main.py")[2].splitlines()[-1]
    assert error.startswith("ModuleNotFoundError") and "'tensorflow.only_there': suiro" in error


def test_an_import_hook_can_patch_the_mnist_reader_as_it_arrives(python, tmp_path):
    source = """
        import builtins, sys
        original = builtins.__import__

        def hook(*args, **kwargs):
            module = original(*args, **kwargs)
            reader = sys.modules.get("tensorflow.examples.tutorials.mnist.input_data")
            if hasattr(reader, "read_data_sets"):
                reader.read_data_sets = "patched"
            return module

        builtins.__import__ = hook
        from tensorflow.examples.tutorials.mnist import input_data
        print(input_data.read_data_sets)
    """
    write(tmp_path / "main.py", source)
    assert python(*RUN, "main.py") == (0, "patched\n", "")


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_children_and_their_children_get_suiro(python, tmp_path, method):
    source = f"""
        import multiprocessing
        import tensorflow.nn
        import tensorflow as tf

        def report(depth):
            print(tf.__name__, flush=True)
            if depth:
                context = multiprocessing.get_context("{method}")
                child = context.Process(target=report, args=[depth - 1])
                child.start()
                child.join()

        if __name__ == "__main__":
            report(2)
    """
    write(tmp_path / "main.py", source)
    assert python(*RUN, "main.py") == (0, "suiro\n" * 3, "")


def test_one_call_does_the_same_in_a_notebook(python):
    replace = "import suiro; suiro.replace_tensorflow()"
    source = f"{replace}; import tensorflow as tf; {replace}; print(tf.__name__)"
    assert python("-c", source) == (0, "suiro\n", "")
    assert "restart the kernel" in python("-c", f"import tensorflow; {replace}")[2]


def test_the_launcher_loads_nothing_heavy(python, tmp_path):
    write(tmp_path / "main.py", "import sys; print(*sys.modules)")
    added = set(python(*RUN, "main.py")[1].split()) - set(python("main.py")[1].split())
    assert "suiro._src.cli.command" in added
    assert not added & {
        "argparse",
        "multiprocessing",
        "importlib.metadata",
        "suiro._src.contrib.mnist",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a command"),
        (["main.py"], "unknown command 'main.py'"),
        (["run"], "name a program"),
        (["run", "-m"], "name a program"),
        (["run", "-x", "main.py"], "unknown option '-x'"),
        (["run", "absent.py"], "absent.py': No such file"),
    ],
)
def test_misuse_is_explained(python, arguments, message):
    status, output, error = python("-m", "suiro", *arguments)
    assert (status, output) == (2, "")
    assert message in error and "Traceback" not in error
