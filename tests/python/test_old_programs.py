"""Flags, unit tests, old names and import paths, and what `suiro run` restores."""

import subprocess
import sys

import numpy as np
import pytest

import suiro as tf


@pytest.fixture
def run(tmp_path):
    def run_program(source, *arguments, options=()):
        (tmp_path / "main.py").write_text(source)
        command = [sys.executable, "-m", "suiro", "run", *options, "main.py", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run_program


def test_flags_are_parsed_on_first_use_and_by_app_run(run):
    source = """
import tensorflow as tf
from tensorflow.python.platform import flags
tf.app.flags.DEFINE_integer("steps", 1, "")
flags.DEFINE_string(flag_name="kind", default_value="a", docstring="")
FLAGS = tf.flags.FLAGS
print(FLAGS.steps, FLAGS.__flags["kind"].value)
def main(argv):
    print(argv[1:])
    return 3
tf.app.run()
"""
    done = run(source, "--steps=5", "--unknown", "word")
    assert (done.stdout, done.returncode) == ("5 a\n['--unknown', 'word']\n", 3)


def test_test_cases_pass_and_fail(run):
    source = """
import tensorflow as tf
class Squares(tf.test.TestCase):
    def test_right(self):
        with self.test_session():
            self.assertAllClose({"a": tf.square([2.0])}, {"a": [4]})
    def test_wrong_shape(self):
        self.assertAllEqual(tf.square([2]), 4)
tf.test.main()
"""
    assert "FAILED (failures=1, skipped=1)" in run(source).stderr


def test_lost_names_return_unless_the_run_is_plain(run):
    source = """
import collections, time, numpy as np
from scipy.misc import imread, imresize, imsave
from scipy.sparse.linalg.eigen.arpack import eigsh
imsave("a.png", np.array([[0, 0.5, 1]]))
print(np.float(1), np.NaN, isinstance([], collections.Iterable), time.clock() > 0, *xrange(2))
assert np.array([[1], [2, 3]]).dtype == object
assert np.zeros(1, dtype=np.integer).dtype == int
print(imread("a.png").tolist(), imresize(np.reshape(np.ones(72), newshape=(4, 6, 3)), 50).shape)
"""
    assert run(source).stdout == "1.0 nan True True 0 1\n[[0, 128, 255]] (2, 3, 3)\n"
    assert "AttributeError" in run("import numpy; numpy.float", options=["--plain"]).stderr


def test_an_array_of_one_element_is_a_number(run):
    source = """
import tensorflow as tf
loss = tf.Session().run(tf.constant([[2.5]]))
import math, numpy as np
history = np.zeros(2)
history[1] = loss
print("%.2f %d" % (loss, loss), float(loss), math.exp(loss * 0), history, float(np.array(3)))
float(history)
"""
    done = run(source)
    assert done.stdout == "2.50 2 2.5 1.0 [0.  2.5] 3.0\n"
    assert "TypeError" in done.stderr


def test_the_values_of_a_dict_stand_for_a_list():
    with tf.Graph().as_default(), tf.Session() as session:
        weights = {"b": tf.Variable([3.0]), "a": tf.Variable([4.0])}.values()
        loss = tf.reduce_prod(tf.concat(weights, 0))
        step = tf.train.GradientDescentOptimizer(1.0).minimize(loss, var_list=weights)
        session.run(tf.variables_initializer(weights))
        assert session.run(tf.gradients(loss, weights)) == [4, 3]
        assert session.run(tf.clip_by_global_norm(weights, 10.0)) == ([3, 4], 5)
        assert session.run([tf.add_n(weights), tf.reduce_mean(weights)]) == [7, 3.5]
        assert tf.train.Saver(weights).saver_def.restore_op_name
        session.run(step)
        assert session.run(weights) == [-1, 1]


def test_python_2_is_translated_in_memory(run, tmp_path):
    helper = "def half(n):\n\tprint 'half', n / 2\n\tn /= 4\n\treturn n\n"
    (tmp_path / "helper.py").write_text(helper)
    done = run("import helper\nprint helper.half(7), 7 / 2.0, {1: 2}.has_key(1), map(str, [1])\n")
    assert done.stdout == "half 3\n1 3.5 True ['1']\n"
    assert done.stderr.count("is Python 2") == 2
    assert (tmp_path / "helper.py").read_text() == helper
    assert not list(tmp_path.rglob("*.pyc"))


@pytest.mark.parametrize(
    "telltale",
    [
        "import sys\nreload(sys)\nsys.setdefaultencoding('utf8')",
        "import cPickle as pickle",
        "from itertools import izip",
        "from Queue import Queue",
    ],
)
def test_what_only_python_2_can_run_makes_the_whole_program_python_2(run, tmp_path, telltale):
    (tmp_path / "helper.py").write_text("halves = [n / 2 for n in {1: 7}.itervalues()]\n")
    done = run(f"{telltale}\nimport helper\nprint(helper.halves + [unicode(3 / 2)])\n")
    assert done.stdout == "[3, '1']\n"


@pytest.mark.parametrize(
    "reach",
    [
        "import half, old",
        "import old, half",
        "import half\ndef later():\n    import old",
        "import half\nfrom package import (\n    inner,\n)",
        "import half, sys\nsys.path.append('package')\nimport far",
        "import half, importlib\nimportlib.import_module('old')",
    ],
)
def test_one_python_2_file_decides_for_all_in_any_order(run, tmp_path, reach):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/inner.py").write_text("from . import far\n")
    (tmp_path / "half.py").write_text("value = 1 / 2\n")
    for name in ("old.py", "package/far.py"):
        (tmp_path / name).write_text("if False:\n    print 'old'\n")
    assert run(f"{reach}\nprint([half.value, 3 / 2])\n").stdout == "[0, 1]\n"


@pytest.mark.parametrize(
    "mention",
    [
        "old = 1",
        "'''\nimport old\n'''",
        "import sys\nif sys.version_info[0] == 2:\n    import old",
        "import old\nf'{old}'",
    ],
)
def test_a_python_2_file_that_is_not_the_programs_decides_nothing(run, tmp_path, mention):
    (tmp_path / "old.py").write_text("if False:\n    print 'old'\n")
    assert run(f"{mention}\nprint(1 / 2)\n").stdout == "0.5\n"


def test_a_flag_settles_which_python(run, tmp_path):
    (tmp_path / "old.py").write_text("print 1 / 2\n")
    source = "print(1 / 2)\n__import__('o' + 'ld')\n"
    done = run(source)
    assert done.returncode == 1 and "--python2" in done.stderr
    assert run(source, options=["--python2"]).stdout == "0\n0\n"
    assert run("import old\nprint(1 / 2)\n", options=["--python3"]).stdout == "0\n0.5\n"
    assert run("", options=["--python2", "--plain"]).returncode == 2


def test_a_main_module_is_translated(tmp_path):
    (tmp_path / "app.py").write_text("print 1 / 2, list(xrange(2))\n")
    command = [sys.executable, "-m", "suiro", "run", "-m", "app"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "0 [0, 1]\n"


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_children_run_as_their_parents_python(run, tmp_path, method):
    (tmp_path / "half.py").write_text("value = 1 / 2\n")
    source = f"""
import fractions, half, multiprocessing, sys
def report(depth):
    print half.value, 3 / 2, fractions.gcd(4, 6)
    sys.stdout.flush()
    if depth:
        child = multiprocessing.get_context("{method}").Process(target=report, args=[depth - 1])
        child.start()
        child.join()
if __name__ == "__main__":
    report(2)
"""
    assert run(source).stdout == "0 1 2\n" * 3


def test_a_program_for_both_pythons_runs_as_python_3(run, tmp_path):
    (tmp_path / "Queue.py").write_text("own = True\n")
    done = run("import Queue\ntry:\n import cPickle\nexcept ImportError:\n print(3 / 2)\n")
    assert (done.stdout, done.stderr) == ("1.5\n", "")


def test_submodules_that_tensorflow_would_have_imported(run):
    source = "import urllib, logging\nprint(urllib.request.__name__, logging.handlers.__name__)"
    assert run(source).stdout == "urllib.request logging.handlers\n"


def test_events_writer(tmp_path):
    writer = tf.python.pywrap_tensorflow.EventsWriter(bytes(tmp_path / "events"))
    writer.WriteEvent(tf.Event(step=3, summary={"value": [{"tag": "a", "simple_value": 2}]}))
    writer.Flush()
    writer.Close()
    (file,) = tmp_path.glob("events.out.tfevents.*")
    last = list(tf.train.summary_iterator(file))[-1]
    assert (last.step, last.summary.value[0].simple_value) == (3, 2)


def test_a_local_cluster_has_one_task():
    (worker,), servers = tf.test.create_local_cluster(1, 0)
    assert (tf.Session(worker.target).run(tf.constant(2)), servers) == (2, [])
    with pytest.raises(NotImplementedError, match="several tasks"):
        tf.test.create_local_cluster(1, 1)


def test_a_mere_syntax_error_is_reported_as_python_would(run):
    done = run("x = (1 +\n")
    assert "SyntaxError" in done.stderr
    assert "suiro" not in done.stderr.replace(str(done.args), "")


def test_names_and_argument_orders_from_before_version_1():
    x = tf.pack([tf.mul([1, 2], 3), tf.neg(tf.sub([1, 2], 3))])
    left, right = tf.split(1, 2, x)
    result = tf.Session().run(tf.concat(0, [right, left]))
    np.testing.assert_array_equal(result, [[6], [1], [3], [2]])


def test_check_lists_missing_names_without_running(tmp_path, capsys):
    from suiro._src.cli.check import check

    source = """import tensorflow as tf
from tensorflow.contrib import layers, nowhere
slim = tf.contrib.slim
print slim.conv2d, slim.nothing.more, tf.flags.FLAGS.anything, 1 / 0
"""
    (tmp_path / "a.py").write_text(source)
    assert check([str(tmp_path)]) == 1
    assert capsys.readouterr().out.replace(f"{tmp_path}/", "").splitlines() == [
        "a.py:2: tf.contrib.nowhere",
        "a.py:4: tf.contrib.slim.nothing",
        "files checked: 1; unsupported names: 2",
    ]
    assert check([str(tmp_path / "absent.py")]) == 2


def test_the_projector_is_configured_in_text(tmp_path):
    projector = tf.contrib.tensorboard.plugins.projector
    config = projector.ProjectorConfig()
    config.embeddings.add(tensor_name="w").sprite.single_image_dim.extend([2])
    with tf.summary.FileWriter(str(tmp_path)) as writer:
        projector.visualize_embeddings(writer, config)
    text = " ".join((tmp_path / "projector_config.pbtxt").read_text().split())
    assert text == 'embeddings { tensor_name: "w" sprite { single_image_dim: 2 } }'


def test_a_mini_batch_moves_centres_to_their_running_means():
    points = tf.constant([[1.0], [2.0], [9.0]])
    model = tf.contrib.factorization.KMeans(points, 2, [[0.0], [11.0]], use_mini_batch=True)
    *_, initialize, step = model.training_graph()
    with tf.Session() as session:
        for op in (tf.global_variables_initializer(), initialize, step):
            session.run(op)
        np.testing.assert_allclose(session.run("clusters:0"), [[1], [10]])


def test_deprecated_functions_warn_once(caplog):
    double = tf.contrib.framework.deprecated("2017-01-01", "Use more.")(lambda x: 2 * x)
    add = tf.contrib.framework.deprecated_args(None, "Use less.", "y")(lambda x, y=0: x + y)
    assert [double(1), double(2), add(1), add(1, 2)] == [2, 4, 1, 3]
    assert caplog.messages == [
        "<lambda>() will be removed after 2017-01-01. Use more.",
        "<lambda>(y) will be removed in a later version. Use less.",
    ]


def test_config_sets_the_threads_of_sessions(run):
    result = run(
        "import os, tensorflow as tf\n"
        "tf.config.threading.set_intra_op_parallelism_threads(1)\n"
        "x = tf.random_normal([600, 600])\n"
        "before = len(os.listdir('/proc/self/task'))\n"
        "tf.Session().run(x @ x)\n"
        "print(len(os.listdir('/proc/self/task')) - before)\n"
    )
    assert result.stdout == "0\n", result.stderr


def test_data_files_are_found_beside_the_calling_file():
    assert tf.resource_loader.get_path_to_datafile("test_old_programs.py") == __file__
    assert __file__.startswith(tf.resource_loader.get_data_files_path())
