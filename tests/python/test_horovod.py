"""Horovod's API. The programs in ranks/ run under mpirun, and check their own results."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import suiro as tf
from suiro import horovod as hvd

ROOT = Path(__file__).resolve().parents[2]
RANKS = Path(__file__).parent / "ranks"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "oob_tcp_if_include", "lo"]
# Neither probing for fast networks nor the grace between SIGTERM and SIGKILL is worth its time.
QUICK = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


def on_one_host(ranks):
    return [*MPIRUN, "-np", str(ranks)]


def on_two_hosts(first, second):
    hosts = ROOT / "tools/two_hosts"
    probe = subprocess.run([hosts, "--version"], capture_output=True, text=True)
    if probe.returncode != 0:
        pytest.skip(f"this machine gives no network namespaces: {probe.stderr}")
    return [hosts, "-np", str(first + second), "--host", f"one:{first},two:{second}"]


@pytest.fixture
def run(tmp_path):
    def run(launcher, *program, fails=False, **environment):
        done = subprocess.run(
            [*launcher, sys.executable, "-m", "suiro", "run", *program],
            cwd=tmp_path,
            env={**os.environ, **QUICK, **environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=200,
        )
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        return done.stderr if fails else done.stdout

    return run


@pytest.fixture
def script(tmp_path):
    def script(text):
        path = tmp_path / "script.py"
        path.write_text(f"import horovod.tensorflow as hvd, tensorflow as tf\n{text}")
        return path

    return script


@pytest.fixture
def one_rank():
    hvd.init()
    with tf.Graph().as_default():
        yield
    hvd.shutdown()


def test_collectives_without_mpirun(run):
    assert run([], RANKS / "collectives.py") == "[(0, 1, 0)] 1 True\n"


def test_collectives_on_one_host(run):
    assert run(on_one_host(2), RANKS / "collectives.py") == "[(0, 2, 0), (1, 2, 0)] 1 True\n"


def test_collectives_on_two_hosts(run):
    places = run(on_two_hosts(2, 1), RANKS / "collectives.py")
    assert places == "[(0, 2, 0), (1, 2, 0), (0, 1, 1)] 2 False\n"


@pytest.mark.parametrize(("ranks", "overlap"), [(2, "0"), (3, "1")])
def test_training_gives_the_weights_of_one_process(run, ranks, overlap):
    assert run(on_one_host(ranks), RANKS / "training.py", SUIRO_OVERLAP=overlap) == "trained\n"


def test_training_on_two_hosts(run):
    assert run(on_two_hosts(1, 1), RANKS / "training.py") == "trained\n"


@pytest.mark.skipif(not find_spec("keras"), reason="needs the keras extra")
def test_keras_gives_the_weights_of_one_process(run):
    assert run(on_one_host(2), RANKS / "keras_training.py") == "trained\n"


@pytest.mark.parametrize("hosts", [1, 2])
def test_a_job_resumes_after_a_rank_is_killed_in_a_step(run, tmp_path, hosts):
    launcher = on_one_host(2) if hosts == 1 else on_two_hosts(1, 1)
    run(on_one_host(2), RANKS / "failing.py", "whole", "never")
    run(launcher, RANKS / "failing.py", "resumed", "kill", fails=True)
    assert not list(tmp_path.glob("resumed/*.npz"))
    run(launcher, RANKS / "failing.py", "resumed", "never")
    whole = dict(np.load(tmp_path / "whole/rank0.npz"))
    for rank in range(2):
        resumed = dict(np.load(tmp_path / f"resumed/rank{rank}.npz"))
        np.testing.assert_equal(resumed, {**whole, "first": 5})


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("raise", "ZeroDivisionError: bad batch"),
        ("raise while others work", "ZeroDivisionError: bad batch"),
        ("leave", "rank 1 has exited or called shutdown"),
    ],
)
def test_a_failed_rank_ends_the_job(run, how, message):
    assert message in run(on_one_host(2), RANKS / "failing.py", "saved", how, fails=True)


def test_a_long_wait_is_reported(run, script):
    program = script("""
import time
hvd.init()
time.sleep(hvd.rank() * 600)
tf.Session().run(hvd.allreduce(1.0, name="loss"), options=tf.RunOptions(timeout_in_ms=300))""")
    errors = run(on_one_host(2), program, fails=True, HOROVOD_STALL_CHECK_TIME_SECONDS="0.1")
    assert "rank 0 has waited 0.1 s for the other ranks to run 'loss'" in errors


@pytest.mark.parametrize(
    ("flags", "ranks"), [([], 1), ([], 2), (["--bind-to", "none"], 2), (["--bind-to", "core"], 1)]
)
def test_ranks_divide_the_cores(run, script, flags, ranks):
    program = script("""
import os
hvd.init()
before = len(os.listdir("/proc/self/task"))
tf.Session().run(tf.sin(tf.ones([1 << 22])).op)
if hvd.rank() == 0:
    print(len(os.listdir("/proc/self/task")) - before + 1)""")
    cores = int(run([], program))
    threads = int(run([*on_one_host(ranks), *flags], program))
    # A core may have two hardware threads.
    assert threads in ((1, 2) if "core" in flags else (max(1, cores // ranks),))
    assert threads < cores or cores <= 2


def test_init_says_what_to_install(run, script):
    program = script("assert tf.Session().run(tf.add(1, 2)) == 3\nhvd.init()")
    errors = run([], program, fails=True, SUIRO_MPI_PLUGIN="absent/libsuiro.mpi.so")
    assert re.search("Horovod needs MPI.*apt-get install openmpi-bin", errors)


def test_the_engine_does_not_load_mpi_until_init(run, script):
    program = script("""
for _ in range(2):
    print("libmpi" in open("/proc/self/maps").read())
    hvd.init()""")
    assert run([], program) == "False\nTrue\n"


def test_the_example_learns(run):
    example = (ROOT / "examples/many_ranks.py").read_text()
    assert example.split('"""')[2].strip() in (ROOT / "docs/distributed.md").read_text()
    output = run(on_one_host(2), ROOT / "examples/many_ranks.py")
    assert float(re.fullmatch(r"2 ranks, step 600: accuracy (.*)%\n", output)[1]) > 95


def test_use_before_init():
    with pytest.raises(ValueError, match="call init"):
        hvd.rank()
    with tf.Graph().as_default(), pytest.raises(tf.errors.FailedPreconditionError, match="init"):
        tf.Session().run(hvd.allreduce(1.0))


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: hvd.init([0]), NotImplementedError, "only some"),
        (lambda: hvd.allreduce(1.0, op=hvd.Adasum), NotImplementedError, "Adasum"),
        (lambda: hvd.allreduce(1.0, average=True, op=hvd.Sum), ValueError, "not both"),
        (lambda: hvd.allreduce(None), ValueError, "None cannot be reduced"),
        (lambda: hvd.allreduce("text"), TypeError, "string"),
        (lambda: hvd.allreduce(1, prescale_factor=2), tf.errors.InvalidArgumentError, "scaled"),
        (lambda: hvd.allgather(1.0), ValueError, "scalar"),
        (lambda: hvd.broadcast(1.0, 1), tf.errors.InvalidArgumentError, "ranks are 0 to 0"),
        (lambda: hvd.broadcast_variables([tf.ones([1])], 0), TypeError, "variable"),
        (lambda: hvd.DistributedOptimizer("adam"), ValueError, "tf.train.Optimizer"),
        (lambda: tf.gradients(hvd.allreduce(x := tf.ones([1]), op=hvd.Max), x), LookupError, "sum"),
        (
            lambda: tf.train.Server({"ps": ["a:1"], "worker": ["b:1"]}, "worker", 0),
            NotImplementedError,
            "horovod.*mpirun",
        ),
    ],
)
def test_mistakes(one_rank, build, error, message):
    with pytest.raises(error, match=message):
        tf.Session().run(build())


def test_a_collective_stays_after_the_effects_before_it(one_rank):
    with tf.control_dependencies([tf.py_func(lambda: None, [], [])]):
        barrier = hvd.allreduce(tf.identity(0.0))
    plan = tf.Session().describe_plan(barrier)
    assert plan.index("PyFunc") < plan.index("StartAllreduce")


def test_collectives_survive_export(one_rank):
    hvd.grouped_allreduce([tf.ones([2]), hvd.allgather(hvd.broadcast([3.0], 0))], name="all")
    exported = tf.get_default_graph().as_graph_def()
    with tf.Graph().as_default():
        tf.import_graph_def(exported, name="")
        assert tf.Session().run("all/bucket_1:0") == [3]
