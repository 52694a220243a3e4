"""How programs find, choose and configure cards. Each runs in a process of its own."""

import os
import shutil
import subprocess
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path

import pytest

from suiro import _engine

C_LIBRARY = Path(os.environ.get("SUIRO_BUILD", "build")).resolve() / "tensorflow/libtensorflow.so"
PRELUDE = """
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.client import device_lib
from suiro import _engine

experimental = tf.config.experimental
CARDS = _engine.list_gpus()
TASK = "/job:localhost/replica:0/task:0"

def cards_of(config=None):
    devices = device_lib.list_local_devices(config)[1:]
    assert len(tf.Session(config=config).list_devices()) == 1 + len(devices)
    return [int(each.physical_device_desc.split(",")[0].split()[1]) for each in devices]

def choosing(text, **others):
    return tf.ConfigProto(gpu_options=tf.GPUOptions(visible_device_list=text), **others)

def product(config=None, size=64):
    '''Its error, and whether a card computed it.'''
    a, b = np.random.RandomState(0).randn(2, size, size).astype(np.float32)
    before = tf.gpu_counters()["uploads"]
    with tf.Graph().as_default(), tf.Session(config=config) as session, tf.device("/gpu:0"):
        x, y = (tf.placeholder(tf.float32, [size, size]) for _ in range(2))
        result = session.run(tf.matmul(x, y, name="product"), {x: a, y: b})
    exact = a.astype(np.float64) @ b
    return abs(result - exact).max() / abs(exact).max(), tf.gpu_counters()["uploads"] > before
"""


@pytest.fixture
def run(tmp_path):
    def run(program, launcher=(), prelude=PRELUDE, **environment):
        script = tmp_path / "program.py"
        script.write_text(prelude + textwrap.dedent(program))
        done = subprocess.run(
            [*launcher, sys.executable, "-m", "suiro", "run", script],
            env={**os.environ, "SUIRO_GPU": "1", **environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stderr

    return run


@pytest.fixture
def two_cards():
    if len(_engine.list_gpus()) < 2:
        pytest.skip("this machine has fewer than two cards")


def test_cards_are_listed(run):
    run("""
        card, count = CARDS[0], len(CARDS)
        cpu, first, *others = device_lib.list_local_devices()
        assert cpu.name == "/device:CPU:0" and first[:2] == ("/device:GPU:0", "GPU")
        assert len(others) == count - 1 and first.memory_limit == card.memory_bytes
        assert first.physical_device_desc == (
            f"device: 0, name: {card.name}, pci bus id: {card.pci_bus_id}, "
            f"compute capability: {card.major}.{card.minor}"
        )
        names = [f"{TASK}/device:CPU:0", *(f"{TASK}/device:GPU:{i}" for i in range(count))]
        assert [device.name for device in tf.Session().list_devices()] == names
        assert tf.config.experimental_list_devices() == names
        assert experimental.list_physical_devices("GPU")[0] == ("/physical_device:GPU:0", "GPU")
        assert experimental.get_visible_devices() == experimental.list_physical_devices()
        assert tf.test.is_built_with_cuda() and tf.test.gpu_device_name() == "/device:GPU:0"
        assert tf.test.is_gpu_available(True, (card.major, card.minor))
        assert not tf.test.is_gpu_available(min_cuda_compute_capability=(99, 0))
        assert tf.gpu_counters()["bytes_held"] == 0
    """)


@pytest.mark.parametrize("hidden", [{"SUIRO_GPU": "0"}, {"CUDA_VISIBLE_DEVICES": ""}])
def test_hidden_cards_are_not_used(run, hidden):
    program = """
        assert not tf.test.is_gpu_available() and cards_of(choosing("5")) == []
        assert not product()[1]
    """
    run(program, **hidden)


def test_cards_can_be_hidden_once_the_graph_is_built(run):
    program = """
        import os
        import tensorflow as tf

        with tf.device("/gpu:0"):
            x = tf.ones([2]) * 2
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        assert len(tf.Session().list_devices()) == 1
    """
    run(program, prelude="")


def test_a_card_in_use_gives_no_notice(run):
    assert "on the CPU" not in run("assert product()[1]")


def test_a_config_chooses_cards(run, two_cards):
    run("""
        assert cards_of(choosing("1")) == [1]
        assert cards_of(choosing("1, 0")) == [1, 0]
        assert cards_of(tf.ConfigProto(device_count={"GPU": 1, "CPU": 4})) == [0]
        assert cards_of(tf.ConfigProto(device_count={"GPU": 99})) == list(range(len(CARDS)))
        assert cards_of(choosing("1,0", device_count={"GPU": 1})) == [1]
        assert product(choosing("1"))[1]
    """)


def test_a_config_can_keep_to_the_cpu(run):
    program = """
        config = tf.ConfigProto(device_count={"GPU": 0})
        assert cards_of(config) == [] and not product(config)[1]
    """
    run(program, SUIRO_GPU="all")


def test_a_bad_list_of_cards_is_refused(run):
    run("""
        for text in ("first", "0,", "0;1", "99", "-1", "0,0"):
            for use in (lambda config: tf.Session(config=config), device_lib.list_local_devices):
                with pytest.raises(tf.errors.InvalidArgumentError, match="visible_device_list"):
                    use(choosing(text))
    """)


def test_tf_config_chooses_cards(run, two_cards):
    run("""
        gpus = experimental.list_physical_devices("GPU")
        experimental.set_visible_devices(gpus[1], "GPU")
        assert experimental.get_visible_devices("GPU") == [gpus[1]]
        assert experimental.list_logical_devices("GPU") == [(f"{TASK}/device:GPU:0", "GPU")]
        assert cards_of() == cards_of(tf.ConfigProto()) == [1] and cards_of(choosing("0")) == [0]
        experimental.set_visible_devices([], "GPU")
        assert not tf.test.is_gpu_available() and not product()[1]
        assert experimental.list_physical_devices("GPU") == gpus
    """)


def test_memory_grows_as_needed(run):
    run("""
        gpu = experimental.list_physical_devices("GPU")[0]
        assert experimental.get_memory_growth(gpu) is None
        experimental.set_memory_growth(gpu, True)
        assert experimental.get_memory_growth(gpu) is True
        with tf.device("/gpu:0"):
            x = tf.placeholder(tf.float32, [2, 2])
            square = tf.matmul(x, x)
        with tf.Session(config=tf.ConfigProto(gpu_options={"allow_growth": True})) as session:
            session.run(square, {x: np.eye(2)})
            assert 0 < tf.gpu_counters()["bytes_held"] < CARDS[0].memory_bytes / 4
    """)


LIMITS = {
    "fraction": """
        config = tf.ConfigProto()
        config.gpu_options.per_process_gpu_memory_fraction = 2**28 / CARDS[0].memory_bytes
    """,
    "virtual_device": """
        config, gpu = None, experimental.list_physical_devices("GPU")[0]
        limits = [experimental.VirtualDeviceConfiguration(memory_limit=256)]
        with pytest.raises(NotImplementedError, match="2 virtual devices"):
            experimental.set_virtual_device_configuration(gpu, limits * 2)
        experimental.set_virtual_device_configuration(gpu, limits)
        assert experimental.get_virtual_device_configuration(gpu) == limits
    """,
}


@pytest.mark.parametrize("limit", LIMITS)
def test_memory_can_be_limited(run, limit):
    program = """
        assert device_lib.list_local_devices(config)[1].memory_limit == pytest.approx(2**28)
        with tf.Session(config=config) as session, tf.device("/gpu:0"):
            x = tf.placeholder(tf.float32, [None, 1])
            total = tf.reduce_sum(tf.matmul(x, x, transpose_b=True))
            with pytest.raises(tf.errors.ResourceExhaustedError):
                session.run(total, {x: np.ones([10000, 1])})
            assert session.run(total, {x: np.ones([10, 1])}) == 100
    """
    run(LIMITS[limit] + program)


@pytest.mark.parametrize(
    "program",
    [
        "product(tf.ConfigProto(log_device_placement=True))",
        "tf.debugging.set_log_device_placement(True); product()",
    ],
)
def test_placement_is_logged(run, program):
    lines = run(program).splitlines()
    assert any("product" in line and "GPU:0" in line for line in lines)
    assert not any("every op" in line for line in lines)


def test_precision_is_opted_into(run):
    if _engine.list_gpus()[0].major < 8:
        pytest.skip("this card has neither TF32 nor bfloat16")
    run("""
        def error(toggle="DEFAULT"):
            config = tf.ConfigProto()
            rewrites = config.graph_options.rewrite_options
            rewrites.auto_mixed_precision = getattr(rewrites, toggle)
            return product(config, 640)[0]  # A smaller one is never rounded to bfloat16.

        exact, mixed = error(), error("ON")
        assert not experimental.tensor_float_32_execution_enabled()
        experimental.enable_tensor_float_32_execution(True)
        assert experimental.tensor_float_32_execution_enabled()
        rounded = error()
        assert exact < 1e-5 < rounded < mixed < 1e-2

        tf.train.experimental.enable_mixed_precision_graph_rewrite(tf.train.AdamOptimizer())
        assert (product(size=640)[0], error(), error("OFF")) == (mixed, mixed, rounded)
        tf.train.experimental.disable_mixed_precision_graph_rewrite()
        experimental.enable_tensor_float_32_execution(False)
        assert error() == exact
    """)


def test_mixed_precision_trains_and_skips_an_overflow(run):
    run("""
        with tf.device("/gpu:0"):
            x, w = tf.placeholder(tf.float32, [8, 8]), tf.Variable(tf.ones([8, 8]))
            loss = tf.reduce_mean(tf.square(tf.matmul(x, w)))
            scale = tf.train.experimental.DynamicLossScale(1024, increment_period=4)
            adam = tf.train.AdamOptimizer(0.1)
            optimizer = tf.train.experimental.enable_mixed_precision_graph_rewrite(adam, scale)
            step, factor = optimizer.minimize(loss), scale()
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            losses = [session.run([loss, step], {x: np.eye(8)})[0] for _ in range(5)]
            np.testing.assert_allclose(losses, np.linspace(1, 0.6, 5) ** 2, rtol=0.05)
            before = session.run(w)
            assert session.run(factor) == 2048
            session.run(step, {x: np.eye(8) * 1e30})
            assert session.run(factor) == 1024 and (session.run(w) == before).all()
        assert tf.gpu_counters()["kernels"] > 0
    """)


def test_a_test_case_places_its_nodes(run):
    run("""
        class Placement(tf.test.TestCase):
            def test_devices(self):
                wanted = {"force_gpu": "/device:GPU:0", "use_gpu": "", None: "/device:CPU:0"}
                for open_session in (self.session, self.cached_session, self.test_session):
                    for flag, device in wanted.items():
                        with open_session(**({flag: True} if flag else {})):
                            x = tf.square([2.0])
                            self.assertEqual((x.device, x.eval()), (device, 4))

        tf.test.main()
    """)


def test_ranks_take_a_card_each(run, two_cards):
    if not (shutil.which("mpirun") and list(Path(find_spec("suiro").origin).parent.glob("*mpi*"))):
        pytest.skip("this machine or this build has no MPI")
    program = """
        import horovod.tensorflow as hvd

        hvd.init()
        own = hvd.local_rank() % len(CARDS)
        assert cards_of() == cards_of(tf.ConfigProto()) == [own]
        other = (own + 1) % len(CARDS)
        assert cards_of(choosing(str(other))) == [other]
        assert len(experimental.list_physical_devices("GPU")) == len(CARDS)
        with tf.device("/gpu:0"):
            x = tf.placeholder(tf.float32, [2, 2])
            total = hvd.allreduce(tf.matmul(x, x), average=False) + 1
        session = tf.Session(config=choosing(str(own)))
        assert (session.run(total, {x: np.eye(2) * hvd.rank()}) == np.eye(2) * 5 + 1).all()
        assert tf.gpu_counters()["uploads"] > 0
    """
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "3"]
    settings = {"oob_tcp_if_include": "lo", "pml": "ob1", "btl": "self,vader"}
    run(program, mpirun, **{f"OMPI_MCA_{name}": value for name, value in settings.items()})


def test_the_c_api_lists_the_cards_of_its_config(run, two_cards):
    if not C_LIBRARY.exists():
        pytest.skip(f"there is no {C_LIBRARY}")
    run(f"""
        from ctypes import CDLL, c_char_p, c_int, c_int64, c_size_t, c_void_p

        library = CDLL("{C_LIBRARY}")

        def call(name, result, *arguments):
            function = getattr(library, "TF_" + name)
            function.restype = result
            value = function(*arguments)
            return c_void_p(value) if result is c_void_p else value

        def devices(config):
            status, options = call("NewStatus", c_void_p), call("NewSessionOptions", c_void_p)
            message = config.SerializeToString()
            call("SetConfig", None, options, message, c_size_t(len(message)), status)
            if call("GetCode", c_int, status):
                return call("Message", c_char_p, status).decode()
            session = call("NewSession", c_void_p, call("NewGraph", c_void_p), options, status)
            found = call("SessionListDevices", c_void_p, session, status)
            return [
                (
                    call("DeviceListName", c_char_p, found, i, status).decode(),
                    call("DeviceListType", c_char_p, found, i, status).decode(),
                    call("DeviceListMemoryBytes", c_int64, found, i, status),
                )
                for i in range(call("DeviceListCount", c_int, found))
            ]

        half = choosing("1")
        half.gpu_options.per_process_gpu_memory_fraction = 0.5
        assert devices(half)[1:] == [(TASK + "/device:GPU:0", "GPU", CARDS[1].memory_bytes // 2)]
        assert len(devices(tf.ConfigProto())) == 1 + len(CARDS)
        assert len(devices(tf.ConfigProto(device_count=dict(GPU=0)))) == 1
        assert "visible_device_list" in devices(choosing("first"))
    """)
