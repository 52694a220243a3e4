"""Constants, conversion, names, scopes and collections."""

import numpy as np
from harness import Fed, case, each


@case(raises="maybe", runs=1)
@each(
    arguments=[
        "1",
        "2**40",
        "[1, 2**40]",
        "1.5",
        "True",
        "1j",
        "[]",
        "[[], []]",
        "[1, 2.5]",
        "[True, False]",
        "((1, 2), [3, 4])",
        "b'a\\0'",
        "['\\xe9', b'b\\0']",
        "np.array(['ab', 'c'])",
        "np.array([b'a', 'b'], object)",
        "np.float64(0.1)",
        "np.arange(3)",
        "np.arange(6, dtype='f2').reshape(2, 3).T",
        "np.zeros((0, 3), np.uint8)",
        "[np.float64(1), 2.0]",
        "[np.float32(1), np.float32(2)]",
        "[np.int64(1), 2]",
        "0.1, tf.float64",
        "2**53 + 1, tf.int64",
        "2**63, tf.uint64",
        "10**20, tf.float32",
        "3, tf.float16",
        "[], tf.int32",
        "[], tf.string",
        "np.arange(3.0), tf.float32",
        "np.arange(3.0), tf.int32",
        "np.arange(3), 'float'",
        "[1, 2], None, [2, 3]",
        "[1, 2, 3, 4], None, tf.TensorShape([2, 2])",
        "[1, 2], None, [2], 'c', True",
        "[1, 2], None, [2, 1], 'c', True",
        "[1, 2, 3], None, [2]",
        "1, None, [-1]",
        "1.5, tf.int32",
        "'a', tf.float32",
        "1, tf.string",
        "1, 'nonsense'",
        "None",
        "[1, None]",
        "[1, 'a']",
        "[[1], [2, 3]]",
        "{'a': 1}",
        "len",
        "tf.no_op()",
        "tf.constant(1)",
        "1, name='bad name'",
    ]
)
def constant(tf, arguments):
    return eval(f"tf.constant({arguments})", {"tf": tf, "np": np})


@case(raises="maybe", runs=1)
@each(
    arguments=[
        "x",
        "x, tf.float32",
        "[x, 2]",
        "[[x, 3], [2, x]], name='rows'",
        "[x, 2.5]",
        "tf.TensorShape([2, 3])",
        "tf.TensorShape([2, 3]), tf.int64",
        "tf.TensorShape([None, 3])",
        "tf.Dimension(4)",
        "tf.Dimension(None)",
        "1, preferred_dtype=tf.float64",
        "1.5, preferred_dtype=tf.int32",
        "tf.IndexedSlices(tf.constant([[1.0]]), tf.constant([1]))",
    ]
)
def convert_to_tensor(tf, arguments):
    return eval(f"tf.convert_to_tensor({arguments})", {"tf": tf, "x": tf.constant(1)})


@case(nodes=False)
def dense_slices(tf):
    values, rows = tf.constant([[1.0], [2.0]]), tf.constant([1, 1])
    return tf.identity(tf.IndexedSlices(values, rows, tf.constant([3, 1]))) + tf.zeros([3, 1])


@case(nodes=False)
def registered_conversion(tf):
    class Metres:
        size = 2.0

    def convert(value, dtype=None, name=None, as_ref=False):
        return tf.constant(value.size, dtype, name="metres")

    tf.register_tensor_conversion_function(Metres, convert)
    return [tf.convert_to_tensor(Metres(), tf.float64), tf.identity(Metres())]


def identities_and_groups(tf):
    x = tf.placeholder(tf.float32, [None, 2])
    y = tf.placeholder_with_default([1, 2], [None])
    z = tf.placeholder_with_default(3.0, None, name="z")
    both = tf.identity_n([x, y])
    groups = [tf.group(), tf.group(x, [y, tf.no_op()]), tf.group(x, name="all")]
    gated = tf.tuple([x, None, groups[0], 4], control_inputs=[z])
    return Fed([y, z, both, groups, gated, tf.identity(2), tf.stop_gradient(x)], {x: [[1, 2]]})


def unique_names(tf):
    graph = tf.get_default_graph()
    names = [tf.constant(0, name=name).name for name in ("a", "a", "A", "a_1", "b/", "a/b")]
    return names, graph.unique_name("a", False), graph.unique_name("a"), graph.unique_name("a")


def name_scopes(tf):
    seen = []
    for name in ("outer", "outer", "outer/"):
        with tf.name_scope(name) as outer:
            with tf.name_scope(None, "usual", [tf.constant(0)]) as inner:
                seen += [outer, inner, tf.constant(0, name=inner).name]
            for root in (None, ""):
                with tf.name_scope(root) as prefix:
                    seen += [prefix, tf.constant(0).name]
            seen.append(tf.get_default_graph().get_name_scope())
    other = tf.Graph()
    with other.as_default():
        x = tf.constant(0)
    with tf.name_scope("there", values=[x, 1]):
        seen.append(tf.get_default_graph() is other)
    return seen


def control_dependencies(tf):
    a, b = tf.constant(1, name="a"), tf.no_op("b")
    with tf.control_dependencies([a]):
        ops = [tf.no_op(), tf.constant(2).op]
        with tf.control_dependencies([b]):
            ops.append(tf.no_op())
            with tf.control_dependencies(None):
                ops.append(tf.no_op())
            with tf.init_scope():
                ops.append(tf.no_op())
    return [" ".join(sorted(other.name for other in op.control_inputs)) for op in ops]


def devices(tf):
    ops = []
    with tf.device("/job:worker/cpu:0"):
        ops.append(tf.no_op())
        with tf.device("/task:1/device:GPU:2"):
            ops.append(tf.no_op())
        with tf.device(None):
            ops.append(tf.no_op())
        with tf.device(lambda op: "/job:ps" if op.type == "Const" else op.device):
            ops += [tf.constant(0).op, tf.no_op()]
            early = tf.constant(0).device
            with tf.device("/gpu:1"):
                ops.append(tf.no_op())
    with tf.colocate_with(ops[1]):
        ops.append(tf.no_op())
    return [op.device for op in [*ops, tf.no_op()]], early


def collections(tf):
    with tf.name_scope("net"):
        inside = tf.constant(0)
    for item in (inside, tf.constant(0), 3):
        tf.add_to_collection("things", item)
    tf.add_to_collections(["a", "a", "b"], 1)
    tf.get_collection("things").clear()
    tf.get_collection_ref("b").append(2)
    graph = tf.get_default_graph()
    return [
        [len(tf.get_collection("things", scope)) for scope in (None, "net", ".*Const", "et")],
        [tf.get_collection(key) for key in ("a", "b", "absent")],
        sorted(graph.get_all_collection_keys()),
    ]


def graph_keys(tf):
    names = """GLOBAL_VARIABLES LOCAL_VARIABLES TRAINABLE_VARIABLES MODEL_VARIABLES GLOBAL_STEP
        MOVING_AVERAGE_VARIABLES REGULARIZATION_LOSSES LOSSES UPDATE_OPS SUMMARIES QUEUE_RUNNERS
        TABLE_INITIALIZERS TRAIN_OP SAVERS METRIC_VARIABLES WEIGHTS"""
    return " ".join(getattr(tf.GraphKeys, name) for name in names.split())


@case(raises="maybe")
@each(
    source=[
        "str(x), x, str(u), u, x.op, y.value_index",
        "list(y.op.inputs), y.op.outputs, y.op.values(), x.consumers(), y.op.type",
        "x.op.get_attr('dtype'), y.op.node_def.op, list(y.op.node_def.input), g.version",
        "x.op.get_attr('absent')",
        "u.set_shape([None, 2]), u.set_shape((3, None)), u.get_shape()",
        "x.set_shape([1, 2])",
        "g.get_tensor_by_name('x:0') is x, g.get_operation_by_name('x') is x.op, x.graph is g",
        "g.get_tensor_by_name('x')",
        "g.get_tensor_by_name('x:1')",
        "g.get_tensor_by_name('x:a')",
        "g.get_tensor_by_name('absent:0')",
        "g.get_tensor_by_name(x)",
        "g.get_operation_by_name('x:0')",
        "g.get_operation_by_name('absent')",
        "g.as_graph_element(x, allow_tensor=False)",
        "g.as_graph_element(3)",
        "tf.Graph().as_graph_element(x)",
        "g.create_op('Identity', [x], [tf.float32], name='made').outputs",
        "tf.raw_ops.IdentityN(input=[x, u])",
        "tf.get_static_value(tf.constant([1, 2])).tolist(), tf.get_static_value(x)",
        "tf.is_tensor(x), tf.is_tensor(x.op), tf.is_tensor(np.ones(1))",
        "x == x, x == y, x != 1, x in [y, x], len({x, y, x})",
        "bool(x)",
        "list(x)",
        "len(x)",
        "np.array([x, y]).tolist(), np.array(x).shape",
        "g.finalize(), g.finalized, tf.no_op()",
        "g.finalize(), tf.add_to_collection('a', 1)",
        "tf.reset_default_graph()",
        "tf.name_scope('bad name').__enter__()",
        "tf.name_scope(None, values=[]).__enter__()",
        "tf.control_dependencies([None]).__enter__()",
        "tf.device('/nonsense').__enter__(), tf.no_op()",
        "tf.group(None)",
        "tf.placeholder(tf.float32, [-1])",
        "tf.placeholder(tf.float32, 3), tf.placeholder('int32', ()), tf.placeholder(bool, [2.0])",
        "tf.placeholder_with_default([1], [2])",
    ]
)
def expression(tf, source):
    x, u = tf.placeholder(tf.float32, [None, 3], name="x"), tf.placeholder(tf.int32)
    names = {"tf": tf, "np": np, "g": x.graph, "x": x, "u": u, "y": tf.identity(x)}
    return repr(eval(source, names))
