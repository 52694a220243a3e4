"""Programs that were written for a GPU, where suiro has none."""

import pytest

import suiro as tf
from suiro import _engine
from suiro._src.framework.device_list import list_local_devices

pytestmark = pytest.mark.skipif(bool(_engine.list_gpus()), reason="there is a GPU")
experimental = tf.config.experimental


def test_only_the_cpu_is_listed():
    assert [(d.name, d.device_type) for d in list_local_devices()] == [("/device:CPU:0", "CPU")]
    assert [device.device_type for device in tf.Session().list_devices()] == ["CPU"]
    assert experimental.list_physical_devices("GPU") == []
    assert experimental.list_logical_devices("GPU") == []
    assert not (tf.test.is_gpu_available() or tf.test.is_built_with_cuda())
    assert tf.test.gpu_device_name() == ""
    assert not any(tf.gpu_counters().values())


@pytest.mark.parametrize("cards", ["3", "0,1", "None"])
def test_a_choice_of_cards_changes_nothing(cards):
    options = tf.GPUOptions(visible_device_list=cards, per_process_gpu_memory_fraction=1e-9)
    config = tf.ConfigProto(gpu_options=options, device_count={"GPU": 2})
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        assert len(session.list_devices()) == 1
        assert session.run(tf.reduce_sum(tf.ones([1000]))) == 1000


def test_the_cpu_stays_visible_and_has_no_settings():
    (cpu,) = experimental.list_physical_devices()
    experimental.set_visible_devices([], "GPU")
    experimental.set_visible_devices(cpu)
    limits = [experimental.VirtualDeviceConfiguration(memory_limit=100)]
    with pytest.raises(ValueError, match="needs the CPU"):
        experimental.set_visible_devices([])
    with pytest.raises(ValueError, match="is not among"):
        experimental.set_visible_devices(cpu, "GPU")
    with pytest.raises(ValueError, match="is not a GPU"):
        experimental.set_memory_growth(cpu, True)
    with pytest.raises(ValueError, match="is not a GPU"):
        experimental.set_virtual_device_configuration(cpu, limits)
    assert experimental.get_visible_devices() == [cpu]


def test_lower_precision_leaves_the_cpu_exact(request):
    request.addfinalizer(lambda: experimental.enable_tensor_float_32_execution(False))
    request.addfinalizer(tf.train.experimental.disable_mixed_precision_graph_rewrite)
    with tf.Graph().as_default():
        experimental.enable_tensor_float_32_execution(True)
        tf.train.experimental.enable_mixed_precision_graph_rewrite(tf.train.AdamOptimizer())
        x = tf.placeholder(tf.float32, [1, 1])
        assert tf.Session().run(tf.matmul(x, [[3.0]]), {x: [[1 + 2**-20]]}) == 3 + 3 * 2**-20


def test_a_test_case_that_forces_a_gpu_runs():
    with tf.Graph().as_default(), tf.test.TestCase().session(force_gpu=True):
        x = tf.square(3)
        assert (x.device, x.eval()) == ("", 9)
