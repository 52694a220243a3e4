"""What libraries on TensorFlow use beyond its public names."""

import functools
import subprocess
import sys
import textwrap
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest

import suiro as tf
import suiro.compat.v2 as tf2
from suiro.python.framework import op_def_registry, ops, tensor_util
from suiro.python.lib.io import file_io
from suiro.python.ops import op_selector, resource_variable_ops
from suiro.python.util import deprecation, function_utils, nest, tf_decorator, tf_inspect

Pair = namedtuple("Pair", "a b")


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as fresh:
        yield fresh


def suiro(folder, command, files, *options):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    line = [Path(sys.executable).with_name("suiro"), command, *options]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True)


def test_source_modules_hold_the_public_objects():
    from suiro.python.ops import confusion_matrix, sort_ops
    from suiro.python.training import adam

    assert sort_ops.argsort is tf.argsort and adam.AdamOptimizer is tf.train.AdamOptimizer
    assert confusion_matrix.confusion_matrix_v1 is tf.confusion_matrix
    assert file_io.recursive_create_dir is tf.gfile.MakeDirs


def test_an_unsupported_name_imports_from_its_source_and_fails_when_used():
    from suiro.python.distribute.tpu_strategy import TPUStrategyV1

    with pytest.raises(NotImplementedError, match="not support tf.distribute.*TPUStrategy"):
        TPUStrategyV1()


def test_v2_functions_take_v2_arguments():
    x = tf.constant([[1.0, 2.0], [4.0, 3.0]])
    results = [
        tf2.gather(x, [1], None, 1),
        tf2.pad(x[0], [[1, 0]], "CONSTANT", 7.0),
        tf2.nn.dropout(x, 0.0),
        tf2.where([True, False], x, 0.0),
        tf2.math.in_top_k([1, 1], x, 1),
        tf2.cond(x[0, 0] > 0, lambda: [x[1]], lambda: [x[0]]),
    ]
    assert [np.array(each).tolist() for each in tf.Session().run(results)] == [
        [[2], [3]],
        [7, 1, 2],
        [[1, 2], [4, 3]],
        [[1, 0], [4, 0]],
        [True, False],
        [[4, 3]],
    ]
    assert tf2.argmax(x, 0, tf.int32).dtype == tf.int32
    assert tf_inspect.getfullargspec(tf2.reduce_sum) == tf_inspect.getfullargspec(
        lambda input_tensor, axis=None, keepdims=False, name=None: None
    )
    with pytest.raises(TypeError, match="takes, once each"):
        tf2.reduce_sum(x, keep_dims=True)


def test_kinds_of_variables():
    old, new = tf.Variable(1.0), tf2.Variable(1.0, False)
    assert not new.trainable and new.op.type == "VarHandleOp"
    assert isinstance(old, tf2.Variable) and isinstance(new, resource_variable_ops.ResourceVariable)
    assert not resource_variable_ops.is_resource_variable(old)


def test_inspection_sees_through_decorators():
    def function(a, b, c=3):
        """Text."""

    wrapped = tf_decorator.make_decorator(function, lambda *args: None)
    wrapped = deprecation.deprecated_args(None, "Leave it out.", "c")(wrapped)
    assert tf_inspect.getargspec(wrapped) == (["a", "b", "c"], None, None, (3,))
    assert tf_decorator.unwrap(wrapped)[1] is function and wrapped.__name__ == "function"
    partial = functools.partial(function, 1, b=2)
    assert tf_inspect.getargspec(partial) == (["b", "c"], None, None, (2, 3))
    assert function_utils.fn_args(partial) == ("c",)


def test_nests_up_to_a_shallower_one():
    deep = {"y": Pair([1, 2], 3), "x": [4]}
    shallow = {"y": Pair(0, 0), "x": 0}
    assert nest.flatten_up_to(shallow, deep) == [[4], [1, 2], 3]
    assert nest.map_structure_up_to(shallow, str, deep) == {"y": Pair("[1, 2]", "3"), "x": "[4]"}
    assert nest.flatten_with_joined_string_paths(deep)[:2] == [("x/0", 4), ("y/a/0", 1)]
    assert nest.flatten_dict_items({("a", "b"): (1, 2), "c": 3}) == {"a": 1, "b": 2, "c": 3}
    with pytest.raises(TypeError):
        nest.flatten_up_to(deep, shallow)


def test_op_descriptions_and_walks():
    x = tf.placeholder(tf.float32, [None, 3])
    y = tf.tanh(x)
    z = y * y
    assert z._op.op_def.name == "Mul" and [a.name for a in z.op.op_def.input_arg] == ["x", "y"]
    registered = op_def_registry.get_registered_ops()
    assert registered["VariableV2"].is_stateful and not registered["Mul"].is_stateful
    assert op_selector.get_backward_walk_ops(z) == [z.op, y.op, x.op]
    assert op_selector.get_backward_walk_ops([z.op], False, stop_at_ts=[x]) == [y.op]
    sizes = tf.concat([tf.shape(x)[::-1], [-1, 5]], 0)
    assert tensor_util.constant_value_as_shape(sizes).as_list() == [3, None, None, 5]


def test_a_library_stores_its_own_collection():
    ops.register_proto_function(
        "library_sizes",
        tf.TensorInfo,
        lambda item, export_scope: tf.TensorInfo(name=item[0]),
        lambda message, import_scope: (ops.prepend_name_scope(message.name, import_scope),),
    )
    tf.add_to_collection("library_sizes", ("^x",))
    tf.no_op()
    stored = tf.train.export_meta_graph()
    with tf.Graph().as_default():
        tf.train.import_meta_graph(stored, import_scope="inner")
        assert tf.get_collection("library_sizes") == [("^inner/x",)]


def test_a_library_class_is_fetched_and_fed():
    from suiro.python.client import session

    class Box:
        value = tf.placeholder(tf.int32)

    session.register_session_run_conversion_functions(
        Box, lambda box: ([box.value + 1], tuple), lambda box, value: [(box.value, value)]
    )
    assert tf.Session().run(Box(), {Box(): 2}) == (3,)


def test_an_atomic_write_that_is_refused_leaves_nothing(tmp_path):
    file_io.atomic_write_string_to_file(tmp_path / "a", "old")
    with pytest.raises(tf.errors.AlreadyExistsError):
        file_io.atomic_write_string_to_file(tmp_path / "a", "new", overwrite=False)
    assert [file_io.read_file_to_string(file) for file in tmp_path.iterdir()] == ["old"]


def test_old_generated_messages_and_numpy_1_calls(tmp_path):
    from google.protobuf import descriptor_pb2

    file = descriptor_pb2.FileDescriptorProto(
        name="old.proto", syntax="proto3", dependency=["tensorflow/core/framework/graph.proto"]
    )
    fields = file.message_type.add(name="Job").field
    fields.add(name="graph", number=1, label=1, type=11, type_name=".tensorflow.GraphDef")
    files = {
        "old_pb2.py": f"""
            from google.protobuf import descriptor as _descriptor
            from tensorflow.core.framework import graph_pb2
            DESCRIPTOR = _descriptor.FileDescriptor(serialized_pb={file.SerializeToString()!r})
            _JOB = _descriptor.Descriptor(name="Job")
            """,
        "main.py": """
            import old_pb2, numpy as np, tensorflow as tf
            job = old_pb2.Job(graph=tf.no_op("n").graph.as_graph_def())
            print(job.graph.node[0].name, isinstance(job.graph, tf.GraphDef))
            data = np.array([7, 9], np.uint8, copy=False).tostring()
            print(np.fromstring(data, np.uint8), np.cast["int32"](2.5))
            """,
    }
    done = suiro(tmp_path, "run", files, "main.py")
    assert done.stdout == "n True\n[7 9] 2\n", done.stderr


def test_check_reports_refusals_and_libraries_that_cannot_load(tmp_path, monkeypatch):
    files = {
        "site/library/__init__.py": "from . import used",
        "site/library/unused.py": "import tensorflow as tf\ntf.absent_1",
        "site/library/used.py": """\
            import tensorflow as tf
            class A(tf.absent_2):
                def f(self): tf.absent_3
            """,
        "program/main.py": """\
            import library, nowhere, tensorflow as tf
            tf.enable_eager_execution()
            tf.Session().partial_run(0, 1)
            """,
    }
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    done = suiro(tmp_path, "check", files, "program")
    assert done.returncode == 1 and "nowhere is not installed" in done.stderr
    assert done.stdout.splitlines()[:-1] == [
        "program/main.py:2: tf.enable_eager_execution",
        "program/main.py:3: tf.Session.partial_run",
        f"{tmp_path}/site/library/used.py:2: tf.absent_2 (as the library is imported)",
    ]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_nextafter(dtype):
    values = np.array([-np.inf, -2, 0, 1, 3, np.inf, np.nan], dtype)
    start = tf.constant(values[:, None])
    result = tf.math.nextafter(start, values)
    got, (gradient,) = tf.Session().run([result, tf.gradients(result, start)])
    np.testing.assert_array_equal(got, np.nextafter(values[:, None], values))
    assert gradient.tolist() == [[7]] * 7


def test_an_evaluation_stops_after_its_runs(tmp_path):
    weight = tf.Variable(2.0)
    with tf.Session() as session:
        session.run(weight.assign(5.0))
        path = tf.train.Saver().save(session, str(tmp_path / "model"))
    total = tf.Variable(0.0, False, [tf.GraphKeys.LOCAL_VARIABLES])
    training = tf.contrib.training
    assert training.evaluate_once(
        path,
        eval_ops=total.assign_add(weight),
        final_ops=[total, training.get_or_create_eval_step()],
        hooks=[training.StopAfterNEvalsHook(3)],
    ) == [15, 3]
