"""Python's objects for graphs and nodes, and the errors of building."""

import copy
import gc
import logging
import pickle
import sys
import threading
import traceback
import weakref

import numpy as np
import pytest

import suiro as tf


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as fresh:
        yield fresh


def test_there_is_one_object_for_each_node_and_output(graph):
    first, second = tf.identity_n([1, 2])
    first.op.note, second.note = "op", "tensor"
    del first, second
    gc.collect()
    assert graph.get_operations()[-1].note == "op"
    tensor = graph.get_tensor_by_name("IdentityN:1")
    assert tensor.note == "tensor"
    assert tensor.op.outputs[1] is tensor is copy.copy(tensor)


def test_a_tensor_keeps_its_graph_and_no_more():
    with tf.Graph().as_default() as graph:
        tensor = tf.constant(1)
        tf.add_to_collection("things", tensor)
        tf.add_to_collection("sessions", tf.Session())
    alive = weakref.ref(graph)
    del graph
    gc.collect()
    assert tensor.graph.get_collection("things") == [tensor]
    del tensor
    gc.collect()
    assert alive() is None


def test_methods_can_be_patched(monkeypatch):
    construct, run = tf.Graph.__init__, tf.Session.run

    def seeded(graph):
        construct(graph)
        graph.seed = 5

    monkeypatch.setattr(tf.Graph, "__init__", seeded)
    monkeypatch.setattr(tf.Session, "run", lambda *args: run(*args) + 1)
    assert tf.Graph().seed == 5
    assert tf.constant(1).eval(session=tf.Session()) == 2


def test_defaults_and_scopes_belong_to_a_thread(graph):
    seen = []

    def build():
        seen.extend([tf.get_default_graph() is graph, tf.get_default_session()])
        with graph.as_default():
            op = tf.no_op()
            seen.extend([op.name, op.device, op.control_inputs])

    with tf.Session(), tf.name_scope("main"), tf.device("/cpu:0"):
        with tf.control_dependencies([tf.no_op()]):
            thread = threading.Thread(target=build)
            thread.start()
            thread.join()
    assert seen == [False, None, "NoOp", "", []]


def test_scopes_close_when_their_block_raises(graph):
    with pytest.raises(ZeroDivisionError):
        with tf.name_scope("a"), tf.device("/cpu:0"), tf.control_dependencies([tf.no_op()]):
            with tf.Graph().as_default():
                raise ZeroDivisionError
    op = tf.no_op()
    assert (op.graph, op.name, op.device, op.control_inputs) == (graph, "NoOp", "", [])


def test_name_scope_decorates():
    @tf.name_scope("block")
    def build():
        return tf.no_op().name

    assert [build(), build()] == ["block/NoOp", "block_1/NoOp"]


def test_a_gpu_is_noticed_once(caplog, monkeypatch):
    monkeypatch.setattr("suiro._src.util.tf_logging._noticed", set())
    with caplog.at_level(logging.WARNING, "tensorflow"):
        for device in ("/gpu:0", "/device:GPU:1"):
            with tf.device(device):
                assert tf.Session().run(tf.constant(1)) == 1
    assert caplog.messages == ["suiro runs the ops placed on a GPU on the CPU."]


def test_a_build_error_gives_the_users_line_in_few_frames():
    with pytest.raises(ValueError, match="'fallback'") as caught:
        line = sys._getframe().f_lineno + 1
        tf.placeholder_with_default([1, 2], [3], name="fallback")
    assert f"test_graph.py:{line}" in str(caught.value)
    assert len(traceback.extract_tb(caught.tb)) <= 2


def test_a_callbacks_exception_passes_through_unchanged():
    class Unconvertible:
        pass

    error = ZeroDivisionError("mine")

    def refuse(*args, **kwargs):
        raise error

    tf.register_tensor_conversion_function(Unconvertible, refuse)
    for build in (tf.identity, tf.stop_gradient, lambda x: tf.identity_n([[x]])):
        with pytest.raises(ZeroDivisionError) as caught:
            build(Unconvertible())
        assert caught.value is error


def test_a_tensor_says_why_it_is_no_value():
    x = tf.constant([1.0], name="x")
    for use, cure in (bool, "tf.cond"), (list, "tf.unstack"), (np.float32, "sess.run"):
        with pytest.raises(TypeError, match=f"'x:0' has no value.*{cure}"):
            use(x)


def test_numpy_on_the_left_defers_to_a_tensor():
    x = tf.constant([1.0, 2.0])
    total = np.ones(2, np.float32)
    total += x
    results = [total, np.float64(3) * x, np.array([2.0, 2.0]) > x, np.sum([x, x])]
    np.testing.assert_equal(tf.Session().run(results), [[2, 3], [3, 6], [True, False], [2, 4]])


@pytest.mark.parametrize(
    "value, expected",
    [
        (range(3), np.int32([0, 1, 2])),
        ([range(2), (tf.Dimension(4), -1)], np.int32([[0, 1], [4, -1]])),
        ([tf.TensorShape([2, 3])], np.int32([[2, 3]])),
        ([np.ones(2), np.zeros(2)], np.float64([[1, 1], [0, 0]])),
        ([np.ones(1, np.uint8)], np.uint8([[1]])),
        ([np.array(["a"]), ["b\0"]], np.array([[b"a"], [b"b\0"]], object)),
    ],
)
def test_values_that_tensorflow_refuses_convert_as_they_read(value, expected):
    result = tf.get_static_value(tf.convert_to_tensor(value))
    assert (result.dtype, result.tolist()) == (expected.dtype, expected.tolist())


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="nested"):
        tf.constant(endless)
    with pytest.raises(ValueError, match="nested"):
        tf.Session().run(endless)


def test_a_constant_copies_its_source():
    source = np.ones(100, np.float32)
    constant = tf.constant(source)
    source[:] = 2
    tf.get_static_value(constant)[:] = 3
    np.testing.assert_equal(tf.get_static_value(constant), np.ones(100))


def test_raw_ops_give_what_their_signature_says():
    x = tf.constant([[1, 1]])
    assert tf.raw_ops.NoOp().type == "NoOp"
    assert len(tf.raw_ops.Unpack(x, num=2, axis=1)) == 2
    assert len(tf.raw_ops.Unpack(value=x, num=tf.Dimension(1), axis=None)) == 1
    assert tf.raw_ops.Unique([1, 1], out_idx=np.int64).idx.dtype == tf.int64


@pytest.mark.parametrize(
    "build, error, message",
    [
        (lambda: tf.raw_ops.Identity(1, 2), TypeError, "takes 1 inputs"),
        (lambda: tf.raw_ops.Identity(1, input=2), TypeError, "'input' twice"),
        (lambda: tf.raw_ops.Identity(1, colour=2), TypeError, "no input or attr called 'colour'"),
        (lambda: tf.raw_ops.Identity(1, name=2), TypeError, "name must be a string"),
        (lambda: tf.raw_ops.Identity(), ValueError, "input is missing"),
        (lambda: tf.raw_ops.IdentityN(tf.constant([1])), TypeError, "expected a list"),
        (lambda: tf.raw_ops.Unpack([1], num=1.5), TypeError, "'num': expected an integer"),
        (lambda: tf.raw_ops.Unpack([1], num=tf.constant(1)), TypeError, "expected an integer"),
        (lambda: tf.raw_ops.Unpack([1], num=2**70), ValueError, "does not fit"),
        (lambda: tf.raw_ops.Identiti, AttributeError, "near names: Identity"),
        (lambda: tf.placeholder(tf.bfloat16), NotImplementedError, "bfloat16"),
        (lambda: tf.placeholder(tf.int32, [2**70]), ValueError, "too large"),
        (lambda: tf.constant(np.zeros(1, "datetime64[s]")), TypeError, "datetime64"),
        (lambda: tf.placeholder(tf.int32, [tf.constant(1)]), TypeError, "None means any size"),
        (lambda: tf.constant([None, 3]), TypeError, "use -1"),
    ],
)
def test_bad_arguments_are_named(build, error, message):
    with pytest.raises(error, match=message):
        build()


def test_create_op_divides_flat_inputs_among_lists(graph):
    x, axis = tf.constant([1]), tf.constant(0)
    assert graph.create_op("ConcatV2", [x, x, x, axis]).outputs[0].shape == [3]
    with pytest.raises(ValueError, match="do not fit"):
        graph.create_op("ConcatV2", [x, x, axis], attrs={"N": 3})
    with pytest.raises(TypeError, match="dtypes"):
        graph.create_op("Identity", [x], [tf.float32])


def test_every_status_code_has_a_class_that_pickles():
    for code in range(1, 17):
        kind = tf.errors.exception_type_from_error_code(code)
        op = tf.no_op()
        error = pickle.loads(pickle.dumps(kind(op.node_def, op, "why")))
        assert type(error) is getattr(tf.errors, kind.__name__)
        assert (error.error_code, error.message, str(error)) == (code, "why", "why")
        assert error.node_def.name == op.name
